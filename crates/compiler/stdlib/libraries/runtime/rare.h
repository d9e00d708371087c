// The parts of the runtime API that few programs use. They join the prelude when a program names one.
#pragma once
#include <runtime/attributes.h>
#include <runtime/dependent.h>
#include <runtime/graph_editing.h>
#include <runtime/memory_queries.h>
#include <runtime/more_memory.h>

extern "C" cudaError_t __sl_cudaInitDevice(int device), __sl_cudaDeviceGetByPCIBusId();

inline cudaError_t cudaInitDevice(int device, unsigned, unsigned) { return __sl_cudaInitDevice(device); }

inline cudaError_t cudaSetValidDevices(int *devices, int count) { return count > 0 ? cudaSetDevice(*devices) : cudaSuccess; }

inline cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *wanted) {
    int count = 0;
    char id[16];
    cudaGetDeviceCount(&count);
    for (int each = 0; each < count; each++)
        if (!cudaDeviceGetPCIBusId(id, sizeof id, each) && !strcasecmp(id, wanted)) return *device = each, cudaSuccess;
    return __sl_cudaDeviceGetByPCIBusId();
}

template <class T> cudaError_t cudaFuncSetSharedMemConfig(T *, cudaSharedMemConfig) { return cudaSuccess; }

template <class T>
cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int *grid, int *block, T *kernel, size_t shared = 0, int limit = 0,
                                                        unsigned = 0) {
    return cudaOccupancyMaxPotentialBlockSize(grid, block, kernel, shared, limit);
}
template <class T, class SharedFor>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int *grid, int *block, T *kernel, SharedFor shared_for,
                                                                    int limit = 0, unsigned = 0) {
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(grid, block, kernel, shared_for, limit);
}

template <class T> cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *bytes, T *kernel, int blocks, int threads) {
    *bytes = 0;
    for (size_t step = 1 << 18; step > 0; step /= 2) {
        int fitting = 0;
        if (cudaError_t status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&fitting, kernel, threads, *bytes + step))
            return status;
        if (fitting >= blocks) *bytes += step;
    }
    return cudaSuccess;
}
