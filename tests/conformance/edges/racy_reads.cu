// What a read sees that does not wait for the work on its data.
#include "../probe.h"

// Some milliseconds of arithmetic, and only then its one store.
__global__ void slow(float *result, int rounds) {
    float x = threadIdx.x;
    for (int i = 0; i < rounds; i++) x = x * 0.5f + 1;
    *result = x;
}
__global__ void peek(float *to, const float *from) { *to = *from; }

void pass(double ms) {
    for (double start = now_ms(); now_ms() - start < ms;) {}
}

int main() {
    const int ROUNDS = 2000000;
    cudaStream_t a = new_stream(), b = new_stream();
    float *device = (float *)on_device(KB), *host = (float *)pinned(KB);
    warm_up();
    cudaMemset(device, 0, KB);
    slow<<<1, 1, 0, a>>>(device, ROUNDS);
    pass(0.5);
    peek<<<1, 1, 0, b>>>(device + 1, device);
    cudaMemcpyAsync(host, device, 8, cudaMemcpyDeviceToHost, b);
    cudaDeviceSynchronize();
    cudaMemcpy(host + 2, device, 4, cudaMemcpyDeviceToHost);
    printf("beside the kernel: a copy sees %g, a kernel %g; after it: %g\n", host[0], host[1], host[2]);

    host[0] = 0;
    slow<<<1, 1, 0, a>>>(host, ROUNDS);
    pass(0.5);
    float early = host[0];
    cudaDeviceSynchronize();
    printf("the host sees %g, and later %g\n", early, host[0]);

    const size_t BYTES = 512 * MB;
    char *large = on_device(BYTES), *mirror = pinned(BYTES);
    cudaMemset(large, 2, BYTES);
    cudaDeviceSynchronize();
    cudaMemcpyAsync(mirror, large, BYTES, cudaMemcpyDeviceToHost, a);
    pass(4);
    printf("in the middle of a download: first byte %d, last byte %d\n", mirror[0], mirror[BYTES - 1]);
    cudaDeviceSynchronize();

    cudaMemcpyAsync(large, mirror, BYTES, cudaMemcpyHostToDevice, a);
    pass(4);
    mirror[0] = mirror[BYTES - 1] = 3;
    cudaDeviceSynchronize();
    cudaMemcpy(mirror, large, BYTES, cudaMemcpyDeviceToHost);
    printf("changed in the middle of an upload: first byte %d, last byte %d\n", mirror[0], mirror[BYTES - 1]);
}
