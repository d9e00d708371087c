// mends: default-stream
#include <cstdio>
#include <cstdlib>
#include <cstring>
__global__ void work(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (long long t = clock64(); clock64() - t < 100000;) {}
  if (i < n) x[i] = x[i] * 2 + 1;
}
typedef struct { float *host, *dev; cudaStream_t stream; int n; } Slot;
#define CK(x) if ((x) != cudaSuccess) { fprintf(stderr, "bad\n"); return 1; }
static int setup(Slot *s, int n) {
  s->n = n;
  s->host = (float *) malloc(sizeof(float) * n);
  if (!s->host) return 1;
  for (int i = 0; i < n; i++) s->host[i] = 1;
  CK(cudaMalloc((void**) &s->dev, sizeof(float) * n))
  CK(cudaStreamCreate(&s->stream))
  return 0;
}
static void teardown(Slot *s) { free(s->host); cudaFree(s->dev); }
int main() {
  Slot slots[3];
  int i;
  for (i = 0; i < 3; i++) setup(&slots[i], 32768);
  for (i = 0; i < 3; i++) {
    Slot *s = &slots[i];
    CK(cudaMemcpy(s->dev, s->host, s->n * 4, cudaMemcpyHostToDevice))
    work<<<32, 1024, 0, s->stream>>>(s->dev, s->n);
    CK(cudaMemcpy(s->host, s->dev, s->n * 4, cudaMemcpyDeviceToHost))
  }
  for (i = 0; i < 3; i++) { printf("%g\n", slots[i].host[5]); teardown(&slots[i]); }
}
