// mends: no finding, as its streams have no work
#include <cstdio>
#include <cstdlib>
#include <cstring>
__global__ void work(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (long long t = clock64(); clock64() - t < 100000;) {}
  if (i < n) x[i] = x[i] * 2 + 1;
}
int main() {
  const int n = 32768, S = 3;
  float *h = (float *)calloc(3 * n, 4), *d; cudaMalloc(&d, 12 * n);
  cudaStream_t st[S]; for (int k = 0; k < S; k++) cudaStreamCreate(&st[k]);
  for (int k = 0; k < S; k++) {
    cudaMemcpy(d + k * n, h + k * n, n * 4, cudaMemcpyHostToDevice);
    work<<<32, 1024>>>(d + k * n, n);
    cudaMemcpy(h + k * n, d + k * n, n * 4, cudaMemcpyDeviceToHost);
  }
  printf("%g\n", h[n]);
}
