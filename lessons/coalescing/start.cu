const int n = 1024;

__global__ void copy(const float *in, float *out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * n + x] = in[y * n + x];
}

__global__ void transpose(const float *in, float *out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[x * n + y] = in[y * n + x];
}

int main() {
    size_t bytes = n * n * sizeof(float);
    float *host, *in, *out;
    cudaMallocHost(&host, bytes);
    cudaMalloc(&in, bytes);
    cudaMalloc(&out, bytes);
    memset(host, 0, bytes);

    dim3 block(32, 8), grid(n / block.x, n / block.y);
    cudaMemcpyAsync(in, host, bytes, cudaMemcpyHostToDevice);
    copy<<<grid, block>>>(in, out);
    transpose<<<grid, block>>>(in, out);
    cudaDeviceSynchronize();
}
