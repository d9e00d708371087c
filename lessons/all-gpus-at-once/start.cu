#include <stdio.h>

// LOCKED
const int N = 100, GPUS = 3;

__global__ void twice(float *part) { part[threadIdx.x] *= 2; }
// END LOCKED

// Each of `parts` is on its own GPU, and has room for all N values.
void process(float *values, float *parts[GPUS]) {
    for (int gpu = 0; gpu < GPUS; gpu++) {
        int n = N / GPUS, first = gpu * n;
        cudaSetDevice(gpu);
        cudaMemcpy(parts[gpu], values + first, n * sizeof(float), cudaMemcpyDefault);
        twice<<<1, n>>>(parts[gpu]);
        cudaMemcpy(values + first, parts[gpu], n * sizeof(float), cudaMemcpyDefault);
    }
}

// LOCKED
int main() {
    float *values, *parts[GPUS], sum = 0;
    cudaMallocHost(&values, N * sizeof(float));
    for (int gpu = 0; gpu < GPUS; gpu++) {
        cudaSetDevice(gpu);
        cudaMalloc(&parts[gpu], N * sizeof(float));
    }
    for (int i = 0; i < N; i++) values[i] = 1;
    process(values, parts);
    for (int i = 0; i < N; i++) sum += values[i];
    printf("sum %g\n", sum);
}
// END LOCKED
