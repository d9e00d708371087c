// Managed memory: the first touch on each side, and prefetching.
#include "../probe.h"

__global__ void increment(int *data) { data[blockIdx.x * blockDim.x + threadIdx.x]++; }

template <typename Work> void time(const char *what, Work work) {
    double start = now_ms();
    work();
    cudaDeviceSynchronize();
    printf("~~ %s: %.4f ms\n", what, now_ms() - start);
}

int main() {
    const int n = 1 << 23;
    int *data;
    cudaMallocManaged(&data, n * sizeof(int));
    cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0};
    auto kernel = [&] { increment<<<n / 256, 256>>>(data); };
    auto touch = [&] { for (int i = 0; i < n; i += 1024) data[i]++; };
    touch();
    warm_up();
    time("kernel, data on the host", kernel);
    time("kernel again", kernel);
    time("host touches every page", touch);
    time("prefetch and kernel", [&] { cudaMemPrefetchAsync(data, n * sizeof(int), gpu, 0, 0); kernel(); });
}
