#include <stdio.h>

// Keeps one place on the GPU busy for a number of clock cycles.
__global__ void spin(long long cycles) {
    long long start = clock64();
    while (clock64() - start < cycles) {}
}

void report(const char *when) {
    printf("%s: %s\n", when, cudaStreamQuery(0) == cudaSuccess ? "idle" : "busy");
}

int main() {
    int *device, result;
    cudaMalloc(&device, sizeof(int));

    spin<<<1, 1>>>(2000000);
    report("after the launch");
    cudaMemset(device, 0, sizeof(int));
    report("after the memset");
    cudaMemcpy(&result, device, sizeof(int), cudaMemcpyDeviceToHost);
    report("after the copy");

    cudaFree(device);
}
