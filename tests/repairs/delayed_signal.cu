// mends: false-dependency
// with: --device c2050
#include <cstdio>
#include <cstring>

const int PARTS = 4, PART = 1 << 16;

// Fills the GPU for a while.
__global__ void slow(int *x, int add) {
    for (long long start = clock64(); clock64() - start < 15000;) {}
    if (blockIdx.x == 0) x[threadIdx.x] += add;
}

int main() {
    int *h;
    cudaMallocHost(&h, PARTS * PART * sizeof(int));
    memset(h, 0, PARTS * PART * sizeof(int));
    int *d;
    cudaMalloc(&d, PARTS * PART * sizeof(int));
    cudaStream_t s[PARTS];
    for (int k = 0; k < PARTS; k++) cudaStreamCreate(&s[k]);
    for (int k = 0; k < PARTS; k++)
        cudaMemcpyAsync(d + k * PART, h + k * PART, PART * sizeof(int), cudaMemcpyHostToDevice, s[k]);
    for (int k = 0; k < PARTS; k++)
        slow<<<224, 512, 0, s[k]>>>(d + k * PART, k);
    for (int k = 0; k < PARTS; k++)
        cudaMemcpyAsync(h + k * PART, d + k * PART, PART * sizeof(int), cudaMemcpyDeviceToHost, s[k]);
    cudaDeviceSynchronize();
    printf("%d %d\n", h[PART], h[3 * PART]);
}
