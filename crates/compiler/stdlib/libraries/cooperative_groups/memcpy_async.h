// A group's copies. Waiting for them only brings the group together.
#pragma once
#include <cooperative_groups.h>
#include <cuda/memcpy_async.h>

namespace cooperative_groups {

template <class Group> __device__ void memcpy_async(const Group &group, void *to, const void *from, size_t bytes) {
    cuda::__copy_share(to, from, bytes, group.thread_rank(), group.size());
}
template <class Group, class T>
__device__ void memcpy_async(const Group &group, T *to, size_t capacity, const T *from, size_t count) {
    cooperative_groups::memcpy_async(group, to, from, min(capacity, count) * sizeof(T));
}
template <class Group> __device__ void wait(const Group &group) { group.sync(); }
template <unsigned Prior, class Group> __device__ void wait_prior(const Group &group) { group.sync(); }

}
