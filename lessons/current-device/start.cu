// UNITS(n) tells the simulator how long the next operation lasts.
#ifndef __STREAMLANES__
#define UNITS(n)
#endif

__device__ int result;
__global__ void work() { result = 1; }

int main() {
    cudaStream_t streamA, streamB;
    cudaEvent_t doneB;
    cudaSetDevice(0);
    cudaStreamCreate(&streamA);
    cudaSetDevice(1);
    cudaStreamCreate(&streamB);
    cudaEventCreate(&doneB);

    UNITS(2);
    work<<<1, 1, 0, streamB>>>();
    cudaEventRecord(doneB, streamB);

    cudaSetDevice(0);
    cudaEventSynchronize(doneB);
    UNITS(2);
    work<<<1, 1, 0, streamA>>>();

    cudaStreamSynchronize(streamA);
    cudaStreamSynchronize(streamB);
}
