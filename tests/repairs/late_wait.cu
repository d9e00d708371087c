// mends: race
// prints: 6
#include <cstdio>
__global__ void fill(int *a) { a[threadIdx.x] = threadIdx.x + 1; }
int main() {
  int *d, *h; cudaMalloc(&d, 128); cudaMallocHost(&h, 128);
  cudaStream_t s; cudaStreamCreate(&s);
  fill<<<1, 32, 0, s>>>(d);
  cudaMemcpyAsync(h, d, 128, cudaMemcpyDeviceToHost, s);
  printf("%d\n", h[5]);
  cudaStreamSynchronize(s);  // for the copy
}
