// mends: kernel-race
// prints: 2240
#include <cstdio>

template <int TILE> __global__ void mirror_sums(int *out) {
    __shared__ int tile[TILE];
    int total = 0;
    for (int round = 0; round < 4; ++round) {
        tile[threadIdx.x] = threadIdx.x + 331 * round + round % 2;
        total += tile[TILE - 1 - threadIdx.x];
    }
    out[threadIdx.x] = total;
}

int main() {
    int *out, first;
    cudaMalloc(&out, 64 * sizeof(int));
    mirror_sums<64><<<1, 64>>>(out);
    cudaMemcpy(&first, out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("%d\n", first);
}
