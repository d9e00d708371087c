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
struct Chunk { std::vector<float> host; float *dev; cudaStream_t s; };
int main() {
  const int n = 32768;
  std::vector<Chunk> chunks(3);
  for (auto &c : chunks) { c.host.assign(n, 2); cudaMalloc(&c.dev, n * 4); cudaStreamCreate(&c.s); }
  for (auto &c : chunks) {
    const size_t bytes = c.host.size() * sizeof(float);
    cudaMemcpyAsync(c.dev, c.host.data(), bytes, cudaMemcpyHostToDevice, c.s);
    work<<<32, 1024, 0, c.s>>>(c.dev, n);
    cudaMemcpyAsync(c.host.data(), c.dev, bytes, cudaMemcpyDeviceToHost, c.s);
  }
  cudaDeviceSynchronize();
  printf("%g\n", chunks[1].host[0]);
}
