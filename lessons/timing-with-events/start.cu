#include <stdio.h>

// Keeps one place on the GPU busy for a number of clock cycles.
__global__ void spin(long long cycles) {
    long long start = clock64();
    while (clock64() - start < cycles) {}
}

cudaEvent_t start, stop;

void report(const char *when) {
    float ms;
    cudaError_t status = cudaEventElapsedTime(&ms, start, stop);
    if (status == cudaSuccess) printf("%s: %.0f ms\n", when, ms);
    else printf("%s: %s\n", when, cudaGetErrorName(status));
}

int main() {
    int cyclesPerMs;
    cudaDeviceGetAttribute(&cyclesPerMs, cudaDevAttrClockRate, 0);
    cudaEventCreate(&start);
    cudaEventCreate(&stop);

    cudaEventRecord(start);
    spin<<<1, 1>>>(2LL * cyclesPerMs);
    cudaEventRecord(stop);
    report("at once");

    cudaEventSynchronize(stop);
    report("after waiting");
}
