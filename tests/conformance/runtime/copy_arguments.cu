// Copies, memsets and registrations with doubtful arguments: which are refused, and how.
#include "../probe.h"

__constant__ int table[4];
__global__ void __launch_bounds__(128) bounded() {}
__global__ void roomy() {}

int main() {
    char *dev = on_device(4 * KB), *dev2 = on_device(4 * KB), *pin = pinned(4 * KB), *page = pageable(4 * KB), *page2 = pageable(4 * KB), *p;
    show("upload into pageable memory", cudaMemcpy(page, dev, KB, cudaMemcpyHostToDevice));
    show("download from pageable memory", cudaMemcpy(dev, page, KB, cudaMemcpyDeviceToHost));
    show("upload into pinned memory", cudaMemcpy(pin, dev, KB, cudaMemcpyHostToDevice));
    show("download from pinned memory", cudaMemcpy(dev, pin, KB, cudaMemcpyDeviceToHost));
    show("upload from device memory", cudaMemcpy(dev2, dev, KB, cudaMemcpyHostToDevice));
    show("device copy from pageable memory", cudaMemcpy(dev, page, KB, cudaMemcpyDeviceToDevice));
    show("device copy into pageable memory", cudaMemcpy(page, dev, KB, cudaMemcpyDeviceToDevice));
    show("host copy from device memory", cudaMemcpy(page, dev, KB, cudaMemcpyHostToHost));
    show("upload between pageable buffers", cudaMemcpy(page2, page, KB, cudaMemcpyHostToDevice));
    show("unknown direction", cudaMemcpy(dev, pin, KB, (cudaMemcpyKind)7));
    show("one byte past the device buffer", cudaMemcpy(dev + 3 * KB + 1, pin, KB, cudaMemcpyHostToDevice));
    show("one byte past the pinned buffer", cudaMemcpy(dev, pin + 3 * KB + 1, KB, cudaMemcpyHostToDevice));
    show("pitch below the width", cudaMemcpy2D(dev, 16, pin, 64, 32, 4, cudaMemcpyHostToDevice));
    show("memset of pageable memory", cudaMemset(page, 0, KB));
    show("memset of pinned memory", cudaMemset(pin, 0, KB));
    show("memset past the buffer", cudaMemset(dev, 0, 4 * KB + 1));
    show("past the symbol", cudaMemcpyToSymbol(table, pin, 20));
    show("not a symbol", cudaMemcpyToSymbol((const void *)dev, pin, 4));
    show("symbol, wrong direction", cudaMemcpyToSymbol(table, pin, 4, 0, cudaMemcpyDeviceToHost));
    show("registering pinned memory", cudaHostRegister(pin, KB, 0));
    show("unregistering pageable memory", cudaHostUnregister(page));
    show("device pointer of pageable memory", cudaHostGetDevicePointer(&p, page, 0));
    show("managed memory of no size", cudaMallocManaged(&p, 0));
    show("cudaFree inside a buffer", cudaFree(dev + 256));
    show("cudaFree of pinned memory", cudaFree(pinned(KB)));
    cudaGetLastError();
    bounded<<<1, 256>>>();
    show("past the launch bounds", cudaGetLastError());
    show("opting in to 100 KB", cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, 100 * KB));
    roomy<<<1, 32, 100 * KB>>>();
    show("100 KB of shared memory", cudaGetLastError());
    show("opting in to 300 KB", cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, 300 * KB));
    cudaEvent_t event;
    show("interprocess event with timing", cudaEventCreateWithFlags(&event, cudaEventInterprocess));
    show("unknown wait flag", cudaStreamWaitEvent(0, new_event(), 4));
}
