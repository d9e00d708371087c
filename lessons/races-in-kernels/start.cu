#include <stdio.h>

const int N = 256;

__global__ void reverse(int *data) {
    __shared__ int copy[N];
    int i = threadIdx.x;
    copy[i] = data[i];
    data[i] = copy[N - 1 - i];
}

int main() {
    int *data;
    cudaMallocManaged(&data, N * sizeof(int));
    for (int i = 0; i < N; i++) data[i] = i;
    reverse<<<1, N>>>(data);
    cudaDeviceSynchronize();
    printf("from %d down to %d\n", data[0], data[N - 1]);
}
