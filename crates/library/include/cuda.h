// Many runtime programs include this without calling the driver API, which is not simulated.
#pragma once
#include <prelude.h>

#define CUDA_VERSION CUDART_VERSION
#define __SL_DRIVER __SL_UNAVAILABLE("the CUDA driver API")

__SL_DRIVER typedef int CUresult, CUdevice, CUdeviceptr, CUcontext, CUmodule, CUfunction, CUstream, CUevent;
__SL_DRIVER int cuInit(...), cuDriverGetVersion(...), cuDeviceGet(...), cuDeviceGetCount(...), cuDeviceGetName(...),
    cuDeviceGetAttribute(...), cuCtxCreate(...), cuCtxDestroy(...), cuCtxSynchronize(...), cuCtxGetCurrent(...),
    cuCtxSetCurrent(...), cuModuleLoad(...), cuModuleLoadData(...), cuModuleGetFunction(...), cuLaunchKernel(...),
    cuMemAlloc(...), cuMemFree(...), cuMemGetInfo(...), cuMemcpyHtoD(...), cuMemcpyDtoH(...), cuStreamCreate(...),
    cuStreamSynchronize(...), cuStreamWaitValue32(...), cuStreamWriteValue32(...), cuEventCreate(...),
    cuGetErrorString(...);
