// Loading, storing, exchanging and sorting a block's items. "Blocked" gives each thread neighbouring items, and
// "striped" gives neighbouring threads neighbouring items.
#pragma once

namespace cub {

enum BlockLoadAlgorithm {
    BLOCK_LOAD_DIRECT, BLOCK_LOAD_STRIPED, BLOCK_LOAD_VECTORIZE, BLOCK_LOAD_TRANSPOSE, BLOCK_LOAD_WARP_TRANSPOSE,
    BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED
};
enum BlockStoreAlgorithm {
    BLOCK_STORE_DIRECT, BLOCK_STORE_STRIPED, BLOCK_STORE_VECTORIZE, BLOCK_STORE_TRANSPOSE, BLOCK_STORE_WARP_TRANSPOSE,
    BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED
};

#define __SL_DIRECT(Arrangement, place, ...)                                                                       \
    template <__VA_ARGS__ class It, class T, int Count>                                                            \
    __device__ void LoadDirect##Arrangement(int rank, It from, T (&items)[Count], int valid = INT_MAX) {           \
        for (int i = 0; i < Count; i++)                                                                            \
            if (place < valid) items[i] = from[place];                                                             \
    }                                                                                                              \
    template <__VA_ARGS__ class It, class T, int Count, class Usual>                                               \
    __device__ void LoadDirect##Arrangement(int rank, It from, T (&items)[Count], int valid, Usual usual) {        \
        for (int i = 0; i < Count; i++) items[i] = place < valid ? (T)from[place] : (T)usual;                      \
    }                                                                                                              \
    template <__VA_ARGS__ class It, class T, int Count>                                                            \
    __device__ void StoreDirect##Arrangement(int rank, It to, T (&items)[Count], int valid = INT_MAX) {            \
        for (int i = 0; i < Count; i++)                                                                            \
            if (place < valid) to[place] = items[i];                                                               \
    }
__SL_DIRECT(Blocked, rank * Count + i, )
__SL_DIRECT(Striped, rank + i * Threads, int Threads, )

template <class T, int X, int Count, BlockLoadAlgorithm Algorithm = BLOCK_LOAD_DIRECT, int Y = 1, int Z = 1, int = 0>
struct BlockLoad {
    struct TempStorage {};
    __SL_COLLECTIVE(BlockLoad)

    template <class It, class... Limits> __device__ void Load(It from, T (&items)[Count], Limits... limits) {
        if constexpr (Algorithm == BLOCK_LOAD_STRIPED)
            cub::LoadDirectStriped<X * Y * Z>(__sl_thread_rank(), from, items, limits...);
        else cub::LoadDirectBlocked(__sl_thread_rank(), from, items, limits...);
    }
};

template <class T, int X, int Count, BlockStoreAlgorithm Algorithm = BLOCK_STORE_DIRECT, int Y = 1, int Z = 1, int = 0>
struct BlockStore {
    struct TempStorage {};
    __SL_COLLECTIVE(BlockStore)

    template <class It> __device__ void Store(It to, T (&items)[Count], int valid = INT_MAX) {
        if constexpr (Algorithm == BLOCK_STORE_STRIPED)
            cub::StoreDirectStriped<X * Y * Z>(__sl_thread_rank(), to, items, valid);
        else cub::StoreDirectBlocked(__sl_thread_rank(), to, items, valid);
    }
};

namespace detail {

template <int Threads, int Count> struct Places {
    int at[Count];

    __device__ explicit Places(bool is_striped) {
        for (int i = 0; i < Count; i++) at[i] = is_striped ? __sl_thread_rank() + i * Threads : __sl_thread_rank() * Count + i;
    }

    // Puts the items in these places, and takes those in others.
    template <class T, class U> __device__ void exchange(T *shared, T (&items)[Count], U (&out)[Count], bool to_striped) {
        for (int i = 0; i < Count; i++) shared[at[i]] = items[i];
        __syncthreads();
        Places taken(to_striped);
        for (int i = 0; i < Count; i++) out[i] = shared[taken.at[i]];
    }

    // Merges runs of doubling width. The keys stay with their threads, and only their places change.
    template <class Key, class Less> __device__ void sort(Key *shared, Key (&keys)[Count], Less less, int valid) {
        for (int width = 1; width < valid; width *= 2) {
            for (int i = 0; i < Count; i++) shared[at[i]] = keys[i];
            __syncthreads();
            for (int i = 0; i < Count; i++) {
                int own = at[i] & -width, other = own ^ width;
                if (at[i] >= valid || other >= valid) continue;
                auto is_before = [&](long j) { return other < own ? !less(keys[i], shared[j]) : less(shared[j], keys[i]); };
                int ahead = __sl_parallel::boundary(other, min(other + width, valid), is_before) - other;
                at[i] += min(own, other) - own + ahead;
            }
            __syncthreads();
        }
    }
};

template <class Key, class Value, int Threads, int Count> struct SortStorage {
    union {
        __sl_parallel::raw_storage<Key, Threads * Count> keys;
        __sl_parallel::raw_storage<Value, Threads * Count> values;
    };

    template <class Less>
    __device__ void sort(Key (&own_keys)[Count], Value (*own_values)[Count], Less less, bool to_striped, int valid) {
        Places<Threads, Count> places(false);
        places.sort(&keys[0], own_keys, less, min(valid, Threads * Count));
        places.exchange(&keys[0], own_keys, own_keys, to_striped);
        if (!own_values) return;
        __syncthreads();
        places.exchange(&values[0], *own_values, *own_values, to_striped);
    }
};

// Some of a key's bits, as a number that is ordered as the keys are.
template <class Key> __device__ unsigned long long digits_of(Key key, int first_bit, int end_bit) {
    unsigned long long bits = 0, sign = 1ULL << (8 * sizeof(Key) - 1);
    memcpy(&bits, &key, sizeof key);
    if constexpr (__sl_parallel::is_real_key<Key>) bits = bits > sign ? ~bits : bits | sign;
    else if constexpr (std::is_signed<Key>::value) bits ^= sign;
    return first_bit < end_bit ? bits << (64 - end_bit) >> (64 - end_bit + first_bit) : 0;
}

}

