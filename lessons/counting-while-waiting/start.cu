#include <stdio.h>
#include <string.h>

__global__ void add(float *data, float amount) { data[blockIdx.x * blockDim.x + threadIdx.x] += amount; }

int main() {
    const int n = 1 << 20;
    const size_t bytes = n * sizeof(float);
    float *host, *device;
    cudaEvent_t done;
    cudaMallocHost(&host, bytes);
    cudaMalloc(&device, bytes);
    cudaEventCreate(&done);
    memset(host, 0, bytes);
    cudaMemset(device, 255, bytes);

    cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice);
    add<<<n / 512, 512>>>(device, 10.0f);
    cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost);
    cudaEventRecord(done);

    long count = 0;
    while (cudaEventQuery(done) == cudaErrorNotReady) count++;

    printf("the host had %s to count\n", count > 10 ? "time" : "no time");
    printf("it reached %ld\n", count);
    printf("last value: %g\n", host[n - 1]);
    cudaFreeHost(host);
    cudaFree(device);
    cudaDeviceReset();
}
