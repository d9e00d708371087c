// Groups of a block, of a grid, of several warps, and of lanes within one warp.
#pragma once
#include <prelude.h>
#include <utility>

void __sl_sync_grid();

namespace cooperative_groups {

// A whole block if it has no lanes, and otherwise those lanes of the caller's warp.
class thread_group {
public:
    unsigned lanes;

    __device__ explicit thread_group(unsigned lanes) : lanes(lanes) {}
    __device__ unsigned long long size() const { return lanes ? __popc(lanes) : __sl_block_size(); }
    __device__ unsigned long long num_threads() const { return size(); }
    __device__ unsigned long long thread_rank() const {
        return lanes ? __popc(lanes & ((1u << __sl_lane()) - 1)) : __sl_thread_rank();
    }
    __device__ void sync() const { lanes ? __syncwarp(lanes) : __syncthreads(); }
};

class thread_block : public thread_group {
public:
    __device__ thread_block() : thread_group(0) {}
    __device__ static void sync() { __syncthreads(); }
    __device__ static unsigned size() { return __sl_block_size(); }
    __device__ static unsigned num_threads() { return size(); }
    __device__ static unsigned thread_rank() { return __sl_thread_rank(); }
    __device__ static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
    __device__ static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
    __device__ static dim3 group_dim() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
    __device__ static dim3 dim_threads() { return group_dim(); }
};

class grid_group {
public:
    __device__ static void sync() { __sl_sync_grid(); }
    __device__ static bool is_valid() { return true; }
    __device__ static unsigned long long num_blocks() { return (unsigned long long)gridDim.x * gridDim.y * gridDim.z; }
    __device__ static unsigned long long block_rank() {
        return blockIdx.x + gridDim.x * (blockIdx.y + (unsigned long long)gridDim.y * blockIdx.z);
    }
    __device__ static unsigned long long size() { return num_blocks() * __sl_block_size(); }
    __device__ static unsigned long long num_threads() { return size(); }
    __device__ static unsigned long long thread_rank() { return block_rank() * __sl_block_size() + __sl_thread_rank(); }
    __device__ static dim3 block_index() { return thread_block::group_index(); }
    __device__ static dim3 group_dim() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
    __device__ static dim3 dim_blocks() { return group_dim(); }
};

// `Size` is that of a tile, whose lanes lie side by side, or 0 for any set of lanes.
template <unsigned Size> class __warp_group : public thread_group {
    unsigned group_rank, group_count;

    __device__ int lane_of(unsigned rank) const {
        if constexpr (Size > 0) return (__sl_lane() & -Size) + rank;
        unsigned left = lanes;
        while (rank--) left &= left - 1;
        return __ffs(left) - 1;
    }

    // Turns a mask of lanes into one of ranks.
    __device__ unsigned by_rank(unsigned mask) const {
        if constexpr (Size > 0) return (mask & lanes) >> (__sl_lane() & -Size);
        unsigned ranks = 0;
        for (unsigned left = lanes, bit = 1; left; left &= left - 1, bit <<= 1)
            if (mask & left & -left) ranks |= bit;
        return ranks;
    }

public:
    __device__ __warp_group(unsigned lanes, unsigned group_rank, unsigned group_count)
        : thread_group(lanes), group_rank(group_rank), group_count(group_count) {}

    __device__ unsigned size() const { return Size ? Size : __popc(lanes); }
    __device__ unsigned num_threads() const { return size(); }
    __device__ unsigned thread_rank() const {
        return Size ? __sl_lane() & (Size - 1) : (unsigned)thread_group::thread_rank();
    }
    __device__ unsigned meta_group_rank() const { return group_rank; }
    __device__ unsigned meta_group_size() const { return group_count; }
    __device__ void sync() const { __syncwarp(lanes); }
    __device__ int any(int predicate) const { return __any_sync(lanes, predicate); }
    __device__ int all(int predicate) const { return __all_sync(lanes, predicate); }
    __device__ unsigned ballot(int predicate) const { return by_rank(__ballot_sync(lanes, predicate)); }
    template <class T> __device__ unsigned match_any(T value) const { return by_rank(__match_any_sync(lanes, value)); }
    template <class T> __device__ unsigned match_all(T value, int &all_same) const {
        return by_rank(__match_all_sync(lanes, value, &all_same));
    }

    template <class T> __device__ T shfl(T value, unsigned rank) const {
        int lane = lane_of(rank % size());
        if constexpr (std::is_arithmetic<T>::value) {
            return (T)__sl_shuffle(lanes, value, lane);
        } else {
            int words[(sizeof(T) + 3) / 4];
            memcpy(words, &value, sizeof value);
            for (int &word : words) word = __sl_shuffle(lanes, word, lane);
            return memcpy(&value, words, sizeof value), value;
        }
    }

    template <class T> __device__ T shfl_down(T value, unsigned delta) const {
        return from_rank_or_own(value, thread_rank() + delta);
    }
    template <class T> __device__ T shfl_up(T value, unsigned delta) const {
        return from_rank_or_own(value, thread_rank() - delta);
    }
    template <class T> __device__ T shfl_xor(T value, unsigned flip) const {
        return from_rank_or_own(value, thread_rank() ^ flip);
    }
    template <class T> __device__ T from_rank_or_own(T value, unsigned rank) const {
        return shfl(value, rank < size() ? rank : thread_rank());
    }
};

using coalesced_group = __warp_group<0>;

// A tile of several warps. They meet at a counter in shared memory, and pass values through it.
template <unsigned Size> class __wide_group {
    __device__ static volatile unsigned &arrivals() {
        __shared__ unsigned counts[1024 / Size];
        return counts[meta_group_rank()];
    }

public:
    static constexpr unsigned lanes = 0;

    __device__ static __wide_group begin() {
        __syncthreads();
        if (thread_rank() == 0) arrivals() = 0;
        __syncthreads();
        return {};
    }
    __device__ static unsigned size() { return Size; }
    __device__ static unsigned num_threads() { return Size; }
    __device__ static unsigned thread_rank() { return __sl_thread_rank() % Size; }
    __device__ static unsigned meta_group_rank() { return __sl_thread_rank() / Size; }
    __device__ static unsigned meta_group_size() { return __sl_block_size() / Size; }

    __device__ static void sync() {
        unsigned round = atomicAdd((unsigned *)&arrivals(), 1) / Size;
        while (arrivals() / Size == round) {}
    }

    template <class T> __device__ static T shfl(T value, unsigned rank) {
        __shared__ T passed[1024 / Size];
        if (thread_rank() == rank % Size) passed[meta_group_rank()] = value;
        sync();
        value = passed[meta_group_rank()];
        sync();
        return value;
    }
};

template <unsigned Size> using __tile_group = std::conditional_t<(Size > 32), __wide_group<Size>, __warp_group<Size>>;

template <unsigned Size, class Parent = void> class thread_block_tile : public __tile_group<Size> {
    static_assert(Size > 0 && Size <= 1024 && (Size & (Size - 1)) == 0, "a tile's size must be a power of two");

public:
    __device__ thread_block_tile(const __tile_group<Size> &group) : __tile_group<Size>(group) {}
};

template <unsigned MostThreads = 1024> struct block_tile_memory {};
template <unsigned MostThreads> __device__ thread_block this_thread_block(block_tile_memory<MostThreads> &) { return {}; }

inline __device__ thread_block this_thread_block() { return thread_block(); }
inline __device__ grid_group this_grid() { return grid_group(); }
inline __device__ coalesced_group coalesced_threads() { return coalesced_group(__activemask(), 0, 1); }
inline __device__ unsigned __tile_lanes(unsigned size) { return 0xffffffffu >> (32 - size) << (__sl_lane() & -size); }
inline __device__ thread_block_tile<1> this_thread() { return __warp_group<1>(__tile_lanes(1), 0, 1); }

template <unsigned Size, class Parent>
__device__ thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    if constexpr (Size > 32) return __wide_group<Size>::begin();
    else return __warp_group<Size>(__tile_lanes(Size), parent.thread_rank() / Size, (parent.size() + Size - 1) / Size);
}

template <class Parent> __device__ coalesced_group tiled_partition(const Parent &parent, unsigned size) {
    unsigned tile = parent.thread_rank() / size;
    return coalesced_group(parent.lanes ? __match_any_sync(parent.lanes, tile) : __tile_lanes(size), tile,
                           (parent.size() + size - 1) / size);
}

template <class Parent> __device__ coalesced_group binary_partition(const Parent &parent, bool side) {
    unsigned chosen = __ballot_sync(parent.lanes, side);
    return coalesced_group(side ? chosen : parent.lanes & ~chosen, side, 2);
}

template <class Parent, class Label> __device__ coalesced_group labeled_partition(const Parent &parent, Label label) {
    unsigned same = __match_any_sync(parent.lanes, label), first = same & -same;
    unsigned firsts = __ballot_sync(parent.lanes, first == 1u << __sl_lane());
    return coalesced_group(same, __popc(firsts & (first - 1)), __popc(firsts));
}

template <class Group> __device__ void sync(const Group &group) { group.sync(); }
template <class Group> __device__ void synchronize(const Group &group) { group.sync(); }
template <class Group> __device__ auto thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> __device__ auto group_size(const Group &group) { return group.size(); }

}
