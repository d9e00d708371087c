// An urgent kernel has to wait until the long blocks that fill the GPU have ended.
// finding: device-full
#include "../conformance/probe.h"

int main() {
    int least, greatest;
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    cudaStream_t bulk, urgent;
    cudaStreamCreateWithPriority(&bulk, cudaStreamDefault, least);
    cudaStreamCreateWithPriority(&urgent, cudaStreamDefault, greatest);
    spin<<<264, 1024, 0, bulk>>>(cycles_in(20));
    spin<<<1, 1024, 0, urgent>>>(cycles_in(0.1));  // here
    cudaDeviceSynchronize();
}
