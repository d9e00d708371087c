// Visiting, selecting and sorting whole arrays. These too only launch kernels.
#pragma once

namespace cub {

namespace detail {

template <class Visit> cudaError_t visit(const char *name, long count, Visit visit, cudaStream_t stream) {
    __sl_library_call call(__sl_cub, name);
    __sl_parallel::each(stream, count, visit);
    return cudaPeekAtLastError();
}

}

// A call that needs no memory also has a form that asks for some.
#define __SL_ALSO_WITH_SCRATCH(name)                                                                  \
    template <class Size, class... Args, class = std::enable_if_t<__is_same(Size, size_t)>>           \
    static cudaError_t name(void *scratch, Size &bytes, Args... args) {                               \
        return scratch ? name(args...) : (bytes = 1, cudaSuccess);                                    \
    }

struct DeviceFor {
    template <class Index, class F, class = std::enable_if_t<std::is_integral<Index>::value>>
    static cudaError_t Bulk(Index count, F function, cudaStream_t stream = 0) {
        return detail::visit("cub::DeviceFor::Bulk", count, [function](long i) mutable { function((Index)i); }, stream);
    }
    template <class It, class F> static cudaError_t ForEachN(It first, long count, F function, cudaStream_t stream = 0) {
        auto visit = [function, at = detail::raw(first)](long i) mutable { function(at[i]); };
        return detail::visit("cub::DeviceFor::ForEachN", count, visit, stream);
    }
    template <class It, class F> static cudaError_t ForEach(It first, It last, F function, cudaStream_t stream = 0) {
        __sl_library_call call(__sl_cub, "cub::DeviceFor::ForEach");
        return ForEachN(first, last - first, function, stream);
    }
    __SL_ALSO_WITH_SCRATCH(Bulk)
    __SL_ALSO_WITH_SCRATCH(ForEachN)
    __SL_ALSO_WITH_SCRATCH(ForEach)
};

struct DeviceTransform {
    template <class It, class Out, class F>
    static cudaError_t Transform(It in, Out out, long count, F function, cudaStream_t stream = 0) {
        auto visit = [make = detail::loader(in, function), to = detail::raw(out)](long i) mutable { to[i] = make(i); };
        return detail::visit("cub::DeviceTransform::Transform", count, visit, stream);
    }
    template <class... Its, class Out, class F>
    static cudaError_t Transform(std::tuple<Its...> ins, Out out, long count, F function, cudaStream_t stream = 0) {
        return Transform(thrust::make_zip_iterator(ins), out, count, thrust::make_zip_function(function), stream);
    }
    __SL_ALSO_WITH_SCRATCH(Transform)
};

#define __SL_SPLIT(name, is_chosen, ...)                                                                     \
    auto work = [&](auto run) { detail::algorithms::split(run, in, count, is_chosen, __VA_ARGS__); };        \
    return detail::with_scanner<long>(name, scratch, bytes, count, stream, work, chosen)

struct DeviceSelect {
    template <class It, class Out, class Count, class Test>
    static cudaError_t If(__SL_SCRATCH, It in, Out out, Count chosen, long count, Test test, cudaStream_t stream = 0) {
        __SL_SPLIT("cub::DeviceSelect::If", detail::loader(in, test), out);
    }
    template <class It, class Flags, class Out, class Count>
    static cudaError_t Flagged(__SL_SCRATCH, It in, Flags flags, Out out, Count chosen, long count, cudaStream_t stream = 0) {
        __SL_SPLIT("cub::DeviceSelect::Flagged", detail::loader(flags), out);
    }
    template <class It, class Out, class Count>
    static cudaError_t Unique(__SL_SCRATCH, It in, Out out, Count chosen, long count, cudaStream_t stream = 0) {
        __SL_SPLIT("cub::DeviceSelect::Unique", detail::algorithms::heads(in, Equality()), out);
    }
};

// The elements that are not chosen fill the output from its end.
struct DevicePartition {
    template <class It, class Out, class Count, class Test>
    static cudaError_t If(__SL_SCRATCH, It in, Out out, Count chosen, long count, Test test, cudaStream_t stream = 0) {
        __SL_SPLIT("cub::DevicePartition::If", detail::loader(in, test), out, std::make_reverse_iterator(out + count));
    }
    template <class It, class Flags, class Out, class Count>
    static cudaError_t Flagged(__SL_SCRATCH, It in, Flags flags, Out out, Count chosen, long count, cudaStream_t stream = 0) {
        __SL_SPLIT("cub::DevicePartition::Flagged", detail::loader(flags), out, std::make_reverse_iterator(out + count));
    }
};

struct DeviceRunLengthEncode {
    template <class It, class Out, class Lengths, class Count>
    static cudaError_t Encode(__SL_SCRATCH, It in, Out out, Lengths lengths, Count runs, long count, cudaStream_t stream = 0) {
        auto work = [&](auto run) {
            detail::algorithms::reduce_by_key(run, in, in + count, thrust::make_constant_iterator(1L), out, lengths);
        };
        return detail::with_scanner<long>("cub::DeviceRunLengthEncode::Encode", scratch, bytes, count, stream, work, runs);
    }
};

#define __SL_BITS_AND_STREAM int first_bit = 0, int end_bit = 8 * sizeof(Key), cudaStream_t stream = 0

struct DeviceRadixSort {
    template <class Key>
    static cudaError_t sort(const char *name, bool descends, __SL_SCRATCH, const Key *in, Key *out, long value_bytes,
                            const void *values, void *values_out, long count, __SL_BITS_AND_STREAM) {
        // As much as the real sort needs for its second copy.
        size_t needed = count * (sizeof(Key) + value_bytes);
        return detail::with_scratch(name, scratch, bytes, needed, [&](void *) {
            __sl_parallel::radix_sort(stream, count, in, out, descends, value_bytes, values, values_out, first_bit, end_bit);
        });
    }

