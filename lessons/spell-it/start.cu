#include <stdio.h>

__global__ void k1() { printf("A\n"); }
__global__ void k2() { printf("N\n"); }
__global__ void k3() { printf("B\n"); }
__global__ void k4() { printf("A\n"); }
__global__ void k5() { printf("N\n"); }
__global__ void k6() { printf("A\n"); }

int main() {
    cudaStream_t s1, s2, s3;
    cudaEvent_t event;
    cudaStreamCreate(&s1);
    cudaStreamCreate(&s2);
    cudaStreamCreate(&s3);
    cudaEventCreate(&event);

    k1<<<1, 1, 0, s1>>>();
    k2<<<1, 1, 0, s1>>>();
    cudaEventRecord(event, s1);
    k3<<<1, 1, 0, s2>>>();
    cudaStreamWaitEvent(s2, event);
    k4<<<1, 1, 0, s2>>>();
    k5<<<1, 1, 0, s3>>>();
    k6<<<1, 1, 0, s3>>>();
    cudaDeviceSynchronize();
}
