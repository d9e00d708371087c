#include <stdio.h>

__global__ void K1() { printf("K1\n"); }
__global__ void K2() { printf("K2\n"); }
__global__ void K3() { printf("K3\n"); }

int main() {
    cudaStream_t streams[3];
    for (int i = 0; i < 3; i++) cudaStreamCreate(&streams[i]);

    K1<<<1, 32, 0, streams[0]>>>();
    K2<<<1, 32, 0, streams[1]>>>();
    K3<<<1, 32, 0, streams[2]>>>();
    cudaDeviceSynchronize();

    for (int i = 0; i < 3; i++) cudaStreamDestroy(streams[i]);
}
