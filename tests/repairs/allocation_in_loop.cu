// mends: implicit-sync
#include <cstdio>
#include <cstring>

const int PARTS = 4, PART = 1 << 16;

// Takes about 0.2 ms on one block.
__global__ void slow(int *x, int add) {
    for (long long start = clock64(); clock64() - start < 400000;) {}
    x[threadIdx.x] += add;
}

int main() {
    int *h;
    cudaMallocHost(&h, PARTS * PART * sizeof(int));
    memset(h, 0, PARTS * PART * sizeof(int));
    cudaStream_t s[PARTS];
    for (int k = 0; k < PARTS; k++) cudaStreamCreate(&s[k]);
    for (int k = 0; k < PARTS; k++) {
        const size_t bytes = PART * sizeof(int);
        int *scratch;
        cudaMalloc(&scratch, bytes);
        cudaMemcpyAsync(scratch, h + k * PART, bytes, cudaMemcpyHostToDevice, s[k]);
        slow<<<1, 32, 0, s[k]>>>(scratch, k);
        cudaMemcpyAsync(h + k * PART, scratch, bytes, cudaMemcpyDeviceToHost, s[k]);
        cudaFree(scratch);
    }
    cudaDeviceSynchronize();
    printf("%d %d\n", h[PART], h[3 * PART]);
}
