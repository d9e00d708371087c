// How long library calls take on the device.
#include "../probe.h"
#include <cub/cub.cuh>
#include <cublas_v2.h>
#include <curand.h>

template <typename Call> void takes(const char *what, Call call) {
    cudaEvent_t start = new_event(), stop = new_event();
    call();
    busy(1, 0);
    cudaEventRecord(start);
    call();
    cudaEventRecord(stop);
    cudaDeviceSynchronize();
    printf("~~ %s: %.1f us\n", what, 1000 * between(start, stop));
}

int main() {
    const int n = 1 << 20;
    float *a = (float *)on_device(256 * MB), *b = a + 16 * n, *c = b + 16 * n, one = 1, zero = 0;
    double wide_one = 1, wide_zero = 0;
    __half short_one = 1.0f, short_zero = 0.0f;
    size_t bytes = 128 * MB;
    cudaMemset(a, 0, 256 * MB);
    cublasHandle_t h;
    cublasCreate(&h);
    curandGenerator_t generator;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    auto N = CUBLAS_OP_N;
    warm_up();
    for (int m : {256, 2048}) {
        printf("%d rows\n", m);
        takes("Sgemm", [&] { cublasSgemm(h, N, N, m, m, m, &one, a, m, b, m, &zero, c, m); });
        takes("Dgemm", [&] { cublasDgemm(h, N, N, m, m, m, &wide_one, (double *)a, m, (double *)b, m, &wide_zero, (double *)c, m); });
        takes("Hgemm", [&] { cublasHgemm(h, N, N, m, m, m, &short_one, (__half *)a, m, (__half *)b, m, &short_zero, (__half *)c, m); });
        takes("Sgemv", [&] { cublasSgemv(h, N, 2 * m, 2 * m, &one, a, 2 * m, b, 1, &zero, c, 1); });
    }
    takes("a deep Sgemm", [&] { cublasSgemm(h, N, N, 128, 128, 65536, &one, a, 128, b, 65536, &zero, c, 128); });
    takes("a batch", [&] { cublasSgemmStridedBatched(h, N, N, 32, 32, 32, &one, a, 32, 1024, b, 32, 1024, &zero, c, 32, 1024, 1000); });
    takes("Saxpy", [&] { cublasSaxpy(h, n, &one, a, 1, b, 1); });
    takes("a sum", [&] { cub::DeviceReduce::Sum(c, bytes, a, b, n); });
    takes("a scan", [&] { cub::DeviceScan::InclusiveSum(c, bytes, a, b, n); });
    takes("a short sort", [&] { cub::DeviceRadixSort::SortKeys(c, bytes, a, b, 1024); });
    takes("a sort", [&] { cub::DeviceRadixSort::SortKeys(c, bytes, a, b, n); });
    takes("a long sort", [&] { cub::DeviceRadixSort::SortKeys(c, bytes, a, b, 8 * n); });
    takes("random numbers", [&] { curandGenerateUniform(generator, a, n); });
}
