#include <stdio.h>

const int N = 1 << 18;
float *on[2];

__global__ void gather(const float *from, float *to) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = from[i];
}

void setAccess(bool wanted) {
    for (int gpu = 1; gpu >= 0; gpu--) {
        int possible;
        cudaSetDevice(gpu);
        cudaDeviceCanAccessPeer(&possible, gpu, 1 - gpu);
        if (possible && wanted) cudaDeviceEnablePeerAccess(1 - gpu, 0);
        if (possible && !wanted) cudaDeviceDisablePeerAccess(1 - gpu);
    }
}

void fetchFromGpu1(const char *how) {
    cudaMemcpy(on[0], on[1], N * sizeof(float), cudaMemcpyDefault);
    printf("copy %s: %s\n", how, cudaGetErrorName(cudaDeviceSynchronize()));
    gather<<<N / 256, 256>>>(on[1], on[0]);
    printf("kernel %s: %s\n", how, cudaGetErrorName(cudaDeviceSynchronize()));
}

int main() {
    for (int gpu = 0; gpu < 2; gpu++) {
        cudaSetDevice(gpu);
        cudaMalloc(&on[gpu], N * sizeof(float));
    }
    setAccess(true);
    fetchFromGpu1("with access");
    setAccess(false);
    fetchFromGpu1("without access");
}
