// cuBLAS's values, on small whole numbers so that the order of the sums makes no difference.
#include <cstdio>
#include <cublas_v2.h>
#include <cuda_bf16.h>

const int size = 6000;

template <class T> T *filled(int seed) {
    T *values;
    cudaMallocManaged(&values, size * sizeof(T));
    for (int i = 0; i < size; i++) values[i] = (float)((i + seed) * 7919 % 11 - 5);
    return values;
}

template <class T> void show(const char *what, cublasStatus_t status, T *values) {
    cudaDeviceSynchronize();
    double digest = 0;
    for (int i = 0; i < size; i++) digest += (float)values[i] * (i % 97 + 1.0);
    printf("%s: %s, %.1f\n", what, cublasGetStatusName(status), digest);
}

int main() {
    cublasHandle_t h;
    cublasCreate(&h);
    auto N = CUBLAS_OP_N, T = CUBLAS_OP_T;
    float *a = filled<float>(0), *b = filled<float>(1), *c = filled<float>(2), two = 2, less = -1, zero = 0, norm, sum;
    int most, least;
    cublasSnrm2(h, size, a, 1, &norm), cublasSasum(h, 100, a, 3, &sum);
    cublasIsamax(h, size - 1, a + 1, 1, &most), cublasIsamin(h, size, a, 1, &least);
    printf("%.2f %g %d %d\n", norm, sum, most, least);
    show("axpy", cublasSaxpy(h, 50, &two, a, -2, c, 3), c);
    show("scal", cublasSscal(h, 50, &less, c, 2), c);
    show("swap", cublasSswap(h, 50, b, 1, c, 2), c);
    show("gemv", cublasSgemv(h, N, 7, 9, &two, a, 8, b, -2, &less, c, 3), c);
    show("gemv, transposed", cublasSgemv(h, T, 7, 9, &two, a, 8, b, 1, &zero, c, -1), c);
    show("ger", cublasSger(h, 5, 6, &two, a, 2, b, 3, c, 7), c);
    show("geam", cublasSgeam(h, T, N, 5, 6, &two, a, 9, &less, b, 5, c, 6), c);
    show("dgmm", cublasSdgmm(h, CUBLAS_SIDE_RIGHT, 5, 6, a, 9, b, 2, c, 6), c);
    for (auto left : {N, T})
        for (auto right : {N, T}) show("gemm", cublasSgemm(h, left, right, 70, 33, 21, &two, a, 71, b, 40, &less, c, 72), c);
    show("no depth", cublasSgemm(h, N, N, 4, 4, 0, &two, a, 4, b, 4, &two, c, 4), c);
    c[0] = NAN;
    show("strided", cublasSgemmStridedBatched(h, N, T, 3, 4, 5, &two, a, 3, 20, b, 4, 0, &zero, c, 3, 15, 9), c);
    float **lists;
    cudaMallocManaged(&lists, 6 * sizeof(float *));
    for (int i = 0; i < 2; i++) lists[i] = a + 50 * i, lists[2 + i] = b + 7 * i, lists[4 + i] = c + 100 - 100 * i;
    show("batched", cublasSgemmBatched(h, N, N, 3, 4, 5, &two, lists, 3, lists + 2, 5, &less, lists + 4, 3, 2), c);
    show("a bad step", cublasSgemv(h, N, 4, 4, &two, a, 4, b, 0, &zero, c, 1), c);

    double *d = filled<double>(3), *e = filled<double>(4), three = 3;
    show("double", cublasDgemm(h, T, N, 9, 8, 7, &three, d, 7, d, 9, &three, e, 9), e);
    __half *p = filled<__half>(5), *q = filled<__half>(6), unit = 1.0f;
    show("half", cublasHgemm(h, N, N, 8, 8, 8, &unit, p, 8, p, 8, &unit, q, 8), q);
    __nv_bfloat16 *r = filled<__nv_bfloat16>(7);
    show("mixed", cublasGemmEx(h, N, T, 8, 8, 16, &two, r, CUDA_R_16BF, 8, r, CUDA_R_16BF, 8, &zero, c, CUDA_R_32F, 8,
                               CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT), c);

    cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE);
    cublasSdot(h, 5, a, 1, b, 2, b + 999);
    show("factors on the device", cublasSgemm(h, N, N, 4, 4, 4, b + 999, a, 4, b, 4, a + 1, c, 4), c);
    float row[4];
    cublasGetVector(4, 4, c, 4, row, 1);
    printf("%g %g\n", row[0], row[3]);
}
