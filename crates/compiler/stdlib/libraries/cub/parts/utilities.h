// Operators, small types and error checks.
#pragma once

#define CUB_PTX_WARP_THREADS 32
#define CUB_MAX(a, b) ((b) > (a) ? (b) : (a))
#define CUB_MIN(a, b) ((b) < (a) ? (b) : (a))
#define CubDebug(status) cub::Debug((cudaError_t)(status), __FILE__, __LINE__)
#define CubDebugExit(status) if (CubDebug(status)) exit(1)

namespace cub {

using Sum = std::plus<>;
using Difference = std::minus<>;
using Equality = std::equal_to<>;
using Inequality = std::not_equal_to<>;
using Min = cuda::minimum<>;
using Max = cuda::maximum<>;

struct NullType {};
template <class T> struct Uninitialized : __sl_parallel::raw_storage<T, 1> {
    T &Alias() { return (*this)[0]; }
};

template <class Key, class Value> struct KeyValuePair {
    Key key;
    Value value;
    KeyValuePair() = default;
    KeyValuePair(const Key &key, const Value &value) : key(key), value(value) {}
    bool operator!=(const KeyValuePair &other) const { return key != other.key || value != other.value; }
};

struct ArgMin {
    template <class Pair> Pair operator()(const Pair &a, const Pair &b) const {
        return b.value < a.value || (b.value == a.value && b.key < a.key) ? b : a;
    }
};
struct ArgMax {
    template <class Pair> Pair operator()(const Pair &a, const Pair &b) const {
        return b.value > a.value || (b.value == a.value && b.key < a.key) ? b : a;
    }
};

template <class T> struct DoubleBuffer {
    T *d_buffers[2];
    int selector = 0;
    DoubleBuffer(T *current = nullptr, T *alternate = nullptr) : d_buffers{current, alternate} {}
    T *Current() { return d_buffers[selector]; }
    T *Alternate() { return d_buffers[selector ^ 1]; }
};

template <class T, class = ptrdiff_t> using CountingInputIterator = thrust::counting_iterator<T>;
template <class T, class = ptrdiff_t> using ConstantInputIterator = thrust::constant_iterator<T>;
template <class = ptrdiff_t> using DiscardOutputIterator = thrust::discard_iterator<>;
template <class T, class F, class It, class = ptrdiff_t>
using TransformInputIterator = thrust::transform_iterator<F, It, T, T>;

template <class A, class B> constexpr A DivideAndRoundUp(A count, B size) { return cuda::ceil_div(count, size); }
inline __device__ unsigned LaneId() { return __sl_lane(); }

inline cudaError_t Debug(cudaError_t status, const char *file, int line) {
#ifdef CUB_STDERR
    if (status) fprintf(stderr, "CUDA error %d [%s, %d]: %s\n", status, file, line, cudaGetErrorString(status));
#endif
    return status;
}

// Keeps freed blocks for their stream's later requests, so that neither call waits for the device.
class CachingDeviceAllocator {
    struct Block {
        void *memory;
        size_t bytes;
        int device;
        cudaStream_t stream;
        bool is_free;
    };
    std::vector<Block> blocks;

public:
    CachingDeviceAllocator(bool = false, bool = false) {}
    CachingDeviceAllocator(unsigned, unsigned, unsigned = 0, size_t = 0, bool = false, bool = false) {}

    cudaError_t DeviceAllocate(void **memory, size_t wanted, cudaStream_t stream = 0) {
        constexpr size_t smallest = 512, growth = 8, largest = 2 << 20;
        Block fresh = {nullptr, smallest, 0, stream, false};
        while (fresh.bytes < wanted) fresh.bytes = wanted > largest ? wanted : fresh.bytes * growth;
        cudaGetDevice(&fresh.device);
        for (Block &block : blocks) {
            if (!block.is_free || block.bytes != fresh.bytes || block.device != fresh.device || block.stream != stream)
                continue;
            block.is_free = false;
            *memory = block.memory;
            return cudaSuccess;
        }
        cudaError_t status = cudaMalloc(&fresh.memory, fresh.bytes);
        *memory = fresh.memory;
        if (status == cudaSuccess && wanted <= largest) blocks.push_back(fresh);
        return status;
    }

    cudaError_t DeviceFree(void *memory) {
        for (Block &block : blocks)
            if (block.memory == memory) return block.is_free = true, cudaSuccess;
        return cudaFree(memory);
    }

    cudaError_t FreeAllCached() {
        auto is_released = [](Block &block) { return block.is_free && cudaFree(block.memory) == cudaSuccess; };
        blocks.erase(std::remove_if(blocks.begin(), blocks.end(), is_released), blocks.end());
        return cudaPeekAtLastError();
    }
};

}
