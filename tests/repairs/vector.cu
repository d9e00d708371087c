// mends: pageable-copy
#include <cstdio>
#include <vector>

const int PARTS = 4, PART = 1 << 16;

// Takes about 0.2 ms on one block.
__global__ void slow(int *x, int add) {
    for (long long start = clock64(); clock64() - start < 400000;) {}
    x[threadIdx.x] += add;
}

int main() {
    std::vector<int> h(PARTS * PART, 5);
    int *d;
    cudaMalloc(&d, PARTS * PART * sizeof(int));
    cudaStream_t s[PARTS];
    for (int k = 0; k < PARTS; k++) cudaStreamCreate(&s[k]);
    for (int k = 0; k < PARTS; k++) {
        cudaMemcpyAsync(d + k * PART, h.data() + k * PART, PART * sizeof(int), cudaMemcpyHostToDevice, s[k]);
        slow<<<1, 32, 0, s[k]>>>(d + k * PART, k);
        cudaMemcpyAsync(h.data() + k * PART, d + k * PART, PART * sizeof(int), cudaMemcpyDeviceToHost, s[k]);
    }
    cudaDeviceSynchronize();
    printf("%d %d\n", h[PART], h[3 * PART]);
}
