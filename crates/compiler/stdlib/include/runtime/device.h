// Choosing a GPU, and what it reports about itself.
#pragma once

// Each attribute, its number, and the field of cudaDeviceProp that holds it.
#define __SL_ATTRIBUTES(X) \
    X(cudaDevAttrMaxThreadsPerBlock, 1, maxThreadsPerBlock) \
    X(cudaDevAttrMaxBlockDimX, 2, maxThreadsDim[0]) \
    X(cudaDevAttrMaxBlockDimY, 3, maxThreadsDim[1]) \
    X(cudaDevAttrMaxBlockDimZ, 4, maxThreadsDim[2]) \
    X(cudaDevAttrMaxGridDimX, 5, maxGridSize[0]) \
    X(cudaDevAttrMaxGridDimY, 6, maxGridSize[1]) \
    X(cudaDevAttrMaxGridDimZ, 7, maxGridSize[2]) \
    X(cudaDevAttrMaxSharedMemoryPerBlock, 8, sharedMemPerBlock) \
    X(cudaDevAttrTotalConstantMemory, 9, totalConstMem) \
    X(cudaDevAttrWarpSize, 10, warpSize) \
    X(cudaDevAttrMaxPitch, 11, memPitch) \
    X(cudaDevAttrMaxRegistersPerBlock, 12, regsPerBlock) \
    X(cudaDevAttrClockRate, 13, clockRate) \
    X(cudaDevAttrTextureAlignment, 14, textureAlignment) \
    X(cudaDevAttrGpuOverlap, 15, deviceOverlap) \
    X(cudaDevAttrMultiProcessorCount, 16, multiProcessorCount) \
    X(cudaDevAttrKernelExecTimeout, 17, kernelExecTimeoutEnabled) \
    X(cudaDevAttrIntegrated, 18, integrated) \
    X(cudaDevAttrCanMapHostMemory, 19, canMapHostMemory) \
    X(cudaDevAttrComputeMode, 20, computeMode) \
    X(cudaDevAttrSurfaceAlignment, 30, surfaceAlignment) \
    X(cudaDevAttrConcurrentKernels, 31, concurrentKernels) \
    X(cudaDevAttrEccEnabled, 32, ECCEnabled) \
    X(cudaDevAttrPciBusId, 33, pciBusID) \
    X(cudaDevAttrPciDeviceId, 34, pciDeviceID) \
    X(cudaDevAttrTccDriver, 35, tccDriver) \
    X(cudaDevAttrMemoryClockRate, 36, memoryClockRate) \
    X(cudaDevAttrGlobalMemoryBusWidth, 37, memoryBusWidth) \
    X(cudaDevAttrL2CacheSize, 38, l2CacheSize) \
    X(cudaDevAttrMaxThreadsPerMultiProcessor, 39, maxThreadsPerMultiProcessor) \
    X(cudaDevAttrAsyncEngineCount, 40, asyncEngineCount) \
    X(cudaDevAttrUnifiedAddressing, 41, unifiedAddressing) \
    X(cudaDevAttrPciDomainId, 50, pciDomainID) \
    X(cudaDevAttrTexturePitchAlignment, 51, texturePitchAlignment) \
    X(cudaDevAttrComputeCapabilityMajor, 75, major) \
    X(cudaDevAttrComputeCapabilityMinor, 76, minor) \
    X(cudaDevAttrStreamPrioritiesSupported, 78, streamPrioritiesSupported) \
    X(cudaDevAttrGlobalL1CacheSupported, 79, globalL1CacheSupported) \
    X(cudaDevAttrLocalL1CacheSupported, 80, localL1CacheSupported) \
    X(cudaDevAttrMaxSharedMemoryPerMultiprocessor, 81, sharedMemPerMultiprocessor) \
    X(cudaDevAttrMaxRegistersPerMultiprocessor, 82, regsPerMultiprocessor) \
    X(cudaDevAttrManagedMemory, 83, managedMemory) \
    X(cudaDevAttrIsMultiGpuBoard, 84, isMultiGpuBoard) \
    X(cudaDevAttrMultiGpuBoardGroupID, 85, multiGpuBoardGroupID) \
    X(cudaDevAttrHostNativeAtomicSupported, 86, hostNativeAtomicSupported) \
    X(cudaDevAttrSingleToDoublePrecisionPerfRatio, 87, singleToDoublePrecisionPerfRatio) \
    X(cudaDevAttrPageableMemoryAccess, 88, pageableMemoryAccess) \
    X(cudaDevAttrConcurrentManagedAccess, 89, concurrentManagedAccess) \
    X(cudaDevAttrComputePreemptionSupported, 90, computePreemptionSupported) \
    X(cudaDevAttrCanUseHostPointerForRegisteredMem, 91, canUseHostPointerForRegisteredMem) \
    X(cudaDevAttrCooperativeLaunch, 95, cooperativeLaunch) \
    X(cudaDevAttrCooperativeMultiDeviceLaunch, 96, cooperativeMultiDeviceLaunch) \
    X(cudaDevAttrMaxSharedMemoryPerBlockOptin, 97, sharedMemPerBlockOptin) \
    X(cudaDevAttrHostRegisterSupported, 99, hostRegisterSupported) \
    X(cudaDevAttrPageableMemoryAccessUsesHostPageTables, 100, pageableMemoryAccessUsesHostPageTables) \
    X(cudaDevAttrDirectManagedMemAccessFromHost, 101, directManagedMemAccessFromHost) \
    X(cudaDevAttrMaxBlocksPerMultiprocessor, 106, maxBlocksPerMultiProcessor) \
    X(cudaDevAttrMaxPersistingL2CacheSize, 108, persistingL2CacheMaxSize) \
    X(cudaDevAttrMaxAccessPolicyWindowSize, 109, accessPolicyMaxWindowSize) \
    X(cudaDevAttrReservedSharedMemoryPerBlock, 111, reservedSharedMemPerBlock) \
    X(cudaDevAttrMemoryPoolsSupported, 115, memoryPoolsSupported)

