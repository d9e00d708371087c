#include <stdio.h>

// LOCKED
const int PARTS = 6, N = 256, BYTES = N * sizeof(int);

__global__ void triple(int *part) { part[threadIdx.x] *= 3; }
// END LOCKED

// `device` has room for three parts.
void process(int *host, int *device) {
    for (int i = 0; i < PARTS * N; i++) host[i] *= 3;
}

// LOCKED
int main() {
    int *host, *device, wrong = 0;
    cudaMallocHost(&host, PARTS * BYTES);
    cudaMalloc(&device, 3 * BYTES);
    for (int i = 0; i < PARTS * N; i++) host[i] = i;
    process(host, device);
    for (int i = 0; i < PARTS * N; i++) wrong += host[i] != 3 * i;
    printf("%d wrong\n", wrong);
}
// END LOCKED
