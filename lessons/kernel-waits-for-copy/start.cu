#include <stdio.h>

__global__ void await(volatile int *flag) {
    while (*flag == 0) {}
}

int main() {
    int *flag, *one;
    cudaMalloc(&flag, sizeof(int));
    cudaMallocHost(&one, sizeof(int));
    *one = 1;
    cudaStream_t stream, other;
    cudaStreamCreate(&stream);
    cudaStreamCreate(&other);

    cudaMemset(flag, 0, sizeof(int));
    await<<<1, 1, 0, stream>>>(flag);
    cudaMemcpyAsync(flag, one, sizeof(int), cudaMemcpyHostToDevice);
    cudaDeviceSynchronize();
    printf("released\n");
}
