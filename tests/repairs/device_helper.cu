// mends: kernel-race
// prints: 92
#include <cstdio>
__device__ void load(float (*t)[4], const float *a, int k) { if (threadIdx.x < 4) t[threadIdx.y][threadIdx.x] = a[threadIdx.y * 8 + k + threadIdx.x]; }
__global__ void mm(const float *a, float *c, int n) {
  __shared__ float t[8][4];
  float acc = 0;
  for (int k = 0; k < n; k += 4) {
    load(t, a, k);
#pragma unroll
    for (int j = 0; j < 4; j++)
      acc += t[threadIdx.x][j];
  }
  c[threadIdx.y * n + threadIdx.x] = acc;
}
int main() {
  const int n = 128; float *a, *b; cudaMallocManaged(&a, n * 4); cudaMallocManaged(&b, n * 4);
  for (int i = 0; i < n; i++) a[i] = i;
  mm<<<dim3(1,1), dim3(8, 8)>>>(a, b, 8);
  cudaDeviceSynchronize();
  printf("%g\n", b[9]);
}
