#include <stdio.h>

void answer(const char *question, bool yes) { printf("%s: %s\n", question, yes ? "yes" : "no"); }

int main() {
    int device;
    cudaDeviceProp gpu;
    cudaGetDevice(&device);
    cudaGetDeviceProperties(&gpu, device);

    printf("%s, compute capability %d.%d\n", gpu.name, gpu.major, gpu.minor);
    answer("a copy beside a kernel", gpu.asyncEngineCount >= 1);
    answer("an upload beside a download", gpu.asyncEngineCount >= 2);
    answer("a kernel beside a kernel", gpu.concurrentKernels);
}
