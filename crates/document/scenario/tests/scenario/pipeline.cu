#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// These tell Streamlanes which memory a stand-in kernel uses.
#ifndef __STREAMLANES__
#define READS(pointer, bytes)
#define WRITES(pointer, bytes)
#endif

const size_t MB = 1024 * 1024;

#define CHECK(call) check(call, __LINE__)
void check(cudaError_t status, int line) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "Line %d: %s\n", line, cudaGetErrorString(status));
    exit(1);
}

// Stand-in kernels watch the clock in place of real work.
int clockKhz;
long long cyclesIn(double ms) { return (long long)(ms * clockKhz); }
__device__ void spinFor(long long cycles) {
    long long start = clock64();
    while (clock64() - start < cycles) {}
}

// How many blocks of 256 threads fill this percentage of the GPU.
int smCount, blocksPerSm;
int blocksFor(int percent) {
    int blocks = smCount * blocksPerSm * percent / 100;
    return blocks > 0 ? blocks : 1;
}

__global__ void timedKernel(long long cycles, const char *in, size_t inBytes, char *out, size_t outBytes) {
    READS(in, inBytes);
    WRITES(out, outBytes);
    spinFor(cycles);
}

int main() {
    putenv((char *)"CUDA_MODULE_LOADING=EAGER");  // Load the kernels first.
    cudaStream_t stream1, stream2, stream3;
    cudaStreamCreate(&stream1);
    cudaStreamCreate(&stream2);
    cudaStreamCreate(&stream3);

    char *h_a, *d_a;
    CHECK(cudaMallocHost(&h_a, 384 * MB));
    CHECK(cudaMalloc(&d_a, 384 * MB));

    const int chunks = 6;
    cudaStream_t streams[] = {stream1, stream2, stream3};
    const size_t chunkBytes = 384 * MB / chunks;
    cudaDeviceGetAttribute(&clockKhz, cudaDevAttrClockRate, 0);
    cudaDeviceGetAttribute(&smCount, cudaDevAttrMultiProcessorCount, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocksPerSm, timedKernel, 256, 0);

    // Issue the work.
    // Depth first: every step of one chunk, then the next chunk.
    for (int i = 0; i < chunks; i++) {
        cudaStream_t stream = streams[i % 3];
        size_t offset = i * chunkBytes;
        cudaMemcpyAsync(d_a + offset, h_a + offset, chunkBytes,
            cudaMemcpyHostToDevice, stream);
        timedKernel<<<blocksFor(100), 256, 0, stream>>>(
            cyclesIn(8.0 / chunks), d_a + offset, chunkBytes,
            d_a + offset, chunkBytes);
        cudaMemcpyAsync(h_a + offset, d_a + offset, chunkBytes,
            cudaMemcpyDeviceToHost, stream);
    }

    // Wait for all of it, and report any launch that failed.
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaGetLastError());

    cudaFreeHost(h_a);
    cudaFree(d_a);
    cudaStreamDestroy(stream1);
    cudaStreamDestroy(stream2);
    cudaStreamDestroy(stream3);

    return 0;
}
