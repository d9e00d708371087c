__global__ void scale(const float *in, float *out, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        out[i] = 2 * in[i];
    }
}

int main() {
    const int n = 1 << 20, blocks = 4;
    cudaStream_t streams[2];
    float *in[2], *out[2];
    for (int i = 0; i < 2; i++) {
        cudaStreamCreate(&streams[i]);
        cudaMalloc(&in[i], n * sizeof(float));
        cudaMalloc(&out[i], n * sizeof(float));
        cudaMemset(in[i], 0, n * sizeof(float));
    }

    for (int i = 0; i < 2; i++) scale<<<blocks, 256, 0, streams[i]>>>(in[i], out[i], n);
    cudaDeviceSynchronize();
}
