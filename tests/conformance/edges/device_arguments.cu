// What the calls about devices, streams, events and kernels refuse.
#include "try.h"

__global__ void nothing() {}
__global__ void tuned() {}
void on_host(void *) {}

int main() {
    int number;
    unsigned flags;
    size_t size;
    char id[32];
    float ms;
    cudaDeviceProp properties = {};
    TRY(cudaGetDeviceCount(nullptr));
    TRY(cudaGetDevice(nullptr));
    TRY(cudaSetDevice(-1));
    TRY(cudaGetDeviceProperties(nullptr, 0));
    TRY(cudaGetDeviceProperties(&properties, 9));
    TRY(cudaDeviceGetAttribute(&number, (cudaDeviceAttr)0, 0));
    TRY(cudaDeviceGetAttribute(&number, (cudaDeviceAttr)999, 0));
    TRY(cudaDeviceGetAttribute(&number, cudaDevAttrWarpSize, 9));
    TRY(cudaDeviceGetAttribute(nullptr, cudaDevAttrWarpSize, 0));
    TRY(cudaChooseDevice(nullptr, &properties));
    TRY(cudaChooseDevice(&number, nullptr));
    TRY(cudaInitDevice(9, 0, 0));
    TRY(cudaInitDevice(0, 0, 8));
    TRY(cudaSetDeviceFlags(3));
    TRY(cudaSetDeviceFlags(7));
    TRY(cudaSetDeviceFlags(0x20));
    TRY(cudaSetDeviceFlags(0x100));
    TRY(cudaSetDeviceFlags(cudaDeviceScheduleYield | cudaDeviceMapHost));
    TRY(cudaGetDeviceFlags(&flags));
    printf("flags %u\n", flags);
    TRY(cudaGetDeviceFlags(nullptr));
    TRY(cudaRuntimeGetVersion(nullptr));
    TRY(cudaDriverGetVersion(nullptr));
    TRY(cudaDeviceGetPCIBusId(id, 4, 0));
    TRY(cudaDeviceGetPCIBusId(id, 0, 0));
    TRY(cudaDeviceGetPCIBusId(nullptr, 32, 0));
    TRY(cudaDeviceGetPCIBusId(id, 32, 9));
    TRY(cudaDeviceGetByPCIBusId(&number, "0000:ee:1f.0"));
    TRY(cudaDeviceCanAccessPeer(&number, 0, 0));
    TRY(cudaDeviceCanAccessPeer(&number, 0, 9));
    TRY(cudaDeviceGetP2PAttribute(&number, cudaDevP2PAttrAccessSupported, 0, 0));
    TRY(cudaDeviceGetP2PAttribute(&number, cudaDevP2PAttrAccessSupported, 0, 9));
    TRY(cudaDeviceEnablePeerAccess(9, 0));
    TRY(cudaDeviceEnablePeerAccess(0, 1));
    TRY(cudaDeviceDisablePeerAccess(0));
    TRY(cudaDeviceDisablePeerAccess(9));
    TRY(cudaDeviceSetCacheConfig((cudaFuncCache)4));
    TRY(cudaDeviceSetSharedMemConfig((cudaSharedMemConfig)3));
    TRY(cudaDeviceSetLimit((cudaLimit)50, 1));
    TRY(cudaDeviceGetLimit(&size, (cudaLimit)50));
    TRY(cudaDeviceGetLimit(nullptr, cudaLimitStackSize));
    TRY(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20));
    TRY(cudaDeviceSetLimit(cudaLimitStackSize, 2001));
    cudaDeviceGetLimit(&size, cudaLimitStackSize);
    printf("stack %zu\n", size);
    TRY(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 256));
    TRY(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 1 << 30));
    TRY(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 1 << 20));

    cudaStream_t stream = new_stream(), other;
    TRY(cudaStreamCreate(nullptr));
    TRY(cudaStreamCreateWithPriority(&other, 2, 0));
    TRY(cudaStreamCreateWithPriority(&other, 0, 100));
    cudaStreamGetPriority(other, &number);
    printf("priority %d\n", number);
    TRY(cudaStreamGetFlags(stream, nullptr));
    TRY(cudaStreamGetPriority(stream, nullptr));
    TRY(cudaStreamGetFlags(cudaStreamPerThread, &flags));
    printf("flags %u\n", flags);
    TRY(cudaStreamDestroy(cudaStreamLegacy));
    TRY(cudaStreamDestroy(cudaStreamPerThread));
    TRY(cudaDeviceGetStreamPriorityRange(nullptr, nullptr));
    TRY(cudaLaunchHostFunc(stream, nullptr, nullptr));
    TRY(cudaStreamAddCallback(stream, nullptr, nullptr, 0));
    cudaStreamAttrValue value = {};
    TRY(cudaStreamSetAttribute(stream, cudaLaunchAttributeCooperative, &value));
    TRY(cudaStreamGetAttribute(stream, cudaLaunchAttributeCooperative, &value));
    TRY(cudaStreamSetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value));
    TRY(cudaStreamGetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value));
    value.accessPolicyWindow = {on_device(KB), KB, 2.0f, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
    TRY(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value));
    value.accessPolicyWindow.hitRatio = 0.5f;
    TRY(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value));

    cudaEvent_t event = new_event();
    TRY(cudaEventCreate(nullptr));
    TRY(cudaEventCreateWithFlags(&event, 8));
    TRY(cudaEventDestroy(nullptr));
    TRY(cudaEventRecord(nullptr, stream));
    TRY(cudaEventQuery(nullptr));
    TRY(cudaEventSynchronize(nullptr));
    TRY(cudaStreamWaitEvent(stream, nullptr, 0));
    event = new_event();
    TRY(cudaEventRecordWithFlags(event, stream, 2));
    TRY(cudaEventRecordWithFlags(event, stream, cudaEventRecordExternal));
    TRY(cudaEventRecord(event, stream));
    TRY(cudaStreamWaitEvent(stream, event, cudaEventWaitExternal));
    cudaDeviceSynchronize();
    TRY(cudaEventElapsedTime(nullptr, event, event));
    TRY(cudaEventElapsedTime(&ms, event, nullptr));

    cudaFuncAttributes attributes;
    TRY(cudaFuncGetAttributes(nullptr, nothing));
    TRY(cudaFuncGetAttributes(&attributes, (const void *)nullptr));
    TRY(cudaFuncGetAttributes(&attributes, on_host));
    TRY(cudaFuncSetAttribute(tuned, (cudaFuncAttribute)3, 0));
    TRY(cudaFuncSetAttribute(tuned, cudaFuncAttributeMaxDynamicSharedMemorySize, -1));
    TRY(cudaFuncSetAttribute(tuned, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
    TRY(cudaFuncSetAttribute(tuned, cudaFuncAttributePreferredSharedMemoryCarveout, -2));
    TRY(cudaFuncSetAttribute(tuned, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
    cudaFuncGetAttributes(&attributes, tuned);
    printf("carveout %d\n", attributes.preferredShmemCarveout);
    TRY(cudaFuncSetCacheConfig(tuned, (cudaFuncCache)4));
    TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(nullptr, nothing, 32, 0));
    TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, nothing, 0, 0));
    TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&number, nothing, 2048, 0));
    TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&number, nothing, 32, 0, 4));
    TRY(cudaOccupancyMaxPotentialBlockSize(nullptr, &number, nothing));
    TRY(cudaLaunchKernel((const void *)nullptr, 1, 1, nullptr, 0, stream));
    TRY(cudaLaunchKernel((const void *)on_host, 1, 1, nullptr, 0, stream));
    TRY(cudaLaunchKernel((const void *)nothing, 1, 1, nullptr, 0, stream));
    TRY(cudaLaunchKernel((const void *)spin, 1, 1, nullptr, 0, stream));
    TRY(cudaDeviceSynchronize());
}
