// When a kernel's fault shows, and what becomes of the work behind it.
#include "../probe.h"

#include <unistd.h>

__global__ void write_to(int *p) { *p = 1; }
void CUDART_CB host_function(void *) { printf("the host function ran\n"); }
void CUDART_CB callback(cudaStream_t, cudaError_t status, void *) { show("the callback ran", status); }

int main() {
    cudaStream_t stream = new_stream();
    char *dev = on_device(KB);
    warm_up();
    busy(10, stream);
    write_to<<<1, 1, 0, stream>>>((int *)(dev + 1));
    cudaLaunchHostFunc(stream, host_function, nullptr);
    cudaStreamAddCallback(stream, callback, nullptr, 0);
    usleep(1000000);
    show("last error after a sleep", cudaPeekAtLastError());
    show("query", cudaStreamQuery(stream));
    show("last error", cudaGetLastError());
    show("last error again", cudaGetLastError());
    int count;
    show("counting devices", cudaGetDeviceCount(&count));
    show("cudaFree", cudaFree(dev));
    show("reset", cudaDeviceReset());
}
