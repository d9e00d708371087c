// Reductions, scans and histograms over a block. The choice of an algorithm changes nothing.
#pragma once

// A block's collective is given its shared memory, or else has some of its own.
#define __SL_COLLECTIVE(Self)                                   \
    TempStorage &storage;                                       \
    __device__ static TempStorage &own_storage() {              \
        __shared__ TempStorage own;                             \
        return own;                                             \
    }                                                           \
    __device__ Self() : storage(own_storage()) {}               \
    __device__ Self(TempStorage &storage) : storage(storage) {}

namespace cub {

enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
enum BlockHistogramAlgorithm { BLOCK_HISTO_SORT, BLOCK_HISTO_ATOMIC };

namespace detail {

template <int Threads> __device__ Lanes own_warp() {
    if constexpr (Threads % 32 == 0) return {0, 32};
    else return {0, min(Threads - (int)(__sl_thread_rank() & -32), 32)};
}

template <class T, int Count, class Join> __device__ T total_of(T (&items)[Count], Join &join) {
    T total = items[0];
    for (int i = 1; i < Count; i++) total = join(total, items[i]);
    return total;
}

// One item as an array of one.
template <class T> __device__ auto &items_of(T &given) {
    if constexpr (std::is_array<T>::value) return given;
    else return *(T(*)[1]) std::addressof(given);
}

}

template <class T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1, int = 0>
struct BlockReduce {
    static constexpr int threads = X * Y * Z, warps = (threads + 31) / 32;
    struct TempStorage : __sl_parallel::raw_storage<T, warps> {};
    __SL_COLLECTIVE(BlockReduce)

    // Only thread 0 gets the total.
    template <class Join> __device__ T Reduce(T value, Join join, int valid = threads) {
        int warp = __sl_thread_rank() / 32;
        detail::Lanes lanes = detail::own_warp<threads>();
        T total = lanes.reduce(value, join, min(valid - 32 * warp, lanes.count));
        if (lanes.rank() == 0) storage[warp] = total;
        __syncthreads();
        if (__sl_thread_rank() == 0)
            for (int other = 1; other < warps && 32 * other < valid; other++) total = join(total, storage[other]);
        return total;
    }
    template <int Count, class Join> __device__ T Reduce(T (&items)[Count], Join join) {
        return Reduce(detail::total_of(items, join), join);
    }
    __device__ T Sum(T value, int valid = threads) { return Reduce(value, cub::Sum(), valid); }
    template <int Count> __device__ T Sum(T (&items)[Count]) { return Reduce(items, cub::Sum()); }
};

// Each call takes one item or an array of them. It may end with a place for the block's total, or with a function
// that turns that total into what comes before the block.
template <class T, int X, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1, int = 0> struct BlockScan {
    static constexpr int threads = X * Y * Z, warps = (threads + 31) / 32;
    struct TempStorage : __sl_parallel::raw_storage<T, warps + 1> {};
    __SL_COLLECTIVE(BlockScan)

    template <bool Including, class In, class Out, class Join, class Extra>
    __device__ void scan(In &given, Out &wanted, const T *start, Join join, Extra &extra) {
        auto &out = detail::items_of(wanted);
        constexpr int count = sizeof(out) / sizeof(T);
        T items[count];
        for (int i = 0; i < count; i++) items[i] = detail::items_of(given)[i];

        int warp = __sl_thread_rank() / 32;
        detail::Lanes lanes = detail::own_warp<threads>();
        T in_warp = lanes.scan(detail::total_of(items, join), join), before = lanes.from_previous(in_warp);
        if (lanes.rank() == lanes.count - 1) storage[warp] = in_warp;
        __syncthreads();
        T total = storage[0];
        for (int other = 1; other < warps; other++) {
            if (other == warp) before = lanes.rank() == 0 ? total : (T)join(total, before);
            total = join(total, storage[other]);
        }

        if constexpr (__is_same(Extra, T)) {
            extra = total;
        } else if constexpr (!__is_same(Extra, const NullType)) {
            if (warp == 0) {
                T earlier = extra(total);
                if (lanes.rank() == 0) storage[warps] = earlier;
            }
            __syncthreads();
            start = &storage[warps];
        }
        bool is_first = __sl_thread_rank() == 0;
        if (start) before = is_first ? *start : (T)join(*start, before);
        for (int i = 0; i < count; i++) {
            T so_far = i == 0 && is_first && !start ? items[0] : (T)join(before, items[i]);
            out[i] = Including ? so_far : before;
            before = so_far;
        }
    }

    template <class In, class Out, class Join, class Extra = const NullType>
    __device__ void InclusiveScan(In &&in, Out &out, Join join, Extra &extra = NullType()) {
        scan<true>(in, out, nullptr, join, extra);
    }
    template <class In, class Out, class Extra = const NullType>
    __device__ void InclusiveSum(In &&in, Out &out, Extra &extra = NullType()) {
        scan<true>(in, out, nullptr, Sum(), extra);
    }
    template <class In, class Out, class Extra = const NullType>
    __device__ void ExclusiveSum(In &&in, Out &out, Extra &extra = NullType()) {
        T zero = T();
        scan<false>(in, out, &zero, Sum(), extra);
    }
    template <class In, class Out, class Join, class Extra = const NullType>
    __device__ void ExclusiveScan(In &&in, Out &out, T start, Join join, Extra &extra = NullType()) {
        scan<false>(in, out, &start, join, extra);
    }
    template <class In, class Out, class Join, class Extra, std::enable_if_t<!__is_convertible(Join, T), int> = 0>
    __device__ void ExclusiveScan(In &&in, Out &out, Join join, Extra &extra) {
        scan<false>(in, out, nullptr, join, extra);
    }
};

template <class T, int X, int Count, int Bins, BlockHistogramAlgorithm = BLOCK_HISTO_SORT, int Y = 1, int Z = 1, int = 0>
struct BlockHistogram {
    struct TempStorage {};
    __SL_COLLECTIVE(BlockHistogram)

    template <class Counter> __device__ void InitHistogram(Counter *bins) {
        for (int bin = __sl_thread_rank(); bin < Bins; bin += X * Y * Z) bins[bin] = 0;
    }
    template <class Counter> __device__ void Composite(T (&items)[Count], Counter *bins) {
        for (T item : items) atomicAdd(bins + item, 1);
    }
    template <class Counter> __device__ void Histogram(T (&items)[Count], Counter *bins) {
        InitHistogram(bins);
        __syncthreads();
        Composite(items, bins);
    }
};

}
