template <int WIDTH> __global__ void row_sums(float *out) {
    __shared__ float tile[32][WIDTH];
    for (int row = threadIdx.y; row < 32; row += 8) tile[row][threadIdx.x] = row + threadIdx.x;
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 32; k++) sum += tile[threadIdx.x][(k + threadIdx.y) % 32];
    out[(blockIdx.x * 8 + threadIdx.y) * 32 + threadIdx.x] = sum;
}

int main() {
    const int blocks = 528;
    float *out;
    cudaMalloc(&out, blocks * 256 * sizeof(float));

    row_sums<32><<<blocks, dim3(32, 8)>>>(out);
    row_sums<33><<<blocks, dim3(32, 8)>>>(out);
    cudaDeviceSynchronize();
}
