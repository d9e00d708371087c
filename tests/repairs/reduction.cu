// mends: kernel-race
// prints: 8128
#include <cstdio>

__global__ void sum(int *out) {
    __shared__ int partial[128];
    int t = threadIdx.x;
    partial[t] = t;
    for (int stride = 64; stride > 0; stride /= 2)
        if (t < stride) partial[t] += partial[t + stride];
    if (t == 0) *out = partial[0];
}

int main() {
    int *out;
    cudaMallocManaged(&out, sizeof(int));
    sum<<<1, 128>>>(out);
    cudaDeviceSynchronize();
    printf("%d\n", *out);
}
