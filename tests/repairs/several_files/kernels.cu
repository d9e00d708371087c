#include "kernels.h"

// Takes about 0.2 ms on one block.
__global__ void slow(int *x, int add) {
    for (long long start = clock64(); clock64() - start < 400000;) {}
    x[threadIdx.x] += add;
}

void add_slowly(int *data, int amount) {
    slow<<<1, 32>>>(data, amount);
}
