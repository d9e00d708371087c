// What kernels meet: the caches, memory, atomics and the starting of blocks.
namespace kernels {

const int THREADS = 256, STEPS = 1000, LINE = 128;

__device__ size_t thread() { return blockIdx.x * (size_t)blockDim.x + threadIdx.x; }
__device__ size_t threads() { return gridDim.x * (size_t)blockDim.x; }

// Each line points to one 33 lines further on.
__global__ void link(char *lines, size_t count) {
    for (size_t i = thread(); i < count; i += threads()) *(char **)(lines + i * LINE) = lines + (i + 33) % count * LINE;
}

template <bool PAST_L1> __global__ void chase(char *start, int rounds, long long *result) {
    for (int round = 0; round < rounds; round++) {
        unsigned long long at = (unsigned long long)start;
        long long begun = clock64();
#pragma unroll 20
        for (int step = 0; step < STEPS; step++)
            at = PAST_L1 ? __ldcg((unsigned long long *)at) : __ldca((unsigned long long *)at);
        result[1] = at;
        result[0] = clock64() - begun;
    }
}

// A warp's addresses are `stride` elements apart. `count` is a power of two.
template <typename T> __global__ void read(const T *data, unsigned count, unsigned stride, int trips, float *result) {
    float sum = 0;
#pragma unroll 8
    for (int k = 0; k < trips; k++) sum += __ldcg(&data[(unsigned)(thread() + k * threads()) * stride & (count - 1)]).x;
    if (sum == 1) *result = sum;
}

__global__ void write(float *data, unsigned count, int trips) {
    for (int k = 0; k < trips; k++) data[(unsigned)(thread() + k * threads()) & (count - 1)] = k;
}

__global__ void count(int *total) {
    if (threadIdx.x % 32 == 0) atomicAdd(total, 1);
}

__global__ void nothing() {}

size_t power_of_two_up_to(size_t most) {
    size_t power = 1;
    while (2 * power <= most) power *= 2;
    return power;
}

// For one more of something, from the times for `few` and for three times as many.
template <typename Launch> double ns_each(int few, Launch launch) {
    return (gpu_ns(0, [&] { launch(3 * few); }) - gpu_ns(0, [&] { launch(few); })) / (2 * few);
}

void measure() {
    const int sms = attribute(cudaDevAttrMultiProcessorCount), blocks = sms * attribute(cudaDevAttrMaxThreadsPerMultiProcessor) / THREADS;
    const double ghz = attribute(cudaDevAttrClockRate) / 1e6, each_sm = (double)blocks * THREADS / sms;
    const size_t l2 = attribute(cudaDevAttrL2CacheSize), cached = power_of_two_up_to(l2 / 3);
    const size_t uncached = power_of_two_up_to(std::max(8 * l2, 256 * MB));
    char *data;
    long long *result;
    CHECK(cudaMalloc(&data, uncached));
    CHECK(cudaMalloc(&result, 2 * sizeof *result));

    // The last of two rounds finds its lines in a cache. One round alone starts where the linking began, long ago.
    auto latency = [&](size_t bytes, int rounds, bool past_l1) {
        return median([&] {
            link<<<blocks, THREADS>>>(data, bytes / LINE);
            if (past_l1) chase<true><<<1, 1>>>(data, rounds, result);
            else chase<false><<<1, 1>>>(data, rounds, result);
            long long cycles = 0;
            CHECK(cudaMemcpy(&cycles, result, sizeof cycles, cudaMemcpyDeviceToHost));
            return (double)cycles / STEPS;
        });
    };
    report("kernels.l1_latency", latency(8 * KB, 2, false));
    report("kernels.l2_latency", latency(cached, 2, true));
    report("memory_latency", latency(uncached, 1, true));

    CHECK(cudaMemset(data, 0, uncached));
    auto lines_from = [&](size_t bytes) {
        return ns_each(64, [&](int trips) { read<<<blocks, THREADS>>>((float4 *)data, bytes / 16, 1, trips, (float *)result); });
    };
    double peak = 2e-6 * attribute(cudaDevAttrMemoryClockRate) * attribute(cudaDevAttrGlobalMemoryBusWidth) / 8;
    if (peak > 0) report("kernels.memory_efficiency", 16 * each_sm * sms / lines_from(uncached) / peak, 2);
    report("kernels.l2_read_bytes", 16 * each_sm / (lines_from(cached) * ghz), 1);
    double writing = ns_each(128, [&](int trips) { write<<<blocks, THREADS>>>((float *)data, cached / 4, trips); });
    report("kernels.l2_write_bytes", 4 * each_sm / (writing * ghz), 1);
    double scattered = ns_each(16, [&](int trips) { read<<<blocks, THREADS>>>((float2 *)data, cached / 8, 17, trips, (float *)result); });
    report("kernels.request_cycles", scattered * ghz / each_sm, 2);
    report("kernels.atomic_cycles", ghz * ns_each(8192, [&](int grid) { count<<<grid, THREADS>>>((int *)data); }) / (THREADS / 32), 2);
    report("kernels.block_cycles", ghz * ns_each(20000, [&](int grid) { nothing<<<grid, 32>>>(); }), 2);
    CHECK(cudaFree(data));
    CHECK(cudaFree(result));
}

}  // namespace kernels
