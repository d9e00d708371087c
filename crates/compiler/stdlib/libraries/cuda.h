// Many runtime programs include this. Of the driver API, it has only the start and the questions about devices.
#pragma once
#include <prelude.h>

#define CUDA_VERSION CUDART_VERSION

// The driver's codes are the runtime's.
enum cudaError_enum {
    CUDA_SUCCESS, CUDA_ERROR_INVALID_VALUE, CUDA_ERROR_OUT_OF_MEMORY, CUDA_ERROR_NOT_INITIALIZED,
    CUDA_ERROR_NO_DEVICE = 100, CUDA_ERROR_INVALID_DEVICE
};
typedef cudaError_enum CUresult;
typedef int CUdevice;
typedef cudaStream_t CUstream;
typedef cudaEvent_t CUevent;

inline CUresult cuInit(unsigned flags) { return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS; }
inline CUresult cuDriverGetVersion(int *version) { return (CUresult)cudaDriverGetVersion(version); }
inline CUresult cuDeviceGetCount(int *count) { return (CUresult)cudaGetDeviceCount(count); }

inline CUresult cuDeviceGet(CUdevice *device, int number) {
    int count = 0;
    cudaGetDeviceCount(&count);
    return number >= 0 && number < count ? (*device = number, CUDA_SUCCESS) : CUDA_ERROR_INVALID_DEVICE;
}

inline CUresult cuDeviceGetName(char *name, int length, CUdevice device) {
    cudaDeviceProp properties;
    cudaError_t status = cudaGetDeviceProperties(&properties, device);
    if (status == cudaSuccess) snprintf(name, length, "%s", properties.name);
    return (CUresult)status;
}

inline CUresult cuGetErrorString(CUresult error, const char **text) {
    return *text = cudaGetErrorString((cudaError_t)error), CUDA_SUCCESS;
}
