// The C form of a thread's own pipeline.
#pragma once
#include <cuda/memcpy_async.h>

inline __device__ void __pipeline_memcpy_async(void *to, const void *from, size_t bytes, size_t zeros = 0) {
    cuda::__copy_share(to, from, bytes - zeros, 0, 1);
    for (size_t i = bytes - zeros; i < bytes; i++) ((char *)to)[i] = 0;
}
inline __device__ void __pipeline_commit() {}
inline __device__ void __pipeline_wait_prior(size_t) {}
