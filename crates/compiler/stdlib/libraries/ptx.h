// PTX's special registers, and the instructions that have no function of their own in CUDA C++.
#pragma once
#include <device/threads.h>

inline __device__ unsigned __sl_ptx_warpid() { return __sl_thread_rank() / 32; }
inline __device__ unsigned __sl_ptx_lanemask_eq() { return 1u << __sl_lane(); }
inline __device__ unsigned __sl_ptx_lanemask_lt() { return __sl_ptx_lanemask_eq() - 1; }
inline __device__ unsigned __sl_ptx_lanemask_ge() { return -__sl_ptx_lanemask_eq(); }
inline __device__ unsigned __sl_ptx_lanemask_le() { return ~(__sl_ptx_lanemask_ge() << 1); }
inline __device__ unsigned __sl_ptx_lanemask_gt() { return __sl_ptx_lanemask_ge() << 1; }
inline __device__ unsigned __sl_ptx_nsmid() { return __builtin_sm_count(); }
// As if the kernel had the GPU to itself.
inline __device__ unsigned __sl_ptx_smid() {
    return (blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z)) % __builtin_sm_count();
}
inline __device__ long long __sl_ptx_globaltimer() { return __sl_clock() * 1000 / max(__builtin_clock_khz() / 1000, 1); }

template <class T> int __sl_ptx_bfind(T a) { return 63 - __clzll(a < 0 ? ~a : a); }
template <class T> T __sl_ptx_bfe(T a, int start, int length) {
    int bits = 8 * sizeof(T), end = min(start + length, bits);
    return start >= end ? 0 : (T)(a << (bits - end)) >> (bits - end + start);
}
template <class T> T __sl_ptx_shl(T a, unsigned by) { return by < 8 * sizeof(T) ? a << by : 0; }
template <class T> T __sl_ptx_shr(T a, unsigned by) { return by < 8 * sizeof(T) ? a >> by : -(a < 0); }
