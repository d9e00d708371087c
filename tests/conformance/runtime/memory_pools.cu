// What the default pool holds as memory is taken and given back, and the device's default limits.
#include "../probe.h"

cudaMemPool_t pool;

void report(const char *when) {
    unsigned long long used, reserved;
    cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used);
    cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &reserved);
    printf("%s: %llu MB used, %llu MB reserved\n", when, used / MB, reserved / MB);
}

int main() {
    cudaStream_t stream = new_stream();
    char *a, *b;
    cudaDeviceGetDefaultMemPool(&pool, 0);
    report("at first");
    cudaMallocAsync(&a, 10 * MB, stream);
    cudaMallocAsync(&b, 30 * MB, stream);
    report("two allocations");
    cudaFreeAsync(a, stream);
    cudaFreeAsync(b, stream);
    cudaStreamSynchronize(stream);
    report("freed and synchronized");
    unsigned long long keep = ~0ull;
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
    cudaMallocAsync(&a, 40 * MB, stream);
    cudaFreeAsync(a, stream);
    cudaStreamSynchronize(stream);
    report("with a threshold");
    cudaMemPoolTrimTo(pool, 0);
    report("trimmed");
    for (cudaLimit limit : {cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize}) {
        size_t value;
        cudaDeviceGetLimit(&value, limit);
        printf("limit %d: %zu\n", (int)limit, value);
    }
}
