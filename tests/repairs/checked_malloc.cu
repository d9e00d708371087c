// mends: pageable-copy default-stream
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)                                                    \
    do {                                                               \
        cudaError_t status = (call);                                   \
        if (status != cudaSuccess) {                                   \
            printf("%s: %s\n", #call, cudaGetErrorString(status));     \
            exit(1);                                                   \
        }                                                              \
    } while (0)
#define N (1 << 15)
#define STREAMS 4

__global__ void scale(float *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (long long start = clock64(); clock64() - start < 40000;) {}
    if (i < n) x[i] = 2 * x[i] + 1;
}

int main(void) {
    const int chunk = N / STREAMS;
    float *h_data = (float *)malloc(N * sizeof(float)), *d_data;  // on the host and the device
    CHECK(cudaMalloc((void **)&d_data, N * sizeof(float)));
    for (int i = 0; i < N; i++) h_data[i] = i % 7;
    cudaStream_t streams[STREAMS];
    for (int i = 0; i < STREAMS; i++) CHECK(cudaStreamCreate(&streams[i]));
    for (int i = 0; i < STREAMS; i++) {
        int offset = i * chunk;
        CHECK(cudaMemcpyAsync(&d_data[offset], &h_data[offset], chunk * sizeof(float),
                              cudaMemcpyHostToDevice, streams[i]));
        scale<<<chunk / 256, 256>>>(&d_data[offset], chunk);
        CHECK(cudaMemcpyAsync(&h_data[offset], &d_data[offset], chunk * sizeof(float),
                              cudaMemcpyDeviceToHost, streams[i]));
    }
    CHECK(cudaDeviceSynchronize());
    printf("%g %g\n", h_data[3], h_data[N - 1]);
    free(h_data);
    CHECK(cudaFree(d_data));
    return 0;
}
