#include <stdio.h>

__global__ void K(bool nested) { printf("kernel from %s\n", nested ? "the callback" : "main"); }

void CUDART_CB callback(cudaStream_t stream, cudaError_t, void *) {
    K<<<1, 1, 0, stream>>>(true);
    cudaError_t status = cudaGetLastError();
    printf("status %d: %s, %s\n", status, cudaGetErrorName(status), cudaGetErrorString(status));
    cudaDeviceSynchronize();
}

int main() {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    K<<<1, 1, 0, stream>>>(false);
    cudaStreamAddCallback(stream, callback, nullptr, 0);
    K<<<1, 1, 0, stream>>>(false);
    cudaDeviceSynchronize();
}