template <class T, int X, int Count, bool = false, int Y = 1, int Z = 1, int = 0> struct BlockExchange {
    using Places = detail::Places<X * Y * Z, Count>;
    struct TempStorage : __sl_parallel::raw_storage<T, X * Y * Z * Count> {};
    __SL_COLLECTIVE(BlockExchange)

#define __SL_EXCHANGE(between, scatter, to_striped)                                                             \
    template <class U> __device__ void between(T (&items)[Count], U (&out)[Count]) {                            \
        Places(!to_striped).exchange(&storage[0], items, out, to_striped);                                      \
    }                                                                                                           \
    template <class U, class Rank> __device__ void scatter(T (&items)[Count], U (&out)[Count], Rank (&ranks)[Count]) { \
        Places places(false);                                                                                   \
        for (int i = 0; i < Count; i++) places.at[i] = ranks[i];                                                \
        places.exchange(&storage[0], items, out, to_striped);                                                   \
    }                                                                                                           \
    __device__ void between(T (&items)[Count]) { between(items, items); }                                       \
    template <class Rank> __device__ void scatter(T (&items)[Count], Rank (&ranks)[Count]) { scatter(items, items, ranks); }
    __SL_EXCHANGE(StripedToBlocked, ScatterToBlocked, false)
    __SL_EXCHANGE(BlockedToStriped, ScatterToStriped, true)
};

template <class Key, int X, int Count, class Value = NullType, int = 4, bool = true,
          BlockScanAlgorithm = BLOCK_SCAN_WARP_SCANS, cudaSharedMemConfig = cudaSharedMemBankSizeFourByte, int Y = 1,
          int Z = 1, int = 0>
struct BlockRadixSort {
    struct TempStorage : detail::SortStorage<Key, Value, X * Y * Z, Count> {};
    __SL_COLLECTIVE(BlockRadixSort)

    __device__ void sort(Key (&keys)[Count], Value (*values)[Count], int first, int end, bool descends, bool to_striped) {
        auto less = [=](Key a, Key b) {
            return detail::digits_of(descends ? b : a, first, end) < detail::digits_of(descends ? a : b, first, end);
        };
        storage.sort(keys, values, less, to_striped, INT_MAX);
    }

#define __SL_BLOCK_SORT(name, descends, to_striped)                                                             \
    __device__ void name(Key (&keys)[Count], int first = 0, int end = 8 * sizeof(Key)) {                        \
        sort(keys, nullptr, first, end, descends, to_striped);                                                  \
    }                                                                                                           \
    __device__ void name(Key (&keys)[Count], Value (&values)[Count], int first = 0, int end = 8 * sizeof(Key)) {\
        sort(keys, &values, first, end, descends, to_striped);                                                  \
    }
    __SL_BLOCK_SORT(Sort, false, false)
    __SL_BLOCK_SORT(SortDescending, true, false)
    __SL_BLOCK_SORT(SortBlockedToStriped, false, true)
    __SL_BLOCK_SORT(SortDescendingBlockedToStriped, true, true)
};

template <class Key, int X, int Count, class Value = NullType, int Y = 1, int Z = 1> struct BlockMergeSort {
    struct TempStorage : detail::SortStorage<Key, Value, X * Y * Z, Count> {};
    __SL_COLLECTIVE(BlockMergeSort)

    template <class Less> __device__ void Sort(Key (&keys)[Count], Less less, int valid = INT_MAX, Key = Key()) {
        storage.sort(keys, nullptr, less, false, valid);
    }
    template <class Less>
    __device__ void Sort(Key (&keys)[Count], Value (&values)[Count], Less less, int valid = INT_MAX, Key = Key()) {
        storage.sort(keys, &values, less, false, valid);
    }
    template <class... Args> __device__ void StableSort(Args &&...args) { Sort(args...); }
};

}
