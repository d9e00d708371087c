#include <stdio.h>

// LOCKED
__global__ void ready() { printf("ready\n"); }
__global__ void steady() { printf("steady\n"); }
__global__ void go() { printf("go\n"); }

int main() {
    cudaStream_t s1, s2, s3;
    cudaStreamCreate(&s1);
    cudaStreamCreate(&s2);
    cudaStreamCreate(&s3);
    ready<<<1, 1, 0, s1>>>();
    // END LOCKED

    cudaStreamSynchronize(s1);

    // LOCKED
    steady<<<1, 1, 0, s2>>>();
    // END LOCKED

    // LOCKED
    go<<<1, 1, 0, s3>>>();
    cudaDeviceSynchronize();
    // END LOCKED
}
