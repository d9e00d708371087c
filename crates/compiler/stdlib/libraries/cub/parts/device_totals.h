// Reductions, scans and histograms over whole arrays. These only launch kernels: they never allocate or wait.
#pragma once

// The first two parameters of most calls. With no memory, a call only says how much it needs.
#define __SL_SCRATCH void *scratch, size_t &bytes

namespace cub {

namespace detail {

using thrust::detail::loader, thrust::detail::raw, thrust::detail::value_of;
namespace algorithms = thrust::detail::algorithms;

template <class Work> cudaError_t with_scratch(const char *name, __SL_SCRATCH, size_t needed, Work work) {
    constexpr size_t alignment = 256;
    if (!scratch) return bytes = needed + alignment - 1, cudaSuccess;
    if (bytes < needed + alignment - 1) return cudaErrorInvalidValue;
    __sl_library_call call(__sl_cub, name);
    work((void *)cuda::round_up((size_t)scratch, alignment));
    return cudaPeekAtLastError();
}

// What an output holds, unless it can only be written.
template <class Out, class Usual>
using result_of = std::conditional_t<std::__one_of<value_of<Out>, void, thrust::detail::ignored>, Usual, value_of<Out>>;

// Calls `finish(total)` on the device, with `empty` if there is no element.
template <class T, class Load, class Join, class Finish>
cudaError_t reduce(const char *name, __SL_SCRATCH, long count, Load load, Join join, T empty, Finish finish,
                   cudaStream_t stream) {
    return detail::with_scratch(name, scratch, bytes, __sl_parallel::reduce_bytes<T>(count), [&](void *memory) {
        auto element = [=](long i) mutable { return count > 0 ? (T)load(i) : empty; };
        __sl_parallel::reduce<T>(stream, (T *)memory, std::max(count, 1L), element, join, finish);
    });
}

template <class Load, class Out, class Join, class Start>
cudaError_t reduce_to(const char *name, __SL_SCRATCH, Load load, Out out, long count, Join join, Start start,
                      cudaStream_t stream) {
    using T = std::__plain<decltype(join(start, load(0)))>;
    auto finish = [=, to = detail::raw(out)](T &total) mutable { to[0] = count > 0 ? (T)join((T)start, total) : total; };
    return detail::reduce<T>(name, scratch, bytes, count, load, join, start, finish, stream);
}

template <class It, class Join, class Finish>
cudaError_t find_extreme(const char *name, __SL_SCRATCH, It in, long count, Join join, value_of<It> empty,
                         Finish finish, cudaStream_t stream) {
    using Pair = KeyValuePair<long, value_of<It>>;
    auto load = [at = detail::loader(in)](long i) { return Pair(i, at(i)); };
    return detail::reduce<Pair>(name, scratch, bytes, count, load, join, Pair(1, empty), finish, stream);
}

// An executor for Thrust's scans that works in the caller's memory, and leaves counts on the device.
template <class Count = thrust::discard_iterator<>> struct Scanner {
    void *memory;
    cudaStream_t stream;
    Count counted;

    template <class T, class Load, class Join, class Store> void scan(long count, Load load, Join join, Store store) const {
        __sl_parallel::scan<T>(stream, (T *)memory, count, load, join, store);
    }

    template <class T, class Load, class Join, class Store>
    long counting_scan(long count, Load load, Join join, Store store) const {
        auto to = detail::raw(counted);
        if (count <= 0) __sl_parallel::each(stream, 1, [to](long) { to[0] = 0; });
        scan<T>(count, load, join, [=](long i, T &before, T &total) mutable {
            long so_far = store(i, before, total);
            if (i == count - 1) to[0] = so_far;
        });
        return 0;
    }
};

// `T` is the largest type that the scan's elements can have.
template <class T, class Work, class Count = thrust::discard_iterator<>>
cudaError_t with_scanner(const char *name, __SL_SCRATCH, long count, cudaStream_t stream, Work work, Count counted = {}) {
    size_t needed = __sl_parallel::scan_bytes<__sl_parallel::segment<__sl_parallel::entry<T, long>>>(count);
    return detail::with_scratch(name, scratch, bytes, needed, [&](void *memory) {
        work(Scanner<Count>{memory, stream, counted});
    });
}

template <class T, class Load, class Offsets, class Ends, class Out, class Join>
__global__ void reduce_segments(Load load, Offsets starts, Ends ends, Out out, Join join, T start) {
    long from = starts[blockIdx.x], to = ends[blockIdx.x];
    auto finish = [&](T &total) { out[blockIdx.x] = to > from ? (T)join(start, total) : start; };
    __sl_parallel::reduce_in_block<T>(from, to, __sl_parallel::threads, load, join, finish);
}

}

#define __SL_USUAL_REDUCTIONS(define)                                   \
    define(Sum, cub::Sum(), (detail::result_of<Out, detail::value_of<It>>())) \
    define(Min, cub::Min(), std::numeric_limits<detail::value_of<It>>::max()) \
    define(Max, cub::Max(), std::numeric_limits<detail::value_of<It>>::lowest())

struct DeviceReduce {
    template <class It, class Out, class Join, class T>
    static cudaError_t Reduce(__SL_SCRATCH, It in, Out out, long count, Join join, T start, cudaStream_t stream = 0) {
        const char *name = "cub::DeviceReduce::Reduce";
        return detail::reduce_to(name, scratch, bytes, detail::loader(in), out, count, join, start, stream);
    }
    template <class It, class Out, class Join, class F, class T>
    static cudaError_t TransformReduce(__SL_SCRATCH, It in, Out out, long count, Join join, F function, T start,
                                       cudaStream_t stream = 0) {
        const char *name = "cub::DeviceReduce::TransformReduce";
        return detail::reduce_to(name, scratch, bytes, detail::loader(in, function), out, count, join, start, stream);
    }

#define __SL_REDUCTION(name, join, start)                                                                          \
    template <class It, class Out> static cudaError_t name(__SL_SCRATCH, It in, Out out, long count, cudaStream_t stream = 0) { \
        const char *shown = "cub::DeviceReduce::" #name;                                                           \
        return detail::reduce_to(shown, scratch, bytes, detail::loader(in), out, count, join, start, stream);      \
    }
    __SL_USUAL_REDUCTIONS(__SL_REDUCTION)

#define __SL_EXTREME(name, empty)                                                                                  \
    template <class It, class Out> static cudaError_t name(__SL_SCRATCH, It in, Out out, long count, cudaStream_t stream = 0) { \
        auto finish = [to = detail::raw(out)](auto &best) { to[0] = detail::value_of<Out>(best.key, best.value); };\
        return detail::find_extreme("cub::DeviceReduce::" #name, scratch, bytes, in, count, cub::name(),           \
                                    std::numeric_limits<detail::value_of<It>>::empty(), finish, stream);           \
    }                                                                                                              \
    template <class It, class Out, class Index, class = std::enable_if_t<thrust::detail::is_iterator<Index>>>      \
    static cudaError_t name(__SL_SCRATCH, It in, Out out, Index index, long count, cudaStream_t stream = 0) {      \
        auto finish = [to = detail::raw(out), place = detail::raw(index)](auto &best) {                            \
            to[0] = best.value;                                                                                    \
            place[0] = best.key;                                                                                   \
        };                                                                                                         \
        return detail::find_extreme("cub::DeviceReduce::" #name, scratch, bytes, in, count, cub::name(),           \
                                    std::numeric_limits<detail::value_of<It>>::empty(), finish, stream);           \
    }
    __SL_EXTREME(ArgMin, max)
    __SL_EXTREME(ArgMax, lowest)

