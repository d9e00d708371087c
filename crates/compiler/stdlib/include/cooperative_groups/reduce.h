// Reductions and scans over the lanes of a tile or of a coalesced group.
#pragma once
#include <cooperative_groups.h>

namespace cooperative_groups {

#define __SL_COMBINER(name, result) template <class T> struct name { __device__ T operator()(T a, T b) const { return result; } };
__SL_COMBINER(plus, a + b) __SL_COMBINER(less, b < a ? b : a) __SL_COMBINER(greater, a < b ? b : a)
__SL_COMBINER(bit_and, a & b) __SL_COMBINER(bit_or, a | b) __SL_COMBINER(bit_xor, a ^ b)

template <class Group, class T, class Combine = plus<T>>
__device__ T inclusive_scan(const Group &group, T value, Combine combine = Combine()) {
    for (unsigned step = 1; step < group.size(); step *= 2) {
        T earlier = group.shfl_up(value, step);
        if (group.thread_rank() >= step) value = combine(earlier, value);
    }
    return value;
}

template <class Group, class T, class Combine = plus<T>>
__device__ T exclusive_scan(const Group &group, T value, Combine combine = Combine()) {
    T earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
    return group.thread_rank() == 0 ? T() : earlier;
}

template <unsigned Size, class Parent, class T, class Combine, std::enable_if_t<(Size > 32), int> = 0>
__device__ T reduce(const thread_block_tile<Size, Parent> &group, T value, Combine combine) {
    __shared__ T of_warps[32];
    unsigned first = group.meta_group_rank() * (Size / 32);
    value = reduce(tiled_partition<32>(group), value, combine);
    if (__sl_lane() == 0) of_warps[__sl_thread_rank() / 32] = value;
    group.sync();
    value = of_warps[first];
    for (unsigned warp = 1; warp < Size / 32; warp++) value = combine(value, of_warps[first + warp]);
    group.sync();
    return value;
}

template <class Group, class T, class Combine> __device__ T reduce(const Group &group, T value, Combine combine) {
    if (group.size() & (group.size() - 1)) return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
    for (unsigned step = group.size() / 2; step > 0; step /= 2) value = combine(value, group.shfl_xor(value, step));
    return value;
}

}