#define __SL_NUMBER(name, number, field) name = number,
#define __SL_FIELD(name, number, field) p->field = __sl_device_attribute(number, device);

enum cudaDeviceAttr { __SL_ATTRIBUTES(__SL_NUMBER) };

struct cudaUUID_t { char bytes[16]; };

struct cudaDeviceProp {
    char name[256];
    cudaUUID_t uuid;
    size_t totalGlobalMem, sharedMemPerBlock, totalConstMem, memPitch, textureAlignment, surfaceAlignment,
        texturePitchAlignment, sharedMemPerMultiprocessor, sharedMemPerBlockOptin, reservedSharedMemPerBlock;
    int maxThreadsDim[3], maxGridSize[3], maxThreadsPerBlock, warpSize, regsPerBlock, clockRate,
        deviceOverlap, multiProcessorCount, kernelExecTimeoutEnabled, integrated, canMapHostMemory,
        computeMode, concurrentKernels, ECCEnabled, pciBusID, pciDeviceID, tccDriver, memoryClockRate,
        memoryBusWidth, l2CacheSize, maxThreadsPerMultiProcessor, asyncEngineCount, unifiedAddressing,
        pciDomainID, major, minor, streamPrioritiesSupported, globalL1CacheSupported, localL1CacheSupported,
        regsPerMultiprocessor, managedMemory, isMultiGpuBoard, multiGpuBoardGroupID,
        hostNativeAtomicSupported, singleToDoublePrecisionPerfRatio, pageableMemoryAccess,
        concurrentManagedAccess, computePreemptionSupported, canUseHostPointerForRegisteredMem,
        cooperativeLaunch, cooperativeMultiDeviceLaunch, hostRegisterSupported,
        pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost, maxBlocksPerMultiProcessor,
        persistingL2CacheMaxSize, accessPolicyMaxWindowSize, memoryPoolsSupported;
    // There are no textures here, so these stay 0.
    int maxTexture1D, maxTexture2D[2], maxTexture3D[3], maxTexture1DLayered[2], maxTexture2DLayered[3];
};

