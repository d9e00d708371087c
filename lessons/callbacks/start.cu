#include <stdio.h>

__global__ void K() { printf("K\n"); }

void callback(void *round) { printf("cb%d\n", *(int *)round); }

int main() {
    int rounds[] = {0, 1};
    for (int &round : rounds) {
        cudaStream_t stream;
        cudaStreamCreate(&stream);
        K<<<1, 1, 0, stream>>>();
        cudaLaunchHostFunc(stream, callback, &round);
        K<<<1, 1, 0, stream>>>();
        cudaDeviceSynchronize();
    }
}
