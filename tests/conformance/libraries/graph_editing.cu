// Changing a graph's nodes, nodes for events and memory, capture into a given graph, and attributes.
#include "../probe.h"

__global__ void add(int *value, int step) { *value += step; }
void note(void *text) { printf("host: %s\n", (char *)text); }

int *value;
cudaStream_t stream;

void run(const char *what, cudaGraphExec_t exec) {
    cudaGraphLaunch(exec, stream);
    cudaStreamSynchronize(stream);
    printf("%s: %d\n", what, *value);
}

int main() {
    value = (int *)pinned(8), stream = new_stream();
    value[0] = 0, value[1] = 700;
    cudaEvent_t inner = new_event();
    cudaGraph_t graph, clone;
    cudaGraphExec_t exec;
    cudaGraphNode_t nodes[4], host, twin;
    size_t count = 4;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    add<<<1, 1, 0, stream>>>(value, 1);
    cudaEventRecordWithFlags(inner, stream, cudaEventRecordExternal);
    add<<<1, 1, 0, stream>>>(value, 10);
    cudaStreamCaptureStatus status;
    const cudaGraphNode_t *last;
    cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &last, nullptr, &count);
    cudaHostNodeParams noting = {note, (void *)"first"};
    cudaGraphAddHostNode(&host, graph, last, count, &noting);
    cudaStreamUpdateCaptureDependencies(stream, &host, nullptr, 1, cudaStreamSetCaptureDependencies);
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    int *spare;
    show("allocating in a relaxed thread", cudaMalloc(&spare, 4));
    cudaThreadExchangeStreamCaptureMode(&mode);
    show("the capture", cudaStreamEndCapture(stream, &graph));
    count = 4;
    cudaGraphGetNodes(graph, nodes, &count);
    for (size_t i = 0; i < count; i++) {
        cudaGraphNodeType type;
        size_t before;
        cudaGraphNodeGetType(nodes[i], &type);
        cudaGraphNodeGetDependencies(nodes[i], nullptr, nullptr, &before);
        printf("type %d after %zu\n", type, before);
    }
    cudaGraphInstantiate(&exec, graph);
    run("as captured", exec);
    show("its event", cudaEventQuery(inner));

    cudaKernelNodeParams kernel;
    cudaGraphKernelNodeGetParams(nodes[2], &kernel);
    int step = *(int *)kernel.kernelParams[1] * 10;
    void *arguments[] = {kernel.kernelParams[0], &step};
    kernel.kernelParams = arguments;
    cudaGraphExecKernelNodeSetParams(exec, nodes[2], &kernel);
    noting.userData = (void *)"second";
    cudaGraphExecHostNodeSetParams(exec, host, &noting);
    cudaGraphNodeSetEnabled(exec, nodes[0], 0);
    run("changed", exec);

    cudaGraphClone(&clone, graph);
    cudaGraphNodeFindInClone(&twin, host, clone);
    cudaGraphDestroyNode(twin);
    cudaGraphNodeFindInClone(&twin, nodes[2], clone);
    cudaStreamBeginCaptureToGraph(stream, clone, &twin, nullptr, 1, cudaStreamCaptureModeGlobal);
    add<<<1, 1, 0, stream>>>(value, 1000);
    cudaStreamEndCapture(stream, &clone);
    cudaGraphInstantiate(&exec, clone);
    run("a clone, extended", exec);

    cudaGraphCreate(&graph, 0);
    cudaGraphNodeParams allocating = {cudaGraphNodeTypeMemAlloc};
    allocating.alloc.poolProps.allocType = cudaMemAllocationTypePinned;
    allocating.alloc.poolProps.location.type = cudaMemLocationTypeDevice;
    allocating.alloc.bytesize = 4;
    cudaGraphAddNode(nodes, graph, nullptr, nullptr, 0, &allocating);
    void *own = allocating.alloc.dptr;
    cudaGraphAddMemcpyNode1D(nodes + 1, graph, nodes, 1, own, value + 1, 4, cudaMemcpyDefault);
    cudaGraphAddMemcpyNode1D(nodes + 2, graph, nodes + 1, 1, value, own, 4, cudaMemcpyDefault);
    cudaGraphInstantiate(&exec, graph);
    for (int round = 0; round < 2; round++) {
        run("through its own memory", exec);
        show("freeing that", cudaFreeAsync(own, stream));
        value[1]++;
    }

    cudaLaunchAttribute attribute = {cudaLaunchAttributeCooperative};
    attribute.val.cooperative = 1;
    cudaLaunchConfig_t config = {dim3(1 << 20), dim3(1), 0, stream, &attribute, 1};
    show("too many cooperating blocks", cudaLaunchKernelEx(&config, add, value, 1));
    cudaStreamAttrValue window = {}, seen;
    window.accessPolicyWindow = {spare, 4, 0.5f, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
    cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &window);
    cudaStreamGetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &seen);
    printf("%g\n", seen.accessPolicyWindow.hitRatio);
}
