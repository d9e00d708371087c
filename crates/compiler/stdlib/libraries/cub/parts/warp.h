// Reductions and scans over the lanes of a warp, or of equal parts of one.
#pragma once

namespace cub {

namespace detail {

// Up to 32 neighbouring lanes that work together.
struct Lanes {
    int first, count;

    __device__ int rank() const { return __sl_lane() - first; }

    template <class T> __device__ T from(int source, T value) const {
        unsigned mask = 0xffffffffu >> (32 - count) << first;
        if constexpr (std::is_arithmetic<T>::value) {
            return (T)__sl_shuffle(mask, value, first + source);
        } else {
            int words[(sizeof(T) + 3) / 4];
            memcpy(words, &value, sizeof value);
            for (int &word : words) word = __sl_shuffle(mask, word, first + source);
            return memcpy(&value, words, sizeof value), value;
        }
    }

    // The first lane gets the total of the lanes before `end`.
    template <class T, class Join> __device__ T reduce(T total, Join join, int end) const {
        for (int reach = 1; reach < count; reach *= 2) {
            T other = from(min(rank() + reach, count - 1), total);
            if (rank() + reach < end) total = join(total, other);
        }
        return total;
    }

    template <class T, class Join> __device__ T scan(T total, Join join) const {
        for (int reach = 1; reach < count; reach *= 2) {
            T other = from(max(rank() - reach, 0), total);
            if (rank() >= reach) total = join(other, total);
        }
        return total;
    }

    template <class T> __device__ T from_previous(T value) const { return from(max(rank() - 1, 0), value); }
};

// Unless the width is a power of two, a warp has only one such part.
template <int Width> __device__ Lanes part_of_warp() { return {Width & (Width - 1) ? 0 : __sl_lane() & -Width, Width}; }

}

template <class T, int Width = 32, int = 0> class WarpReduce {
    detail::Lanes lanes = detail::part_of_warp<Width>();

    template <class Flag> __device__ int end_of_segment(Flag is_tail) const {
        unsigned mask = 0xffffffffu >> (32 - Width) << lanes.first;
        unsigned tails = __ballot_sync(mask, is_tail || lanes.rank() == Width - 1);
        return lanes.rank() + __ffs(tails >> __sl_lane());
    }

public:
    struct TempStorage {};
    __device__ WarpReduce(TempStorage &) {}

    template <class Join> __device__ T Reduce(T value, Join join, int valid = Width) {
        return lanes.reduce(value, join, min(valid, Width));
    }
    __device__ T Sum(T value, int valid = Width) { return Reduce(value, cub::Sum(), valid); }
    __device__ T Max(T value, int valid = Width) { return Reduce(value, cub::Max(), valid); }
    __device__ T Min(T value, int valid = Width) { return Reduce(value, cub::Min(), valid); }

    template <class Flag, class Join> __device__ T TailSegmentedReduce(T value, Flag is_tail, Join join) {
        return lanes.reduce(value, join, end_of_segment(is_tail));
    }
    template <class Flag, class Join> __device__ T HeadSegmentedReduce(T value, Flag is_head, Join join) {
        return TailSegmentedReduce(value, lanes.from(min(lanes.rank() + 1, Width - 1), is_head), join);
    }
    template <class Flag> __device__ T TailSegmentedSum(T value, Flag is_tail) {
        return TailSegmentedReduce(value, is_tail, cub::Sum());
    }
    template <class Flag> __device__ T HeadSegmentedSum(T value, Flag is_head) {
        return HeadSegmentedReduce(value, is_head, cub::Sum());
    }
};

template <class T, int Width = 32, int = 0> class WarpScan {
    detail::Lanes lanes = detail::part_of_warp<Width>();

public:
    struct TempStorage {};
    __device__ WarpScan(TempStorage &) {}

    __device__ T Broadcast(T value, unsigned source) { return lanes.from(source, value); }

    template <class Join> __device__ void InclusiveScan(T value, T &out, Join join) { out = lanes.scan(value, join); }
    template <class Join> __device__ void InclusiveScan(T value, T &out, Join join, T &total) {
        out = lanes.scan(value, join);
        total = Broadcast(out, Width - 1);
    }
    template <class Join> __device__ void ExclusiveScan(T value, T &out, Join join) {
        out = lanes.from_previous(lanes.scan(value, join));
    }
    template <class Join> __device__ void ExclusiveScan(T value, T &out, T start, Join join, T &total) {
        InclusiveScan(value, out, join, total);
        T before = lanes.from_previous(out);
        out = lanes.rank() == 0 ? start : (T)join(start, before);
    }
    template <class Join> __device__ void ExclusiveScan(T value, T &out, T start, Join join) {
        T total = start;
        ExclusiveScan(value, out, start, join, total);
    }
    template <class Join> __device__ void Scan(T value, T &including, T &excluding, Join join) {
        including = lanes.scan(value, join);
        excluding = lanes.from_previous(including);
    }

    __device__ void InclusiveSum(T value, T &out) { InclusiveScan(value, out, Sum()); }
    __device__ void InclusiveSum(T value, T &out, T &total) { InclusiveScan(value, out, Sum(), total); }
    __device__ void ExclusiveSum(T value, T &out) { ExclusiveScan(value, out, T(), Sum()); }
    __device__ void ExclusiveSum(T value, T &out, T &total) { ExclusiveScan(value, out, T(), Sum(), total); }
};

}
