#include <stdio.h>

const int PARTS = 5, N = 256, BYTES = N * sizeof(int);
int *host, *device;

__global__ void increment(int *part) { part[threadIdx.x]++; }

void start(int i, cudaStream_t stream) {
    cudaMemcpyAsync(device + i * N, host + i * N, BYTES, cudaMemcpyHostToDevice, stream);
    increment<<<1, N, 0, stream>>>(device + i * N);
}

void finish(int i, cudaStream_t stream) {
    cudaMemcpyAsync(host + i * N, device + i * N, BYTES, cudaMemcpyDeviceToHost, stream);
}

int main() {
    cudaStream_t s0, s1;
    cudaStreamCreate(&s0);
    cudaStreamCreate(&s1);
    cudaMallocHost(&host, PARTS * BYTES);
    cudaMalloc(&device, PARTS * BYTES);
    for (int i = 0; i < PARTS * N; i++) host[i] = 41;

    start(0, s0);
    for (int i = 0; i + 2 < PARTS; i += 2) {
        finish(i, s0);
        start(i + 1, s1);
        finish(i + 1, s1);
        start(i + 2, s0);
    }
    finish(PARTS - 1, s1);

    cudaDeviceSynchronize();
    printf("last value: %d\n", host[PARTS * N - 1]);
}
