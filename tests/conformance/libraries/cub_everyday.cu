// CUB's collectives for warps and blocks, and its calls on whole arrays.
#include <cstdio>
#include <cub/cub.cuh>
#include <thrust/iterator/counting_iterator.h>

const int threads = 96, each = 3, tile = threads * each;

struct Running {
    int total;
    __device__ int operator()(int more) { return (total += more) - more; }
};
struct Larger { __host__ __device__ int operator()(int a, int b) const { return a > b ? a : b; } };
struct IsOdd { __device__ bool operator()(int a) const { return a & 1; } };
struct ByDigit { __device__ bool operator()(int a, int b) const { return (a & 7) < (b & 7); } };
struct Square { int *to; __device__ void operator()(int i) const { to[i] = i * i; } };

__global__ void collectives(const int *in, int *out) {
    using Load = cub::BlockLoad<int, threads, each, cub::BLOCK_LOAD_TRANSPOSE>;
    using Scan = cub::BlockScan<int, threads>;
    using Sort = cub::BlockRadixSort<int, threads, each, int>;
    using Exchange = cub::BlockExchange<int, threads, each>;
    __shared__ union {
        Load::TempStorage load;
        Scan::TempStorage scan;
        Sort::TempStorage sort;
        Exchange::TempStorage exchange;
    } room;
    __shared__ cub::WarpReduce<int, 8>::TempStorage eights[threads / 8];
    __shared__ cub::WarpScan<int>::TempStorage warps[threads / 32];
    int t = threadIdx.x, keys[each], sums[each], total, largest;
    Load(room.load).Load(in, keys, tile - 5, -7);
    Running running = {100};
    for (int round = 0; round < 2; round++) {
        __syncthreads();
        Scan(room.scan).ExclusiveSum(keys, sums, running);
    }
    cub::StoreDirectBlocked(t, out, sums);
    __syncthreads();
    Scan(room.scan).InclusiveScan(keys[0], largest, Larger(), total);
    out[tile + t] = largest + total;
    int eight = cub::WarpReduce<int, 8>(eights[t / 8]).Sum(keys[1]);
    cub::WarpScan<int>(warps[t / 32]).ExclusiveSum(keys[2], out[tile + threads + t]);
    int some = cub::BlockReduce<int, threads>().Sum(keys[0], 41);
    out[tile + 2 * threads + t] = (t % 8 == 0 ? eight : 0) + (t == 0 ? some : 0);
    __syncthreads();
    Sort(room.sort).SortDescending(keys, sums);
    __syncthreads();
    Exchange(room.exchange).BlockedToStriped(sums, sums);
    cub::StoreDirectStriped<threads>(t, out + 2 * tile, sums);
}

int *managed(int count) {
    int *memory;
    cudaMallocManaged(&memory, 4 * count);
    return memory;
}

void show(const char *what, const int *values, int count) {
    unsigned digest = 0;
    for (int i = 0; i < count; i++) digest = digest * 31 + values[i];
    printf("%s: %d, %u\n", what, count, digest);
}

#define RUN(call, ...)                                              \
    {                                                               \
        size_t bytes = 0;                                           \
        void *scratch = nullptr;                                    \
        cub::call(scratch, bytes, __VA_ARGS__);                     \
        cudaMalloc(&scratch, bytes);                                \
        if (cub::call(scratch, bytes, __VA_ARGS__)) puts("failed"); \
        cudaDeviceSynchronize(), cudaFree(scratch);                 \
    }

int main() {
    const int n = 5000;
    int *in = managed(n), *out = managed(n), *more = managed(n), *index = managed(n), *count = managed(2);
    for (int i = 0; i < n; i++) in[i] = i / 3 * 7919 % 211 - 100, index[i] = i;
    collectives<<<1, threads>>>(in, out);
    cudaDeviceSynchronize();
    for (int part = 0; part < 3; part++) show("in a block", out + part * tile, tile);

    RUN(DeviceReduce::Min, in, out, n) RUN(DeviceReduce::Sum, in, out + 1, 0) RUN(DeviceReduce::Reduce, in, out + 2, n, Larger(), 0)
    RUN(DeviceReduce::ArgMax, in, out + 3, out + 4, n) printf("%d %d %d %d %d\n", out[0], out[1], out[2], out[3], out[4]);
    RUN(DeviceScan::ExclusiveSum, in, out, n) show("scan", out, n);
    RUN(DeviceSelect::If, in, out, count, n, IsOdd()) show("odd", out, *count);
    RUN(DeviceSelect::Unique, in, out, count, n) show("unique", out, *count);
    RUN(DevicePartition::If, in, out, count, n, IsOdd()) show("parted", out, n);
    RUN(DeviceRunLengthEncode::Encode, in, out, more, count, n) show("lengths", more, *count);
    RUN(DeviceHistogram::HistogramEven, in, out, 8, -50, 90, n) show("histogram", out, 7);
    RUN(DeviceRadixSort::SortPairs, in, out, index, more, n, 1, 5) show("by bits", more, n);
    cub::DoubleBuffer<int> keys(out, more);
    RUN(DeviceRadixSort::SortKeysDescending, keys, n) show("descending", keys.Current(), n);
    cub::DeviceFor::Bulk(60, Square{more});
    RUN(DeviceSegmentedReduce::Sum, in, out, 59, more, more + 1) show("segments", out, 59);
    RUN(DeviceMergeSort::StableSortPairs, in, index, n, ByDigit()) show("merged", index, n);
    cub::DeviceTransform::Transform(cuda::std::make_tuple(in, thrust::make_counting_iterator(-2000)), out, n, Larger());
    cudaDeviceSynchronize(), show("transformed", out, n);
}
