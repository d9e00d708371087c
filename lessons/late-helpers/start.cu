#include <stdio.h>
#include <unistd.h>

const int N = 1200, CLOSED = 1 << 30;
__device__ int door, data[N];
__device__ volatile int teamSize;

__device__ void process(int member) {
    int first = member * N / teamSize, end = (member + 1) * N / teamSize;
    for (int i = first + threadIdx.x; i < end; i += blockDim.x) data[i]++;
    if (threadIdx.x == 0) printf("kernel %d does %d to %d\n", member, first, end - 1);
}

__global__ void leader() {
    __nanosleep(1000000);  // Stands for the preparation.
    __syncthreads();
    if (threadIdx.x == 0) teamSize = 1 + atomicOr(&door, CLOSED);
    __syncthreads();
    process(0);
}

__global__ void helper() {
    __shared__ int ticket;
    if (threadIdx.x == 0) {
        ticket = atomicAdd(&door, 1);
        if (ticket & CLOSED) printf("a helper came too late\n");
        else while (teamSize == 0) {}
    }
    __syncthreads();
    if (!(ticket & CLOSED)) process(1 + ticket);
}

int main() {
    cudaStream_t streams[3];
    for (cudaStream_t &stream : streams) cudaStreamCreate(&stream);
    leader<<<1, 32, 0, streams[0]>>>();
    helper<<<1, 32, 0, streams[1]>>>();
    usleep(2000);
    helper<<<1, 32, 0, streams[2]>>>();
    cudaDeviceSynchronize();
}
