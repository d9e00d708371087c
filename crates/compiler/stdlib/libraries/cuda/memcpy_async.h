// Copies within a kernel. Each is complete when it returns, so there is never one left to wait for.
#pragma once
#include <utility>

namespace cuda {

template <size_t Alignment> struct aligned_size_t {
    static constexpr size_t align = Alignment;
    size_t value;
    constexpr explicit aligned_size_t(size_t value) : value(value) {}
    constexpr operator size_t() const { return value; }
};

enum class async_contract_fulfillment { none, async };

// Thread `rank` of `threads` copies its share, in words where it can.
inline void __copy_share(void *to, const void *from, size_t bytes, size_t rank, size_t threads) {
    if (((size_t)to | (size_t)from | bytes) % 4 == 0) {
        for (size_t i = rank; i < bytes / 4; i += threads) ((int *)to)[i] = ((const int *)from)[i];
    } else {
        for (size_t i = rank; i < bytes; i += threads) ((char *)to)[i] = ((const char *)from)[i];
    }
}

// The last argument is a barrier or a pipeline.
template <class Waiter> async_contract_fulfillment memcpy_async(void *to, const void *from, size_t bytes, Waiter &) {
    cuda::__copy_share(to, from, bytes, 0, 1);
    return async_contract_fulfillment::none;
}
template <class Group, class Waiter>
async_contract_fulfillment memcpy_async(const Group &group, void *to, const void *from, size_t bytes, Waiter &) {
    cuda::__copy_share(to, from, bytes, group.thread_rank(), group.size());
    return async_contract_fulfillment::none;
}

}
