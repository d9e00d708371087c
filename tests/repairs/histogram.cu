// mends: uninitialized-read
// prints: 32
#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                                    \
    do {                                                               \
        cudaError_t status = (call);                                   \
        if (status != cudaSuccess) {                                   \
            printf("%s: %s\n", #call, cudaGetErrorString(status));     \
            exit(1);                                                   \
        }                                                              \
    } while (0)
#define BINS 8

__global__ void histogram(unsigned *bins) {
    __shared__ unsigned local[BINS];
    atomicAdd(&local[threadIdx.x % BINS], 1);
    __syncthreads();
    if (threadIdx.x < BINS) atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

int main() {
    unsigned *d_bins, h_bins[BINS];
    CHECK(cudaMalloc((void **)&d_bins, BINS * sizeof(unsigned)));
    histogram<<<4, 64>>>(d_bins);
    CHECK(cudaMemcpy(h_bins, d_bins, sizeof h_bins, cudaMemcpyDeviceToHost));
    printf("%u\n", h_bins[3]);
}
