#include <stdio.h>

const int N = 100;

__global__ void twice(float *part, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) part[i] *= 2;
}

int main() {
    float values[N];
    for (float &value : values) value = 1;
    int gpus;
    cudaGetDeviceCount(&gpus);
    int n = N / gpus;

    for (int gpu = 0; gpu < gpus; gpu++) {
        float *part;
        cudaSetDevice(gpu);
        cudaMalloc(&part, n * sizeof(float));
        cudaMemcpy(part, values + gpu * n, n * sizeof(float), cudaMemcpyHostToDevice);
        twice<<<(n + 9) / 10, 10>>>(part, n);
        cudaMemcpy(values + gpu * n, part, n * sizeof(float), cudaMemcpyDeviceToHost);
        cudaFree(part);
    }
    printf("first: %g\nlast: %g\n", values[0], values[N - 1]);
}
