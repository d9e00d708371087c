// mends: early-sync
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
    int *d;
    cudaMalloc(&d, PARTS * PART * sizeof(int));
    cudaStream_t s[PARTS];
    for (int k = 0; k < PARTS; k++) cudaStreamCreate(&s[k]);
    int total = 0;
    for (int k = 0; k < PARTS; k++) {
        int *part = h + k * PART;
        cudaMemcpyAsync(d + k * PART, part, PART * sizeof(int), cudaMemcpyHostToDevice, s[k]);
        slow<<<1, 32, 0, s[k]>>>(d + k * PART, k);
        cudaMemcpyAsync(part, d + k * PART, PART * sizeof(int), cudaMemcpyDeviceToHost, s[k]);
        cudaStreamSynchronize(s[k]);
        total += part[0];
    }
    printf("%d\n", total);
}
