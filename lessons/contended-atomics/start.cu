__global__ void count_globally(const unsigned char *values, int *counts) {
    atomicAdd(&counts[values[blockIdx.x * blockDim.x + threadIdx.x]], 1);
}

__global__ void count_in_blocks(const unsigned char *values, int *counts, int n) {
    __shared__ int own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        atomicAdd(&own[values[i]], 1);
    }
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

int main() {
    const int n = 1 << 20;
    unsigned char *host, *values;
    int *counts;
    cudaMallocHost(&host, n);
    cudaMalloc(&values, n);
    cudaMalloc(&counts, 2 * 256 * sizeof(int));
    cudaMemset(counts, 0, 2 * 256 * sizeof(int));
    for (int i = 0; i < n; i++) host[i] = rand();

    cudaMemcpyAsync(values, host, n, cudaMemcpyHostToDevice);
    count_globally<<<n / 256, 256>>>(values, counts);
    count_in_blocks<<<256, 256>>>(values, counts + 256, n);
    cudaDeviceSynchronize();
}
