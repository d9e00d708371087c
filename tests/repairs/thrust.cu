// mends: default-stream
#include <cstdio>
#include <cstring>
#include <thrust/device_ptr.h>
#include <thrust/functional.h>
#include <thrust/transform.h>

const int PARTS = 4, PART = 1 << 16;

int main() {
    float *h, *d;
    cudaMallocHost(&h, PARTS * PART * sizeof(float));
    cudaMalloc(&d, PARTS * PART * sizeof(float));
    memset(h, 0, PARTS * PART * sizeof(float));
    h[0] = h[3 * PART] = 3;
    cudaStream_t s[PARTS];
    for (int k = 0; k < PARTS; k++) cudaStreamCreate(&s[k]);
    for (int k = 0; k < PARTS; k++) {
        float *part = d + k * PART;
        cudaMemcpyAsync(part, h + k * PART, PART * sizeof(float), cudaMemcpyHostToDevice, s[k]);
        thrust::device_ptr<float> at(part);
        thrust::transform(at, at + PART, at, thrust::negate<float>());
        cudaMemcpyAsync(h + k * PART, part, PART * sizeof(float), cudaMemcpyDeviceToHost, s[k]);
    }
    cudaDeviceSynchronize();
    printf("%g %g\n", h[0], h[3 * PART]);
}
