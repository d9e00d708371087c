#include <stdio.h>

const int N = 1 << 16;

__global__ void square(int *data) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    data[i] *= data[i];
}

int main() {
    int *data;
    cudaMallocManaged(&data, N * sizeof(int));
    for (int i = 0; i < N; i++) data[i] = i % 100;
    cudaStream_t stream;
    cudaStreamCreate(&stream);

    square<<<N / 256, 256, 0, stream>>>(data);
    printf("12 squared is %d\n", data[12]);

    cudaFree(data);
}
