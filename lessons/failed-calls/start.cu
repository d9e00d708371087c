#include <stdio.h>

__global__ void work() {}

int main() {
    cudaStream_t a, b;
    cudaStreamCreate(&a);
    cudaStreamCreate(&b);
    cudaEvent_t fork;
    cudaEventCreate(&fork);

    cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal);
    cudaEventRecord(fork, a);
    cudaStreamWaitEvent(b, fork);
    work<<<1, 1, 0, a>>>();
    work<<<1, 1, 0, b>>>();
    cudaGraph_t graph;
    cudaError_t status = cudaStreamEndCapture(a, &graph);
    printf("%s\n", cudaGetErrorName(status));
}
