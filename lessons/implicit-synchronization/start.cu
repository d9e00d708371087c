#include <stdio.h>

__global__ void K1() { printf("K1\n"); }
__global__ void K2() { printf("K2\n"); }
__global__ void K3() { printf("K3\n"); }

int main() {
    cudaStream_t s1, s2, s3;
    cudaStreamCreate(&s1);
    cudaStreamCreate(&s2);
    cudaStreamCreate(&s3);
    char *byte;

    K1<<<1, 1, 0, s1>>>();
    cudaHostAlloc(&byte, 1, cudaHostAllocDefault);
    K2<<<1, 1, 0, s2>>>();
    K3<<<1, 1, 0, s3>>>();
    cudaDeviceSynchronize();
    cudaFreeHost(byte);
}
