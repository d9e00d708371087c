// Change this program, or paste your own over it. It runs as you type.
#include <cstdio>

__global__ void twice(float *values, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) values[i] *= 2;
}

int main() {
    const int count = 1 << 16;
    const size_t bytes = count * sizeof(float);
    float *host, *device;
    cudaMallocHost(&host, bytes);
    cudaMalloc(&device, bytes);
    for (int i = 0; i < count; i++) host[i] = i;

    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream);
    twice<<<count / 256, 256, 0, stream>>>(device, count);
    cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);

    printf("host[21] = %g\n", host[21]);
    cudaStreamDestroy(stream);
    cudaFree(device);
    cudaFreeHost(host);
}
