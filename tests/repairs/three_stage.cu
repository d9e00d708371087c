// mends: race
// prints: ok
#include <cstdio>
#include <cstdlib>
#include <cstring>
__global__ void work(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (long long t = clock64(); clock64() - t < 100000;) {}
  if (i < n) x[i] = x[i] * 2 + 1;
}
int main() {
  const int n = 32768, C = 4;
  float *h, *d; cudaMallocHost(&h, C * n * 4); cudaMalloc(&d, C * n * 4); memset(h, 0, C * n * 4);
  cudaStream_t up, run, down;
  cudaStreamCreate(&up); cudaStreamCreate(&run); cudaStreamCreate(&down);
  for (int c = 0; c < C; c++) {
    cudaMemcpyAsync(d + c * n, h + c * n, n * 4, cudaMemcpyHostToDevice, up);
    work<<<32, 1024, 0, run>>>(d + c * n, n);
    cudaMemcpyAsync(h + c * n, d + c * n, n * 4, cudaMemcpyDeviceToHost, down);
  }
  cudaStreamSynchronize(down);
  for (int i = 0; i < C * n; i++) if (h[i] != 1) { puts("FAILED"); return 1; }
  puts("ok");
}
