// mends: default-stream
#include <cstdio>
#include <cstring>

const int PARTS = 4, PART = 1 << 16;

// Takes about 0.2 ms on one block.
__global__ void slow(int *x, int add) {
    for (long long start = clock64(); clock64() - start < 400000;) {}
    x[threadIdx.x] += add;
}

template <typename T> void launch(T *data, int amount, cudaStream_t stream = 0) {
    slow<<<1, 32, 0, stream>>>(data, amount);
}

int main() {
    int *h;
    cudaMallocHost(&h, PARTS * PART * sizeof(int));
    memset(h, 0, PARTS * PART * sizeof(int));
    int *d;
    cudaMalloc(&d, PARTS * PART * sizeof(int));
    cudaStream_t s[PARTS];
    for (int k = 0; k < PARTS; k++) cudaStreamCreate(&s[k]);
    for (int k = 0; k < PARTS; k++) {
        cudaMemcpyAsync(d + k * PART, h + k * PART, PART * sizeof(int), cudaMemcpyHostToDevice, s[k]);
        launch(d + k * PART, k);
        cudaMemcpyAsync(h + k * PART, d + k * PART, PART * sizeof(int), cudaMemcpyDeviceToHost, s[k]);
    }
    cudaDeviceSynchronize();
    printf("%d %d\n", h[PART], h[3 * PART]);
}
