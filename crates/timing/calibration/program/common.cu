// Measures this machine's GPU for Streamlanes. It takes a few seconds, and needs a GPU that nothing else uses.
//
//     nvcc -O2 -arch=native calibrate.cu -o calibrate && ./calibrate
//
// Before CUDA 11.6, leave out -arch=native. In Colab, choose a GPU runtime, upload this file, and run that line
// with ! before it. Paste all that it prints into the app, or save it and give the file to --device.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>
#include <cuda_runtime.h>

#define CHECK(call) check(call, #call)

const size_t KB = 1024, MB = 1024 * KB;

void check(cudaError_t status, const char *call) {
    if (status == cudaSuccess) return;
    printf("failed %s: %s\n", call, cudaGetErrorString(status));
    exit(1);
}

int attribute(cudaDeviceAttr which) {
    int value = 0;
    CHECK(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

// One line of the result. Times are in nanoseconds, and speeds in GB/s.
void report(const char *name, double value, int places = 0) {
    printf("%s %.*f\n", name, places, value);
}

__global__ void spin(long long cycles) {
    long long start = clock64();
    while (clock64() - start < cycles) {}
}

void keep_busy(int milliseconds, cudaStream_t stream) {
    static const long long khz = attribute(cudaDevAttrClockRate);
    spin<<<1, 1, 0, stream>>>(milliseconds * khz);
    CHECK(cudaGetLastError());
}

// The middle one of nine results, after one that warms up.
template <typename Trial> double median(Trial trial) {
    trial();
    std::vector<double> results;
    for (int i = 0; i < 9; i++) results.push_back(trial());
    std::sort(results.begin(), results.end());
    return results[results.size() / 2];
}

// The host's time for some calls, which begin on an idle GPU.
template <typename Calls> double host_ns(Calls calls) {
    return median([&] {
        CHECK(cudaDeviceSynchronize());
        auto start = std::chrono::steady_clock::now();
        calls();
        return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
    });
}

// The GPU's time for the work of some calls in a stream. It queues behind a kernel, so the host's speed does not count.
template <typename Calls> double gpu_ns(cudaStream_t stream, Calls calls) {
    cudaEvent_t start, end;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&end));
    double time = median([&] {
        keep_busy(5, stream);
        CHECK(cudaEventRecord(start, stream));
        calls();
        CHECK(cudaEventRecord(end, stream));
        CHECK(cudaDeviceSynchronize());
        float milliseconds = 0;
        CHECK(cudaEventElapsedTime(&milliseconds, start, end));
        return milliseconds * 1e6;
    });
    CHECK(cudaEventDestroy(start));
    CHECK(cudaEventDestroy(end));
    return time;
}
