// What the calls about graphs and captures refuse.
#include "try.h"

__global__ void nothing() {}

int main() {
    cudaStream_t stream = new_stream();
    char *device = on_device(MB), *host = pinned(MB), *managed;
    cudaMallocManaged(&managed, MB);
    cudaGraph_t graph, other;
    cudaGraphNode_t first, second, foreign, node;
    cudaGraphExec_t exec, spare;
    size_t count;
    TRY(cudaGraphCreate(&graph, 1));
    TRY(cudaGraphCreate(nullptr, 0));
    TRY(cudaGraphDestroy(nullptr));
    TRY(cudaGraphClone(&other, nullptr));
    cudaGraphCreate(&graph, 0);
    cudaGraphCreate(&other, 0);
    cudaGraphAddEmptyNode(&first, graph, nullptr, 0);
    cudaGraphAddEmptyNode(&second, graph, &first, 1);
    cudaGraphAddEmptyNode(&foreign, other, nullptr, 0);
    cudaGraphNode_t twice[] = {first, first};
    TRY(cudaGraphAddEmptyNode(&node, nullptr, nullptr, 0));
    TRY(cudaGraphAddEmptyNode(&node, graph, nullptr, 1));
    TRY(cudaGraphAddEmptyNode(&node, graph, twice, 2));
    TRY(cudaGraphAddEmptyNode(&node, graph, &foreign, 1));
    TRY(cudaGraphAddDependencies(graph, &first, &second, nullptr, 1));
    TRY(cudaGraphAddDependencies(graph, &first, &first, nullptr, 1));
    TRY(cudaGraphAddDependencies(graph, nullptr, nullptr, nullptr, 0));
    TRY(cudaGraphGetNodes(graph, nullptr, nullptr));
    TRY(cudaGraphGetNodes(nullptr, nullptr, &count));
    cudaKernelNodeParams kernel = {};
    TRY(cudaGraphAddKernelNode(&node, graph, nullptr, 0, nullptr));
    TRY(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel));
    kernel.func = (void *)nothing;
    kernel.gridDim = 1;
    kernel.blockDim = 2048;
    TRY(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel));
    kernel.blockDim = 32;
    TRY(cudaGraphKernelNodeSetParams(first, &kernel));
    cudaMemsetParams fill = {device, 0, 0, 3, 16, 1};
    TRY(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &fill));
    fill = {device, 0, 0, 4, 16, 0};
    TRY(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &fill));
    fill = {device + 1, 0, 0, 4, 16, 1};
    TRY(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &fill));
    fill = {device, 0, 0x100, 1, 16, 1};
    TRY(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &fill));
    TRY(cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, device, host, 0, cudaMemcpyDefault));
    TRY(cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, device, host, 2 * MB, cudaMemcpyDefault));
    cudaHostNodeParams function = {};
    TRY(cudaGraphAddHostNode(&node, graph, nullptr, 0, &function));

    TRY(cudaGraphInstantiate(&exec, nullptr, 0));
    TRY(cudaGraphInstantiate(&spare, other, 0x100));
    TRY(cudaGraphInstantiate(&spare, other, 2));
    TRY(cudaGraphInstantiate(&spare, other, 8));
    TRY(cudaGraphInstantiate(&exec, other, 0));
    TRY(cudaGraphLaunch(nullptr, stream));
    TRY(cudaGraphUpload(nullptr, stream));
    TRY(cudaGraphUpload(exec, stream));
    TRY(cudaGraphExecDestroy(nullptr));
    TRY(cudaGraphExecUpdate(exec, other, nullptr));
    TRY(cudaGraphExecKernelNodeSetParams(exec, foreign, &kernel));

    cudaStreamCaptureStatus status;
    TRY(cudaStreamBeginCapture(stream, (cudaStreamCaptureMode)3));
    TRY(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
    TRY(cudaStreamIsCapturing(stream, nullptr));
    TRY(cudaStreamGetCaptureInfo(stream, nullptr));
#define CAPTURING(...)                                                 \
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);       \
    TRY(__VA_ARGS__);                                                  \
    cudaStreamIsCapturing(stream, &status);                            \
    printf("  status %d, ends with %d\n", (int)status, (int)cudaStreamEndCapture(stream, &graph)); \
    cudaGetLastError()
    cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0};
    cudaStream_t made;
    cudaEvent_t event;
    int number;
    char *plain = pageable(KB);
    CAPTURING(cudaGraphLaunch(exec, stream));
    CAPTURING(cudaGraphUpload(exec, stream));
    CAPTURING(cudaGraphInstantiate(&spare, other, 0));
    CAPTURING(cudaMemPrefetchAsync(managed, MB, gpu, 0, stream));
    CAPTURING(cudaMemAdvise(managed, MB, cudaMemAdviseSetReadMostly, gpu));
    CAPTURING(cudaMemset(device, 0, 8));
    CAPTURING(cudaMemcpyAsync(plain, device, 8, cudaMemcpyDefault, stream));
    CAPTURING(cudaMemcpyAsync(device, host, 2 * MB, cudaMemcpyDefault, stream));
    CAPTURING(cudaLaunchKernel((const void *)nothing, 1, 2048, nullptr, 0, stream));
    CAPTURING(cudaMemGetInfo(&count, &count));
    CAPTURING(cudaStreamCreate(&made));
    CAPTURING(cudaStreamDestroy(made));
    CAPTURING(cudaEventCreate(&event));
    CAPTURING(cudaEventDestroy(event));
    CAPTURING(cudaStreamGetPriority(stream, &number));
    CAPTURING(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
    CAPTURING(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
    CAPTURING(cudaFree(nullptr));
    TRY(cudaDeviceSynchronize());
}
