// mends: implicit-sync
#include <cstdio>

// Takes about 0.2 ms on one block.
__global__ void slow(int *x, int add) {
    for (long long start = clock64(); clock64() - start < 400000;) {}
    x[threadIdx.x] += add;
}

int main() {
    cudaStream_t first, second;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    int *a, *b, result;
    cudaMalloc(&a, 128);
    cudaMalloc(&b, 128);
    cudaMemset(a, 0, 128);
    cudaMemset(b, 0, 128);
    int *unused;
    cudaMalloc(&unused, 128);
    slow<<<1, 32, 0, first>>>(a, 1);
    cudaFree(unused);
    slow<<<1, 32, 0, second>>>(b, 2);
    cudaDeviceSynchronize();
    cudaMemcpy(&result, a, sizeof result, cudaMemcpyDeviceToHost);
    printf("%d\n", result);
    cudaStreamDestroy(first);
    cudaStreamDestroy(second);
}
