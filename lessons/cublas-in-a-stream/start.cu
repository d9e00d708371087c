#include <cublas_v2.h>

const int n = 32, rounds = 2;
const size_t bytes = n * n * sizeof(float);

int main() {
    cublasHandle_t handle;
    cublasCreate(&handle);
    cudaStream_t streams[rounds];
    float *host[rounds], *matrix[rounds], *square[rounds];
    for (int i = 0; i < rounds; i++) {
        cudaStreamCreate(&streams[i]);
        cudaMallocHost(&host[i], bytes);
        cudaMalloc(&matrix[i], bytes);
        cudaMalloc(&square[i], bytes);
        for (int k = 0; k < n * n; k++) host[i][k] = i + 1;
    }

    const float one = 1, zero = 0;
    for (int i = 0; i < rounds; i++) {
        cudaMemcpyAsync(matrix[i], host[i], bytes, cudaMemcpyHostToDevice, streams[i]);
        cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n,
                    &one, matrix[i], n, matrix[i], n, &zero, square[i], n);
        cudaMemcpyAsync(host[i], square[i], bytes, cudaMemcpyDeviceToHost, streams[i]);
    }
    cudaDeviceSynchronize();
    printf("%g %g\n", host[0][0], host[1][0]);
}
