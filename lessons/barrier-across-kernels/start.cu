#include <stdio.h>

const int BLOCKS = 8;
__device__ int arrived;

__global__ void meet(int expected) {
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(&arrived, 1);
        while (atomicAdd(&arrived, 0) < expected) {}
    }
    __syncthreads();
}

int main() {
    cudaStream_t s1, s2;
    cudaStreamCreate(&s1);
    cudaStreamCreate(&s2);
    meet<<<BLOCKS, 1024, 0, s1>>>(2 * BLOCKS);
    meet<<<BLOCKS, 1024, 0, s2>>>(2 * BLOCKS);
    cudaDeviceSynchronize();
    printf("everyone met\n");
}
