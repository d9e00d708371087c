// mends: pageable-copy
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>
__global__ void work(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (long long t = clock64(); clock64() - t < 100000;) {}
  if (i < n) x[i] = x[i] * 2 + 1;
}
int main() {
  const int S = 3, n = 32768;
  float *h[S], *d[S];
  std::vector<cudaStream_t> st(S);
  for (int i = 0; i < S; ++i) { h[i] = new float[n]; cudaMalloc(d + i, n * 4); cudaStreamCreate(&st[i]); for (int j = 0; j < n; j++) h[i][j] = i; }
  auto submit = [&](int i) {
    cudaMemcpyAsync(d[i], h[i], n * 4, cudaMemcpyHostToDevice, st[i]);
    work<<<32, 1024>>>(d[i], n);
    cudaMemcpyAsync(h[i], d[i], n * 4, cudaMemcpyDeviceToHost, st[i]);
    cudaDeviceSynchronize();
  };
  for (int i = 0; i < S; ++i) submit(i);
  for (int i = 0; i < S; ++i) { printf("%g\n", h[i][1]); delete [] h[i]; }
}
