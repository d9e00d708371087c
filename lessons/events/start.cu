#include <stdio.h>

// Keeps one place on the GPU busy for a number of clock cycles.
__global__ void spin(long long cycles) {
    long long start = clock64();
    while (clock64() - start < cycles) {}
}

cudaStream_t stream;
cudaEvent_t halfway;

void report(const char *when) {
    printf("%s: event %d, stream %d\n", when, cudaEventQuery(halfway), cudaStreamQuery(stream));
}

int main() {
    cudaStreamCreate(&stream);
    cudaEventCreateWithFlags(&halfway, cudaEventDisableTiming);
    report("never recorded");

    spin<<<1, 1, 0, stream>>>(2000000);
    cudaEventRecord(halfway, stream);
    spin<<<1, 1, 0, stream>>>(2000000);
    report("just recorded");

    cudaEventSynchronize(halfway);
    report("awaited");
    cudaStreamSynchronize(stream);
    cudaEventDestroy(halfway);
}