enum cudaComputeMode {
    cudaComputeModeDefault, cudaComputeModeExclusive, cudaComputeModeProhibited, cudaComputeModeExclusiveProcess
};
enum cudaLimit {
    cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize, cudaLimitDevRuntimeSyncDepth,
    cudaLimitDevRuntimePendingLaunchCount, cudaLimitMaxL2FetchGranularity, cudaLimitPersistingL2CacheSize
};
enum cudaFuncCache {
    cudaFuncCachePreferNone, cudaFuncCachePreferShared, cudaFuncCachePreferL1, cudaFuncCachePreferEqual
};
enum cudaSharedMemConfig {
    cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeFourByte, cudaSharedMemBankSizeEightByte
};
enum cudaDeviceP2PAttr {
    cudaDevP2PAttrPerformanceRank = 1, cudaDevP2PAttrAccessSupported, cudaDevP2PAttrNativeAtomicSupported
};

#define cudaDeviceScheduleAuto 0x00
#define cudaDeviceScheduleSpin 0x01
#define cudaDeviceScheduleYield 0x02
#define cudaDeviceScheduleBlockingSync 0x04
#define cudaDeviceBlockingSync 0x04
#define cudaDeviceScheduleMask 0x07
#define cudaDeviceMapHost 0x08
#define cudaDeviceLmemResizeToMax 0x10

extern "C" {
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDevice(int *device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaSetDeviceFlags(unsigned flags);
cudaError_t cudaGetDeviceFlags(unsigned *flags);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaDeviceReset();
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device);
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value);
cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit);
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config);
cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *config);
cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer);
cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags);
cudaError_t cudaDeviceDisablePeerAccess(int peer);
cudaError_t cudaRuntimeGetVersion(int *version);
cudaError_t __sl_cudaGetDeviceProperties(char *name, size_t *memory, int device);
cudaError_t cudaDeviceGetP2PAttribute(int *value, cudaDeviceP2PAttr attribute, int from, int to);
cudaError_t __sl_cudaChooseDevice(int holds), __sl_cudaDeviceGetPCIBusId(int holds);
cudaError_t __sl_cudaDeviceSetSharedMemConfig(int holds);
int __sl_device_attribute(int attribute, int device);
}

inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp *p, int device) {
    if (!p) return __sl_cudaGetDeviceProperties(nullptr, nullptr, device);
    __builtin_memset(p, 0, sizeof *p);
    cudaError_t status = __sl_cudaGetDeviceProperties(p->name, &p->totalGlobalMem, device);
    if (status == cudaSuccess) { __SL_ATTRIBUTES(__SL_FIELD) }
    return status;
}

// All simulated GPUs are alike.
inline cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *wanted) {
    if (device) *device = 0;
    return __sl_cudaChooseDevice(device && wanted);
}

inline cudaError_t cudaDeviceGetPCIBusId(char *id, int length, int device) {
    int bus;
    if (cudaError_t status = cudaDeviceGetAttribute(&bus, cudaDevAttrPciBusId, device)) return status;
    return __sl_cudaDeviceGetPCIBusId(id && length > 0 && snprintf(id, length, "0000:%02X:00.0", bus) < length);
}

// The bank size changes nothing that is modelled.
inline cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
    return __sl_cudaDeviceSetSharedMemConfig((unsigned)config <= cudaSharedMemBankSizeEightByte);
}
inline cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *config) {
    *config = cudaSharedMemBankSizeFourByte;
    return cudaSuccess;
}

inline cudaError_t cudaDriverGetVersion(int *version) { return cudaRuntimeGetVersion(version); }
inline cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
inline cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
inline cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) { return cudaDeviceSetLimit(limit, value); }
inline cudaError_t cudaThreadSetCacheConfig(cudaFuncCache config) { return cudaDeviceSetCacheConfig(config); }
