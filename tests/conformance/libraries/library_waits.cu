// Which further library calls hold the host, and which streams they wait for.
#include "../probe.h"
#include <cub/cub.cuh>
#include <cublas_v2.h>
#include <curand.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

cudaStream_t own, other;

template <typename Call> void holds(const char *what, Call call) {
    call();
    printf("%s waits for:", what);
    for (cudaStream_t slow : {own, other}) {
        cudaDeviceSynchronize();
        busy(60, slow);
        double start = now_ms();
        call();
        if (now_ms() - start > 30) printf(slow == own ? " its stream" : " another");
    }
    puts("");
    cudaDeviceSynchronize();
}

struct Arena {
    using value_type = char;
    char *memory = on_device(MB);
    char *allocate(std::ptrdiff_t) { return memory; }
    void deallocate(char *, size_t) {}
};

int main() {
    const int n = 5000;
    own = new_stream(), other = new_stream();
    thrust::device_vector<float> v(n, 1), w(n);
    thrust::host_vector<float> host(n);
    float *x = v.data().get(), *y = w.data().get(), *near = (float *)pinned(4 * n), one = 1;
    auto waiting = thrust::cuda::par.on(own);
    auto going = thrust::cuda::par_nosync.on(own);
    Arena arena;
    holds("scan with par.on", [&] { thrust::inclusive_scan(waiting, v.begin(), v.end(), w.begin()); });
    holds("scan with par_nosync.on", [&] { thrust::inclusive_scan(going, v.begin(), v.end(), w.begin()); });
    holds("sort with par_nosync.on", [&] { thrust::sort(going, v.begin(), v.end()); });
    holds("count with par_nosync.on", [&] { thrust::count(going, v.begin(), v.end(), 1); });
    holds("copy with par_nosync.on", [&] { thrust::copy(going, v.begin(), v.end(), w.begin()); });
    holds("reduce with an allocator", [&] { thrust::reduce(thrust::cuda::par(arena).on(own), v.begin(), v.end()); });
    holds("assigning to a host vector", [&] { host = v; });
    size_t bytes = MB;
    holds("CUB's sort", [&] { cub::DeviceRadixSort::SortKeys(arena.memory, bytes, x, y, n, 0, 32, own); });

    cublasHandle_t handle;
    cublasCreate(&handle), cublasSetStream(handle, own);
    holds("cublasSaxpy", [&] { cublasSaxpy(handle, n, &one, x, 1, y, 1); });
    holds("cublasSnrm2 to the host", [&] { cublasSnrm2(handle, n, x, 1, near); });
    holds("cublasSetVector", [&] { cublasSetVector(n, 4, near, 1, x, 1); });
    holds("cublasSetVectorAsync", [&] { cublasSetVectorAsync(n, 4, near, 1, x, 1, own); });
    cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
    holds("cublasSnrm2 to the device", [&] { cublasSnrm2(handle, n, x, 1, y); });
    holds("creating and destroying a handle", [&] { cublasHandle_t brief; cublasCreate(&brief), cublasDestroy(brief); });

    curandGenerator_t generator;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT), curandSetStream(generator, own);
    holds("curandGenerateUniform", [&] { curandGenerateUniform(generator, x, n); });
    int seed = 0;
    holds("the same with the same seed", [&] { curandSetPseudoRandomGeneratorSeed(generator, seed), curandGenerateUniform(generator, x, n); });
    holds("the same with a new seed", [&] { curandSetPseudoRandomGeneratorSeed(generator, ++seed), curandGenerateUniform(generator, x, n); });
}
