// What every source file sees before its first line, as under nvcc on 64-bit Linux.
#pragma once

#define __STREAMLANES__ 1
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 4
#define __CUDACC_VER_BUILD__ 0
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDA_RUNTIME_H__
#define __DRIVER_TYPES_H__
#define __GNUC__ 12
#define __GNUC_MINOR__ 2
#define __GNUC_PATCHLEVEL__ 0
#define __linux__ 1
#define __linux 1
#define __unix__ 1
#define __unix 1
#define __x86_64__ 1
#define __x86_64 1
#define __amd64__ 1
#define __LP64__ 1
#define _LP64 1
#define __EXCEPTIONS 1
#define __CHAR_BIT__ 8
#define __SIZEOF_POINTER__ 8
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__

#include <assert.h>
#include <bits/min_max.h>
#include <limits.h>
#include <math.h>
#include <new>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <device/vector_types.h>

#include <device/arithmetic.h>
#include <device/atomics.h>
#include <device/threads.h>
#include <device/unavailable.h>

// The memory that a fixed-length kernel stands for, without the accesses themselves.
void __sl_reads(const void *address, size_t bytes);
void __sl_writes(const void *address, size_t bytes);
#define READS(address, bytes) __sl_reads((const void *)(address), (size_t)(bytes))
#define WRITES(address, bytes) __sl_writes((const void *)(address), (size_t)(bytes))

#include <cuda_runtime_api.h>

// Never called. What it uses is parsed along with the prelude, and so not again for each program.
inline void __sl_common_calls(cudaStream_t stream, cudaEvent_t event, void *buffer) {
    cudaStreamCreate(&stream);
    cudaEventCreate(&event);
    cudaMemcpyAsync(buffer, buffer, 1, cudaMemcpyHostToDevice, stream);
    __sl_launch(buffer, 1, 1, 0, stream, nullptr);
    cudaEventRecord(event, stream);
    cudaStreamWaitEvent(stream, event);
    cudaStreamSynchronize(stream);
    fprintf(stderr, "%s %lld", cudaGetErrorString(cudaDeviceSynchronize()), clock64());
    exit(0);
}
