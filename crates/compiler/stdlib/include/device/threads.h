// A device thread's place in its grid, and what threads do together.
#pragma once
#include <device/arithmetic.h>
#include <device/vector_types.h>
#include <stdlib.h>
#include <time.h>

extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;
constexpr int warpSize = 32;

void __sl_syncthreads(), __sl_syncwarp(unsigned mask), __sl_sleep(long long nanoseconds);
int __sl_syncthreads_count(int predicate);
unsigned __sl_ballot(unsigned mask, int predicate), __sl_activemask();
#define __SL_SHUFFLE(T) T __sl_shuffle(unsigned mask, T value, int lane);
__SL_SHUFFLE(int) __SL_SHUFFLE(unsigned) __SL_SHUFFLE(long) __SL_SHUFFLE(unsigned long)
__SL_SHUFFLE(long long) __SL_SHUFFLE(unsigned long long) __SL_SHUFFLE(float) __SL_SHUFFLE(double)

inline __device__ unsigned __sl_block_size() { return blockDim.x * blockDim.y * blockDim.z; }
inline __device__ unsigned __sl_thread_rank() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
inline __device__ int __sl_lane() { return __sl_thread_rank() & 31; }

inline __device__ long long clock64() { return __sl_clock(); }
inline __device__ void __nanosleep(unsigned nanoseconds) { __sl_sleep(min(nanoseconds, 1000000u)); }
inline __device__ void __trap() { __sl_trap(); }
inline __device__ void __brkpt() { __sl_trap(); }

inline __device__ void __syncthreads() { __sl_syncthreads(); }
inline __device__ int __syncthreads_count(int predicate) { return __sl_syncthreads_count(predicate != 0); }
inline __device__ int __syncthreads_or(int predicate) { return __sl_syncthreads_count(predicate != 0) != 0; }
inline __device__ int __syncthreads_and(int predicate) { return __sl_syncthreads_count(predicate == 0) == 0; }
inline __device__ void __syncwarp(unsigned mask = 0xffffffff) { __sl_syncwarp(mask); }

inline __device__ unsigned __activemask() { return __sl_activemask(); }
inline __device__ unsigned __ballot_sync(unsigned mask, int predicate) { return __sl_ballot(mask, predicate != 0); }
inline __device__ int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
inline __device__ int __all_sync(unsigned mask, int predicate) { return __ballot_sync(mask, !predicate) == 0; }
inline __device__ int __uni_sync(unsigned mask, int predicate) {
    return __all_sync(mask, predicate) | !__any_sync(mask, predicate);
}

template <class T>
__SL_NATIVE(free) __device__ T __shfl_sync(unsigned mask, T value, int source, int width = 32) {
    return (T)__sl_shuffle(mask, value, (__sl_lane() & -width) | (source & (width - 1)));
}

template <class T>
__SL_NATIVE(free) __device__ T __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = 32) {
    int lane = __sl_lane(), step = delta & 31;
    return (T)__sl_shuffle(mask, value, (lane & (width - 1)) >= step ? lane - step : lane);
}

template <class T>
__SL_NATIVE(free) __device__ T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = 32) {
    int lane = __sl_lane(), step = delta & 31;
    return (T)__sl_shuffle(mask, value, (lane & (width - 1)) + step < width ? lane + step : lane);
}

template <class T>
__SL_NATIVE(free) __device__ T __shfl_xor_sync(unsigned mask, T value, int flip, int width = 32) {
    int lane = __sl_lane(), source = lane ^ (flip & 31);
    return (T)__sl_shuffle(mask, value, source <= (lane | (width - 1)) ? source : lane);
}

// The forms from before CUDA 9, which textbooks still use.
#define __shfl(...) __shfl_sync(__activemask(), __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(__activemask(), __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(__activemask(), __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(__activemask(), __VA_ARGS__)
#define __ballot(predicate) __ballot_sync(__activemask(), predicate)
#define __any(predicate) __any_sync(__activemask(), predicate)
#define __all(predicate) __all_sync(__activemask(), predicate)

// Shows `visit` the value of each lane of the mask that has not exited, lowest first.
template <class T, class Visit> __device__ void __sl_each_lane(unsigned mask, T value, Visit visit) {
    for (unsigned left = __ballot_sync(mask, 1); left; left &= left - 1) {
        int lane = __sl_ctz((int)left);
        visit(lane, (T)__sl_shuffle(mask, value, lane));
    }
}

template <class T> __device__ unsigned __match_any_sync(unsigned mask, T value) {
    unsigned same = 0;
    __sl_each_lane(mask, value, [&](int lane, T other) { same |= (unsigned)(other == value) << lane; });
    return same;
}

template <class T> __device__ unsigned __match_all_sync(unsigned mask, T value, int *all_same) {
    *all_same = __match_any_sync(mask, value) == __ballot_sync(mask, 1);
    return *all_same ? mask : 0;
}

#define __SL_WARP_REDUCTION(name, start, step)                                        \
    template <class T> __device__ auto __reduce_##name##_sync(unsigned mask, T value) { \
        decltype(+value) total = start;                                               \
        __sl_each_lane(mask, value, [&](int, T other) { total = step; });             \
        return total;                                                                 \
    }
__SL_WARP_REDUCTION(add, 0, total + other)
__SL_WARP_REDUCTION(min, value, min(total, other))
__SL_WARP_REDUCTION(max, value, max(total, other))
__SL_WARP_REDUCTION(and, value, total & other)
__SL_WARP_REDUCTION(or, value, total | other)
__SL_WARP_REDUCTION(xor, 0, total ^ other)

// Cache hints change no value.
template <class T> __device__ T __ldg(const T *address) { return *address; }
template <class T, class U> __device__ void __stwb(T *address, U value) { *address = value; }
#define __ldca __ldg
#define __ldcg __ldg
#define __ldcs __ldg
#define __ldlu __ldg
#define __stcg __stwb
#define __stcs __stwb
#define __stwt __stwb
