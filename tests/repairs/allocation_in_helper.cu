// mends: implicit-sync
#include <cstdio>
#include <cstring>

const int PARTS = 4, PART = 1 << 16;

// Takes about 0.2 ms on one block.
__global__ void slow(int *x, int add) {
    for (long long start = clock64(); clock64() - start < 400000;) {}
    x[threadIdx.x] += add;
}

void process(int *part, int amount, cudaStream_t stream) {
    int *scratch;
    cudaMalloc(&scratch, PART * sizeof(int));
    cudaMemcpyAsync(scratch, part, PART * sizeof(int), cudaMemcpyHostToDevice, stream);
    slow<<<1, 32, 0, stream>>>(scratch, amount);
    cudaMemcpyAsync(part, scratch, PART * sizeof(int), cudaMemcpyDeviceToHost, stream);
    cudaFree(scratch);
}

int main() {
    int *h;
    cudaMallocHost(&h, PARTS * PART * sizeof(int));
    memset(h, 0, PARTS * PART * sizeof(int));
    cudaStream_t s[PARTS];
    for (int k = 0; k < PARTS; k++) cudaStreamCreate(&s[k]);
    for (int k = 0; k < PARTS; k++) process(h + k * PART, k, s[k]);
    cudaDeviceSynchronize();
    printf("%d %d\n", h[PART], h[3 * PART]);
}