    template <class Keys, class KeysOut, class It, class Out, class Count, class Join>
    static cudaError_t ReduceByKey(__SL_SCRATCH, Keys keys, KeysOut keys_out, It in, Out out, Count runs, Join join,
                                   long count, cudaStream_t stream = 0) {
        auto work = [&](auto run) {
            detail::algorithms::reduce_by_key(run, keys, keys + count, in, keys_out, out, Equality(), join);
        };
        const char *name = "cub::DeviceReduce::ReduceByKey";
        return detail::with_scanner<detail::value_of<It>>(name, scratch, bytes, count, stream, work, runs);
    }
};

struct DeviceSegmentedReduce {
    template <class It, class Out, class Offsets, class Ends, class Join, class Start>
    static cudaError_t Reduce(__SL_SCRATCH, It in, Out out, long segments, Offsets starts, Ends ends, Join join,
                              Start start, cudaStream_t stream = 0, const char *name = "cub::DeviceSegmentedReduce::Reduce") {
        using T = std::__plain<decltype(join(start, detail::loader(in)(0)))>;
        return detail::with_scratch(name, scratch, bytes, 0, [&](void *) {
            if (segments <= 0) return;
            detail::reduce_segments<T><<<segments, __sl_parallel::threads, 0, stream>>>(
                detail::loader(in), detail::raw(starts), detail::raw(ends), detail::raw(out), join, start);
        });
    }

#define __SL_SEGMENTED(name, join, start)                                                                          \
    template <class It, class Out, class Offsets, class Ends>                                                      \
    static cudaError_t name(__SL_SCRATCH, It in, Out out, long segments, Offsets starts, Ends ends, cudaStream_t stream = 0) { \
        return Reduce(scratch, bytes, in, out, segments, starts, ends, join, start, stream,                        \
                      "cub::DeviceSegmentedReduce::" #name);                                                       \
    }
    __SL_USUAL_REDUCTIONS(__SL_SEGMENTED)
};

#define __SL_SCAN(name, T, ...)                                                                                    \
    return detail::with_scanner<T>("cub::DeviceScan::" name, scratch, bytes, count, stream,                        \
                                   [&](auto run) { detail::algorithms::__VA_ARGS__; })

struct DeviceScan {
    // Small integers are added up as the operator's result.
    template <class It, class Join>
    using Total = std::__plain<decltype(std::declval<Join &>()(std::declval<detail::value_of<It> &>(),
                                                               std::declval<detail::value_of<It> &>()))>;

