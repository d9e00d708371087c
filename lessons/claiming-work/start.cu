#include <stdio.h>
#include <unistd.h>

const int N = 1000, X = 6;
__managed__ int visits[N];
__device__ int nextFree, live;

__global__ void worker(int id) {
    __shared__ int first, count;
    int claims = 0;
    if (threadIdx.x == 0) atomicAdd(&live, 1);
    for (;; claims++) {
        if (threadIdx.x == 0) {
            count = blockDim.x * max(1, X / atomicAdd(&live, 0));
            first = atomicAdd(&nextFree, count);
        }
        __syncthreads();
        if (first >= N) break;
        for (int i = first + threadIdx.x; i < min(first + count, N); i += blockDim.x) {
            visits[i]++;
            __nanosleep(20000);  // Stands for real work.
        }
        __syncthreads();
    }
    if (threadIdx.x == 0) {
        atomicSub(&live, 1);
        printf("kernel %d took %d batches\n", id, claims);
    }
}

int main() {
    for (int id = 0; id < 3; id++) {
        cudaStream_t stream;
        cudaStreamCreate(&stream);
        worker<<<1, 16, 0, stream>>>(id);
        usleep(200);
    }
    cudaDeviceSynchronize();

    int tally[3] = {0, 0, 0};
    for (int times : visits) tally[min(times, 2)]++;
    printf("missed: %d\ndone once: %d\ndone twice or more: %d\n", tally[0], tally[1], tally[2]);
}
