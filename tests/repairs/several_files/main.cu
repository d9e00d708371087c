// mends: default-stream
#include <cstdio>
#include <cstring>
#include "kernels.h"

const int PARTS = 4, PART = 1 << 16;

int main() {
    int *h;
    cudaMallocHost(&h, PARTS * PART * sizeof(int));
    memset(h, 0, PARTS * PART * sizeof(int));
    int *d;
    cudaMalloc(&d, PARTS * PART * sizeof(int));
    cudaStream_t s[PARTS];
    for (int k = 0; k < PARTS; k++) cudaStreamCreate(&s[k]);
    for (int k = 0; k < PARTS; k++) {
        cudaMemcpyAsync(d + k * PART, h + k * PART, PART * sizeof(int), cudaMemcpyHostToDevice, s[k]);
        add_slowly(d + k * PART, k);
        cudaMemcpyAsync(h + k * PART, d + k * PART, PART * sizeof(int), cudaMemcpyDeviceToHost, s[k]);
    }
    cudaDeviceSynchronize();
    printf("%d %d\n", h[PART], h[3 * PART]);
}
