#include <stdio.h>

__global__ void K1(volatile int *sums) {
    for (int i = 0; i < 100; i++) sums[threadIdx.x] = i;
    printf("K1:%d\n", threadIdx.x);
}

__global__ void K2() { printf("K2\n"); }

int main() {
    int *sums;
    cudaMalloc(&sums, 1024 * sizeof(int));
    cudaStream_t s1, s2;
    cudaStreamCreate(&s1);
    cudaStreamCreate(&s2);

    K1<<<1, 2, 0, 0>>>(sums);
    K2<<<1, 1, 0, 0>>>();
    printf("launched\n");
    cudaDeviceSynchronize();
}