    // With double buffers, the result is in whichever is current afterwards.
#define __SL_RADIX_SORTS(Keys, Pairs, descends)                                                                    \
    template <class Key> static cudaError_t Keys(__SL_SCRATCH, const Key *in, Key *out, long count, __SL_BITS_AND_STREAM) { \
        return sort("cub::DeviceRadixSort::" #Keys, descends, scratch, bytes, in, out, 0, nullptr, nullptr, count, \
                    first_bit, end_bit, stream);                                                                   \
    }                                                                                                              \
    template <class Key, class Value>                                                                              \
    static cudaError_t Pairs(__SL_SCRATCH, const Key *in, Key *out, const Value *values, Value *values_out,        \
                             long count, __SL_BITS_AND_STREAM) {                                                   \
        return sort("cub::DeviceRadixSort::" #Pairs, descends, scratch, bytes, in, out, sizeof(Value), values,     \
                    values_out, count, first_bit, end_bit, stream);                                                \
    }                                                                                                              \
    template <class Key> static cudaError_t Keys(__SL_SCRATCH, DoubleBuffer<Key> &keys, long count, __SL_BITS_AND_STREAM) { \
        return Keys(scratch, bytes, keys.Current(), keys.Current(), count, first_bit, end_bit, stream);            \
    }                                                                                                              \
    template <class Key, class Value>                                                                              \
    static cudaError_t Pairs(__SL_SCRATCH, DoubleBuffer<Key> &keys, DoubleBuffer<Value> &values, long count,       \
                             __SL_BITS_AND_STREAM) {                                                               \
        return Pairs(scratch, bytes, keys.Current(), keys.Current(), values.Current(), values.Current(), count,    \
                     first_bit, end_bit, stream);                                                                  \
    }
    __SL_RADIX_SORTS(SortKeys, SortPairs, false)
    __SL_RADIX_SORTS(SortKeysDescending, SortPairsDescending, true)
};

struct DeviceMergeSort {
    template <class Keys, class It, class Less>
    static cudaError_t sort(const char *name, __SL_SCRATCH, Keys keys, It values, long count, Less less, cudaStream_t stream) {
        using Entry = __sl_parallel::entry<detail::value_of<Keys>, detail::value_of<It>>;
        auto key = detail::raw(keys);
        auto value = detail::raw(values);
        auto load = [=](long i) { return Entry{key[i], value[i]}; };
        auto by_key = [less](Entry &a, Entry &b) mutable { return less(a.key, b.key); };
        auto store = [=](long i, Entry &entry) {
            key[i] = entry.key;
            value[i] = entry.value;
        };
        return detail::with_scratch(name, scratch, bytes, 2 * count * sizeof(Entry), [&](void *memory) {
            __sl_parallel::merge_sort<Entry>(stream, (Entry *)memory, count, load, by_key, store);
        });
    }

#define __SL_MERGE_SORTS(Keys, Pairs)                                                                              \
    template <class It, class Less> static cudaError_t Keys(__SL_SCRATCH, It keys, long count, Less less, cudaStream_t stream = 0) { \
        return sort("cub::DeviceMergeSort::" #Keys, scratch, bytes, keys, thrust::make_discard_iterator(), count, less, stream); \
    }                                                                                                              \
    template <class It, class Values, class Less>                                                                  \
    static cudaError_t Pairs(__SL_SCRATCH, It keys, Values values, long count, Less less, cudaStream_t stream = 0) { \
        return sort("cub::DeviceMergeSort::" #Pairs, scratch, bytes, keys, values, count, less, stream);           \
    }
    __SL_MERGE_SORTS(SortKeys, SortPairs)
    __SL_MERGE_SORTS(StableSortKeys, StableSortPairs)
};

}