    template <class It, class Out, class Join>
    static cudaError_t InclusiveScan(__SL_SCRATCH, It in, Out out, Join join, long count, cudaStream_t stream = 0) {
        using T = Total<It, Join>;
        __SL_SCAN("InclusiveScan", T, scan_including<T>(run, count, detail::loader(in), out, join));
    }
    template <class It, class Out, class Join, class T>
    static cudaError_t ExclusiveScan(__SL_SCRATCH, It in, Out out, Join join, T start, long count, cudaStream_t stream = 0) {
        __SL_SCAN("ExclusiveScan", T, exclusive_scan(run, in, in + count, out, start, join));
    }
    template <class It, class Out, class = std::enable_if_t<thrust::detail::is_iterator<Out>>>
    static cudaError_t InclusiveSum(__SL_SCRATCH, It in, Out out, long count, cudaStream_t stream = 0) {
        using T = Total<It, Sum>;
        __SL_SCAN("InclusiveSum", T, scan_including<T>(run, count, detail::loader(in), out, Sum()));
    }
    template <class It, class Out, class = std::enable_if_t<thrust::detail::is_iterator<Out>>>
    static cudaError_t ExclusiveSum(__SL_SCRATCH, It in, Out out, long count, cudaStream_t stream = 0) {
        __SL_SCAN("ExclusiveSum", detail::value_of<It>, exclusive_scan(run, in, in + count, out));
    }
    template <class It> static cudaError_t InclusiveSum(__SL_SCRATCH, It data, long count, cudaStream_t stream = 0) {
        return InclusiveSum(scratch, bytes, data, data, count, stream);
    }
    template <class It> static cudaError_t ExclusiveSum(__SL_SCRATCH, It data, long count, cudaStream_t stream = 0) {
        return ExclusiveSum(scratch, bytes, data, data, count, stream);
    }
    template <class Keys, class It, class Out, class Equal = Equality>
    static cudaError_t InclusiveSumByKey(__SL_SCRATCH, Keys keys, It in, Out out, long count, Equal equal = {},
                                         cudaStream_t stream = 0) {
        __SL_SCAN("InclusiveSumByKey", detail::value_of<It>, inclusive_scan_by_key(run, keys, keys + count, in, out, equal));
    }
    template <class Keys, class It, class Out, class Equal = Equality>
    static cudaError_t ExclusiveSumByKey(__SL_SCRATCH, Keys keys, It in, Out out, long count, Equal equal = {},
                                         cudaStream_t stream = 0) {
        using T = detail::value_of<It>;
        __SL_SCAN("ExclusiveSumByKey", T, exclusive_scan_by_key(run, keys, keys + count, in, out, T(), equal));
    }
};

struct DeviceHistogram {
    template <class It, class Counter, class Bin>
    static cudaError_t count_in_bins(const char *name, __SL_SCRATCH, It in, Counter *bins, int bin_count, long count,
                                     Bin bin_of, cudaStream_t stream) {
        return detail::with_scratch(name, scratch, bytes, 0, [&](void *) {
            __sl_parallel::each(stream, bin_count, [=](long i) { bins[i] = 0; });
            __sl_parallel::each(stream, count, [=, sample = detail::loader(in)](long i) {
                long bin = bin_of(sample(i));
                if (bin >= 0 && bin < bin_count) atomicAdd(bins + bin, 1);
            });
        });
    }

    template <class It, class Counter, class Level>
    static cudaError_t HistogramEven(__SL_SCRATCH, It in, Counter *bins, int levels, Level low, Level high, long count,
                                     cudaStream_t stream = 0) {
        using T = std::common_type_t<Level, detail::value_of<It>>;
        auto bin_of = [=](T sample) -> long {
            if (!(sample >= low && sample < high)) return -1;
            if constexpr (std::is_integral<T>::value) return ((long)sample - low) * (levels - 1) / ((long)high - low);
            else return (sample - low) * ((T)(levels - 1) / (high - low));
        };
        const char *name = "cub::DeviceHistogram::HistogramEven";
        return count_in_bins(name, scratch, bytes, in, bins, levels - 1, count, bin_of, stream);
    }

    template <class It, class Counter, class Level>
    static cudaError_t HistogramRange(__SL_SCRATCH, It in, Counter *bins, int levels, const Level *edges, long count,
                                      cudaStream_t stream = 0) {
        auto bin_of = [=](Level sample) {
            return __sl_parallel::boundary(0, levels, [&](long i) { return edges[i] <= sample; }) - 1;
        };
        const char *name = "cub::DeviceHistogram::HistogramRange";
        return count_in_bins(name, scratch, bytes, in, bins, levels - 1, count, bin_of, stream);
    }
};

}
