#include <stdio.h>

const int CHILDREN = 16;
__device__ int base, parts[CHILDREN];

__global__ void preamble() { base = 100; }
__global__ void work(int i) { parts[i] = base + i; }

__global__ void postamble() {
    int sum = 0;
    for (int part : parts) sum += part;
    printf("sum %d\n", sum);
}

int main() {
    cudaStream_t parent, children[CHILDREN];
    cudaEvent_t forked, finished[CHILDREN];
    cudaStreamCreate(&parent);
    cudaEventCreate(&forked);
    for (int i = 0; i < CHILDREN; i++) {
        cudaStreamCreate(&children[i]);
        cudaEventCreate(&finished[i]);
    }

    preamble<<<1, 1, 0, parent>>>();
    cudaEventRecord(forked, parent);
    for (int i = 0; i < CHILDREN; i++) {
        cudaStreamWaitEvent(children[i], forked);
        work<<<1, 1, 0, children[i]>>>(i);
        cudaEventRecord(finished[i], children[i]);
    }
    for (int i = 0; i < CHILDREN; i++) cudaStreamWaitEvent(parent, finished[i]);
    postamble<<<1, 1, 0, parent>>>();
    cudaStreamSynchronize(parent);
}
