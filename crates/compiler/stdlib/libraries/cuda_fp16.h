// Half precision.
#pragma once
#include <half/rounding.h>
#include <library_types.h>
#include <parallel/atomic_update.h>
#include <utility>

#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__
#define __SL_ONE __half
#define __SL_TWO __half2
#define __SL_ONE_RAW __half_raw
#define __SL_TWO_RAW __half2_raw
#define __SL_FORMAT __sl_binary16
#define __SL_TYPED(before, after) before##half##after
#include <half/type.h>

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;

inline __half2 __half2half2(__half both) { return {both, both}; }

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
