#include <stdio.h>

__global__ void countThreads(int *count) { atomicAdd(count, 1); }

int main() {
    int *count, result;
    cudaMalloc(&count, sizeof(int));
    countThreads<<<2, 128>>>(count);
    cudaMemcpy(&result, count, sizeof(int), cudaMemcpyDeviceToHost);
    printf("%d threads\n", result);
}
