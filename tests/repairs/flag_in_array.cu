// mends: uninitialized-read
// prints: none
#include <cstdio>

__global__ void search(int *found, int wanted) {
    if (threadIdx.x == wanted) *found = 1;
}

int main() {
    int *found[1], result;
    cudaMalloc(&found[0], sizeof(int));
    search<<<1, 64>>>(found[0], 100);
    cudaMemcpy(&result, found[0], sizeof(int), cudaMemcpyDeviceToHost);
    puts(result ? "some" : "none");
}
