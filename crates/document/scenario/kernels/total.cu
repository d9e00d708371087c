__global__ void total(const float *data, float *result, size_t n) {
    __shared__ float blockSum;
    if (threadIdx.x == 0) blockSum = 0.0f;
    __syncthreads();
    float sum = 0.0f;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum += data[i];
    atomicAdd(&blockSum, sum);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(result, blockSum);
}
