// Launching kernels, and how many of their blocks fit on an SM.
#pragma once

enum cudaFuncAttribute {
    cudaFuncAttributeMaxDynamicSharedMemorySize = 8, cudaFuncAttributePreferredSharedMemoryCarveout
};
enum cudaSharedCarveout {
    cudaSharedmemCarveoutDefault = -1, cudaSharedmemCarveoutMaxL1 = 0, cudaSharedmemCarveoutMaxShared = 100
};
#define cudaOccupancyDefault 0x00
#define cudaOccupancyDisableCachingOverride 0x01

// The runtime reads and writes these two by their offsets.
struct cudaFuncAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, maxDynamicSharedSizeBytes;
    int cacheModeCA, preferredShmemCarveout;
};
struct cudaKernelNodeParams {
    void *func;
    dim3 gridDim, blockDim;
    unsigned sharedMemBytes;
    void **kernelParams, **extra;
};

extern "C" {
cudaError_t __sl_cudaLaunchKernel(const void *kernel, const dim3 *grid, const dim3 *block, void **arguments,
                                  size_t shared, cudaStream_t stream);
cudaError_t __sl_cudaLaunchCooperativeKernel(const void *kernel, const dim3 *grid, const dim3 *block,
                                             void **arguments, size_t shared, cudaStream_t stream);
cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value);
cudaError_t cudaFuncSetCacheConfig(const void *kernel, cudaFuncCache config);
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel, int threads, size_t shared);
cudaError_t __sl_cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int holds);
}

// What `kernel<<<grid, block, shared, stream>>>(...)` becomes.
inline void __sl_launch(const void *kernel, dim3 grid, dim3 block, size_t shared, cudaStream_t stream,
                        void **arguments) {
    __sl_cudaLaunchKernel(kernel, &grid, &block, arguments, shared, stream);
}

template <class T>
cudaError_t cudaLaunchKernel(T *kernel, dim3 grid, dim3 block, void **arguments, size_t shared = 0,
                             cudaStream_t stream = 0) {
    return __sl_cudaLaunchKernel((const void *)kernel, &grid, &block, arguments, shared, stream);
}
template <class T>
cudaError_t cudaLaunchCooperativeKernel(T *kernel, dim3 grid, dim3 block, void **arguments, size_t shared = 0,
                                        cudaStream_t stream = 0) {
    return __sl_cudaLaunchCooperativeKernel((const void *)kernel, &grid, &block, arguments, shared, stream);
}

template <class T> cudaError_t cudaFuncSetAttribute(T *kernel, cudaFuncAttribute attribute, int value) {
    return cudaFuncSetAttribute((const void *)kernel, attribute, value);
}
template <class T> cudaError_t cudaFuncSetCacheConfig(T *kernel, cudaFuncCache config) {
    return cudaFuncSetCacheConfig((const void *)kernel, config);
}
template <class T> cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, T *kernel) {
    return cudaFuncGetAttributes(attributes, (const void *)kernel);
}
template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T *kernel, int threads, size_t shared) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, threads, shared);
}
template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, T *kernel, int threads,
                                                                   size_t shared, unsigned flags) {
    if (flags > cudaOccupancyDisableCachingOverride) return __sl_cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(false);
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, threads, shared);
}

// The largest block size that keeps the most threads resident.
template <class T, class SharedFor>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *grid, int *block, T *kernel, SharedFor shared_for,
                                                           int limit = 0) {
    if (!grid || !block) return cudaErrorInvalidValue;
    cudaFuncAttributes attributes;
    cudaError_t status = cudaFuncGetAttributes(&attributes, (const void *)kernel);
    if (status != cudaSuccess) return status;
    if (limit <= 0 || limit > attributes.maxThreadsPerBlock) limit = attributes.maxThreadsPerBlock;
    int most = 0;
    *grid = *block = 0;
    for (int whole = (limit + 31) / 32 * 32; whole > 0; whole -= 32) {
        int threads = whole < limit ? whole : limit, blocks = 0;
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, (const void *)kernel, threads, shared_for(threads));
        if (blocks * threads <= most) continue;
        most = blocks * threads;
        *block = threads;
        *grid = blocks * __sl_device_attribute(cudaDevAttrMultiProcessorCount, 0);
    }
    return cudaSuccess;
}
template <class T>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *grid, int *block, T *kernel, size_t shared = 0, int limit = 0) {
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(grid, block, kernel, [=](int) { return shared; }, limit);
}
