#include <stdio.h>

// Keeps one place on the GPU busy for a number of clock cycles.
__global__ void spin(long long cycles) {
    long long start = clock64();
    while (clock64() - start < cycles) {}
}

cudaStream_t quick, slow;

void report(const char *when) { printf("%s: %d %d\n", when, cudaStreamQuery(quick), cudaStreamQuery(slow)); }

int main() {
    cudaStreamCreate(&quick);
    cudaStreamCreate(&slow);
    spin<<<1, 1, 0, quick>>>(1000000);
    spin<<<1, 1, 0, slow>>>(4000000);

    report("at once");
    cudaStreamSynchronize(quick);
    report("after the stream");
    cudaDeviceSynchronize();
    report("after the device");
}
