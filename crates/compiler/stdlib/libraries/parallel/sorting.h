// Stable sorting on the device: numbers by the runtime, and anything else by merging.
#pragma once
#include <parallel/kernels.h>

namespace __sl_parallel {

constexpr int merged_per_thread = 8, sorted_tile = threads * merged_per_thread;

// Finds the places from `start` to `end` of two sorted runs' merger. `b_is_first(i, j)` compares element i of
// the one with element j of the other, and `take(place, is_from_b, index)` is told the outcome.
template <class Test, class Take>
void merge_part(long a_count, long b_count, long start, long end, Test b_is_first, Take take) {
    auto is_taken = [&](long i) { return !b_is_first(i, start - 1 - i); };
    long i = __sl_parallel::boundary(max(0L, start - b_count), min(start, a_count), is_taken), j = start - i;
    for (long place = start; place < end; place++) {
        bool is_from_b = i == a_count || (j < b_count && b_is_first(i, j));
        take(place, is_from_b, is_from_b ? j : i);
        i += !is_from_b;
        j += is_from_b;
    }
}

// One thread's share of merging neighbouring runs of `width` elements.
template <class T, class Less> void merge_runs(T *from, T *to, long count, long width, long start, Less &less) {
    if (start >= count) return;
    long base = start & -(2 * width), length = min(2 * width, count - base), a_count = min(width, length);
    T *a = from + base, *b = a + a_count;
    auto b_is_first = [&](long i, long j) { return less(b[j], a[i]); };
    auto take = [&](long place, bool is_from_b, long index) { to[base + place] = (is_from_b ? b : a)[index]; };
    long end = min(start - base + merged_per_thread, length);
    __sl_parallel::merge_part(a_count, length - a_count, start - base, end, b_is_first, take);
}

// Leaves each tile sorted in `to`.
template <class T, class Load, class Less> __global__ void sort_tiles(long count, T *to, T *spare, Load load, Less less) {
    long start = ((long)blockIdx.x * threads + threadIdx.x) * merged_per_thread;
    for (long i = start; i < min(start + merged_per_thread, count); i++) {
        T value = load(i);
        long place = i;
        for (; place > start && less(value, to[place - 1]); place--) to[place] = to[place - 1];
        to[place] = value;
    }
    for (long width = merged_per_thread; width < sorted_tile; width *= 4) {
        __syncthreads();
        __sl_parallel::merge_runs(to, spare, count, width, start, less);
        __syncthreads();
        __sl_parallel::merge_runs(spare, to, count, 2 * width, start, less);
    }
}

template <class T, class Less> __global__ void merge_tiles(long count, long width, T *from, T *to, Less less) {
    long start = ((long)blockIdx.x * threads + threadIdx.x) * merged_per_thread;
    __sl_parallel::merge_runs(from, to, count, width, start, less);
}

// `scratch` holds twice the elements. `store(i, element)` receives them in order.
template <class T, class Load, class Less, class Store>
void merge_sort(cudaStream_t stream, T *scratch, long count, Load load, Less less, Store store) {
    if (count <= 0) return;
    T *sorted = scratch, *spare = scratch + count;
    long tiles = parts(count, sorted_tile);
    sort_tiles<T><<<tiles, threads, 0, stream>>>(count, sorted, spare, load, less);
    for (long width = sorted_tile; width < count; width *= 2) {
        merge_tiles<T><<<tiles, threads, 0, stream>>>(count, width, sorted, spare, less);
        std::swap(sorted, spare);
    }
    __sl_parallel::each(stream, count, [=](long i) mutable { store(i, sorted[i]); });
}

template <class Key, class Value> struct entry {
    Key key;
    Value value;
};

// Whether a key is ordered as a float is. The 16-bit types are the only classes that are sorted by bits.
template <class Key> constexpr bool is_real_key = std::is_floating_point<Key>::value || __is_class(Key);

template <class Key>
cudaError_t radix_sort(cudaStream_t stream, long count, const Key *keys, Key *sorted_keys, bool is_descending,
                       long value_bytes = 0, const void *values = nullptr, void *sorted_values = nullptr,
                       int first_bit = 0, int end_bit = 8 * sizeof(Key)) {
    static_assert(std::is_arithmetic<Key>::value || sizeof(Key) == 2, "a radix sort takes numbers as keys");
    __sl_sorting::Kind kind = is_real_key<Key>             ? __sl_sorting::real_keys
                              : std::is_signed<Key>::value ? __sl_sorting::signed_keys
                                                           : __sl_sorting::unsigned_keys;
    __sl_sorting sorting = {count, (long)sizeof(Key), kind, first_bit, end_bit, is_descending, value_bytes,
                            keys, sorted_keys, values, sorted_values};
    return count > 0 ? __sl_launch_sorting(&sorting, stream) : cudaSuccess;
}

}
