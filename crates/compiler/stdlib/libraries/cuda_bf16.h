// The bfloat16 format: the upper half of a float.
#pragma once
#include <cuda_fp16.h>

#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__
#define __SL_ONE __nv_bfloat16
#define __SL_TWO __nv_bfloat162
#define __SL_ONE_RAW __nv_bfloat16_raw
#define __SL_TWO_RAW __nv_bfloat162_raw
#define __SL_FORMAT __sl_brain16
#define __SL_TYPED(before, after) before##bfloat16##after
#include <half/type.h>

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

inline __nv_bfloat162 __bfloat162bfloat162(__nv_bfloat16 both) { return {both, both}; }

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
