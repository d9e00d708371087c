// The kernels behind Thrust, CUB and cuBLAS. Elements come from `load(i)`, and results go to a function too.
#pragma once
#include <parallel/call.h>
#include <utility>

namespace __sl_parallel {

constexpr int threads = 256, per_thread = 16, tile = threads * per_thread, most_partial_sums = 1024;

constexpr long parts(long count, long size) { return (count + size - 1) / size; }

// Room for values, without running their constructors.
template <class T, int Count> struct raw_storage {
    alignas(T) char bytes[Count * sizeof(T)];
    T &operator[](int index) { return ((T *)bytes)[index]; }
};

template <class Visit> __global__ void visit_each(long count, Visit visit) {
    long i = (long)blockIdx.x * threads + threadIdx.x;
    if (i < count) visit(i);
}

template <class Visit> void each(cudaStream_t stream, long count, Visit visit) {
    if (count > 0) visit_each<<<parts(count, threads), threads, 0, stream>>>(count, visit);
}

// What the block's first `active` threads hold in `totals`, joined in totals[0].
template <class T, class Join> __device__ void join_in_block(raw_storage<T, threads> &totals, int active, Join &join) {
    for (int half = threads / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half && threadIdx.x + half < active)
            totals[threadIdx.x] = join(totals[threadIdx.x], totals[threadIdx.x + half]);
    }
}

// Joins the elements `start`, `start + step` and so on of each thread, and gives thread 0 the block's total.
template <class T, class Load, class Join, class Finish>
__device__ void reduce_in_block(long start, long end, long step, Load &load, Join &join, Finish finish) {
    __shared__ raw_storage<T, threads> totals;
    long i = start + threadIdx.x;
    if (i < end) {
        T total = load(i);
        for (i += step; i < end; i += step) total = join(total, (T)load(i));
        totals[threadIdx.x] = total;
    }
    __sl_parallel::join_in_block(totals, min(end - start, (long)threads), join);
    if (threadIdx.x == 0) finish(totals[0]);
}

template <class T, class Load, class Join> __global__ void reduce_parts(long count, Load load, Join join, T *partial) {
    auto keep = [=](T &total) { partial[blockIdx.x] = total; };
    reduce_in_block<T>((long)blockIdx.x * threads, count, (long)gridDim.x * threads, load, join, keep);
}

template <class T, class Load, class Join, class Finish>
__global__ void reduce_all(long count, Load load, Join join, Finish finish) {
    reduce_in_block<T>(0, count, threads, load, join, finish);
}

template <class T> size_t reduce_bytes(long count) {
    return sizeof(T) * min(parts(count, tile) + 1, (long)most_partial_sums);
}

// Calls `finish(total)` on the device. There must be an element.
template <class T, class Load, class Join, class Finish>
void reduce(cudaStream_t stream, T *scratch, long count, Load load, Join join, Finish finish) {
    if (count <= tile) return reduce_all<T><<<1, threads, 0, stream>>>(count, load, join, finish);
    long blocks = min(parts(count, tile), (long)most_partial_sums);
    reduce_parts<T><<<blocks, threads, 0, stream>>>(count, load, join, scratch);
    reduce_all<T><<<1, threads, 0, stream>>>(blocks, [=](long i) { return scratch[i]; }, join, finish);
}

// Each thread joins `length` neighbours. Then totals[t] holds all of the block's up to those of thread t.
// Gives the number of threads that have any.
template <class T, class Load, class Join>
__device__ int scan_in_block(raw_storage<T, threads> &totals, long count, long length, Load &load, Join &join) {
    long base = blockIdx.x * length * threads, start = base + threadIdx.x * length, end = min(start + length, count);
    int t = threadIdx.x, active = min(parts(count - base, length), (long)threads);
    raw_storage<T, 1> total;
    if (t < active) {
        total[0] = load(start);
        for (long i = start + 1; i < end; i++) total[0] = join(total[0], (T)load(i));
        totals[t] = total[0];
    }
    for (int reach = 1; reach < active; reach *= 2) {
        __syncthreads();
        if (t >= reach && t < active) total[0] = join(totals[t - reach], total[0]);
        __syncthreads();
        if (t < active) totals[t] = total[0];
    }
    __syncthreads();
    return active;
}

template <class T, class Load, class Join> __global__ void total_tiles(long count, Load load, Join join, T *partial) {
    __shared__ raw_storage<T, threads> totals;
    int active = __sl_parallel::scan_in_block(totals, count, per_thread, load, join);
    if (threadIdx.x == 0) partial[blockIdx.x] = totals[active - 1];
}

// `carried[b]` joins everything up to the end of block b.
template <class T, class Load, class Join, class Store>
__global__ void scan_tiles(long count, long length, const T *carried, Load load, Join join, Store store) {
    __shared__ raw_storage<T, threads> totals;
    int t = threadIdx.x;
    if (t >= __sl_parallel::scan_in_block(totals, count, length, load, join)) return;
    long start = ((long)blockIdx.x * threads + t) * length, end = min(start + length, count);
    T before = t > 0 ? totals[t - 1] : blockIdx.x > 0 ? carried[blockIdx.x - 1] : totals[0];
    if (t > 0 && blockIdx.x > 0) before = join((T)carried[blockIdx.x - 1], before);
    for (long i = start; i < end; i++) {
        T total = load(i);
        if (i > 0) total = join(before, total);
        store(i, before, total);
        before = total;
    }
}

template <class T> size_t scan_bytes(long count) { return sizeof(T) * (parts(count, tile) + 1); }

// Calls `store(i, before, total)` with the elements joined up to i, without it and with it.
// For the first element, `before` means nothing.
template <class T, class Load, class Join, class Store>
void scan(cudaStream_t stream, T *scratch, long count, Load load, Join join, Store store) {
    long tiles = parts(count, tile);
    if (tiles > 1) {
        total_tiles<T><<<tiles, threads, 0, stream>>>(count, load, join, scratch);
        auto partial = [=](long i) { return scratch[i]; };
        auto keep = [=](long i, T &, T &total) { scratch[i] = total; };
        scan_tiles<T><<<1, threads, 0, stream>>>(tiles, parts(tiles, threads), scratch, partial, join, keep);
    }
    long length = min(parts(count, threads), (long)per_thread);
    if (tiles > 0) scan_tiles<T><<<tiles, threads, 0, stream>>>(count, length, scratch, load, join, store);
}

// An element of a scan that starts anew at each head.
template <class T> struct segment {
    long heads;
    T value;
};

template <class T, class Join> auto within_segments(Join join) {
    return [=](segment<T> a, segment<T> b) mutable {
        return segment<T>{a.heads + b.heads, b.heads ? b.value : (T)join(a.value, b.value)};
    };
}

// The first of the places from `low` to `high` at which `is_before` fails.
template <class Test> long boundary(long low, long high, Test is_before) {
    while (low < high) {
        long middle = low + (high - low) / 2;
        if (is_before(middle)) low = middle + 1;
        else high = middle;
    }
    return low;
}

}
