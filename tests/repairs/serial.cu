// mends: no finding, as it has no streams
// with: --pipeline
#include <cstdio>
#include <cstdlib>

__global__ void add(const float *a, const float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}

int main() {
    const int n = 2000003;
    const size_t bytes = n * sizeof(float);
    float *a = (float *)calloc(n, sizeof(float));
    float *b = (float *)calloc(n, sizeof(float));
    float *c = (float *)malloc(bytes);
    a[0] = 1, b[n - 1] = 2;
    float *d_a, *d_b, *d_c;
    cudaMalloc(&d_a, bytes);
    cudaMalloc(&d_b, bytes);
    cudaMalloc(&d_c, bytes);

    // Inputs
    cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b, bytes, cudaMemcpyHostToDevice);
    int threads = 256;
    add<<<(n + threads - 1) / threads, threads>>>(d_a, d_b, d_c, n);
    cudaDeviceSynchronize();
    // Result
    cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost);

    printf("%g %g\n", c[0], c[n - 1]);
    free(a);
    free(b);
    free(c);
}
