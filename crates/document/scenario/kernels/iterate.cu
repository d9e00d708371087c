__global__ void iterate(float *data, int rounds, size_t n) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float x = data[i];
        for (int round = 0; round < rounds; round++) x = sqrtf(x * x + 1.0f);
        data[i] = x;
    }
}
