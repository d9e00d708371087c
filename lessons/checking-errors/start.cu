#include <stdio.h>

#define CHECK(call) check(call, #call, __FILE__, __LINE__)

void check(cudaError_t status, const char *call, const char *file, int line) {
    if (status == cudaSuccess) return;
    printf("%s failed\n", call);
    printf("  at %s:%d with %d, %s: %s\n", file, line, status, cudaGetErrorName(status), cudaGetErrorString(status));
}

__global__ void store(int *out) { *out = 1; }

int main() {
    int *forgotten = nullptr, *later;
    store<<<1, 1>>>(forgotten);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMalloc(&later, 4));
}
