// How large a pageable upload returns at once, and which further calls flush device prints.
#include "../probe.h"

#include <unistd.h>

__global__ void say(int n) { printf("device %d\n", n); }

int main() {
    cudaStream_t stream = new_stream();
    char *dev = on_device(16 * MB), *page = pageable(16 * MB);
    warm_up();
    for (size_t bytes = MB; bytes <= 16 * MB; bytes *= 2) {
        busy(60, stream);
        double start = now_ms();
        cudaMemcpyAsync(dev, page, bytes, cudaMemcpyHostToDevice, stream);
        printf("%zu MB: host waits: %s\n", bytes / MB, yes_no(now_ms() - start > 40));
        cudaDeviceSynchronize();
    }
    say<<<1, 1, 0, stream>>>(1);
    cudaMemcpyAsync(page, dev, KB, cudaMemcpyDeviceToHost, stream);
    printf("after a pageable download\n");
    cudaDeviceSynchronize();
    say<<<1, 1, 0, stream>>>(2);
    cudaFree(dev);
    printf("after cudaFree\n");
    cudaDeviceSynchronize();
    say<<<1, 1, 0, stream>>>(3);
    cudaLaunchHostFunc(stream, [](void *) { printf("host function\n"); }, nullptr);
    cudaDeviceSynchronize();
    say<<<1, 1, 0, stream>>>(4);
    usleep(10000);
    printf("before exiting\n");
}
