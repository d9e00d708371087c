// Asking about a graph's nodes and changing them; nodes for events and memory; capture into a given graph.
#pragma once
#include <runtime/graph_resources.h>

enum cudaStreamUpdateCaptureDependenciesFlags { cudaStreamAddCaptureDependencies, cudaStreamSetCaptureDependencies };
enum cudaGraphDebugDotFlags { cudaGraphDebugDotFlagsVerbose = 1, cudaGraphDebugDotFlagsKernelNodeParams = 4 };
enum cudaGraphInstantiateResult { cudaGraphInstantiateSuccess, cudaGraphInstantiateError };
constexpr int cudaGraphInstantiateFlagUpload = 2, cudaGraphInstantiateFlagUseNodePriority = 8;

// The other ports and types are left out, so that naming one is refused.
enum cudaGraphDependencyType { cudaGraphDependencyTypeDefault };
constexpr int cudaGraphKernelNodePortDefault = 0;
struct cudaGraphEdgeData { unsigned char from_port, to_port, type, reserved[5]; };
struct cudaMemAllocNodeParams {
    cudaMemPoolProps poolProps;
    const struct cudaMemAccessDesc *accessDescs;
    size_t accessDescCount, bytesize;
    void *dptr;
};
struct cudaMemFreeNodeParams { void *dptr; };
struct cudaMemcpyNodeParams { int flags; cudaMemcpy3DParms copyParams; };
struct cudaChildGraphNodeParams { cudaGraph_t graph; };
struct cudaEventWaitNodeParams { cudaEvent_t event; };
struct cudaEventRecordNodeParams { cudaEvent_t event; };
struct cudaGraphInstantiateParams {
    unsigned long long flags;
    cudaStream_t uploadStream;
    cudaGraphNode_t errNode_out;
    cudaGraphInstantiateResult result_out;
};

struct cudaGraphNodeParams {
    cudaGraphNodeType type;
    union {
        long long reserved[29];
        cudaKernelNodeParams kernel;
        cudaMemcpyNodeParams memcpy;
        cudaMemsetParams memset;
        cudaHostNodeParams host;
        cudaChildGraphNodeParams graph;
        cudaEventWaitNodeParams eventWait;
        cudaEventRecordNodeParams eventRecord;
        cudaMemAllocNodeParams alloc;
        cudaMemFreeNodeParams free;
        cudaConditionalNodeParams conditional;
    };
};

extern "C" {
cudaError_t cudaGraphAddEventRecordNode(__SL_NEW_NODE, cudaEvent_t event);
cudaError_t cudaGraphAddEventWaitNode(__SL_NEW_NODE, cudaEvent_t event);
cudaError_t __sl_cudaGraphAddMemAllocNode(__SL_NEW_NODE, size_t bytes, int device, void **address);
cudaError_t cudaGraphAddMemFreeNode(__SL_NEW_NODE, void *address);
cudaError_t __sl_cudaGraphNodeGetParams(cudaGraphNode_t node, cudaGraphNodeType type, void *parameters);
cudaError_t __sl_cudaGraphNodeSetParams(cudaGraphExec_t, cudaGraphNode_t node, cudaGraphNodeType type, const void *parameters);
cudaError_t __sl_cudaGraphExecNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node, cudaGraphNodeType type,
                                            const void *parameters);
cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node, unsigned is_enabled);
cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node, unsigned *is_enabled);
cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count);
cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes, size_t *count);
cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *found, cudaGraphNode_t original, cudaGraph_t clone);
cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to, size_t count);
cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t *graph);
cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t exec, unsigned long long *flags);
cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node);
cudaError_t __sl_cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t *after,
                                               size_t count, cudaStreamCaptureMode mode);
cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *nodes, size_t count, unsigned flags = 0);
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode);
}

inline cudaError_t cudaGraphAddMemAllocNode(__SL_NEW_NODE, cudaMemAllocNodeParams *p) {
    return __sl_cudaGraphAddMemAllocNode(node, graph, after, count, p->bytesize, p->poolProps.location.id, &p->dptr);
}

inline cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams *p) {
    struct { void *address; size_t bytes, device; } found;
    if (cudaError_t status = __sl_cudaGraphNodeGetParams(node, cudaGraphNodeTypeMemAlloc, &found)) return status;
    cudaMemLocation place = {cudaMemLocationTypeDevice, (int)found.device};
    *p = {{cudaMemAllocationTypePinned, cudaMemHandleTypeNone, place}, nullptr, 0, found.bytes, found.address};
    return cudaSuccess;
}
inline cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void *address) {
    return __sl_cudaGraphNodeGetParams(node, cudaGraphNodeTypeMemFree, address);
}

inline cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams *p) {
    return __sl_cudaGraphNodeGetParams(node, cudaGraphNodeTypeKernel, p);
}

// `Given` is what a setter takes, and `address` leads from that to the parameters.
#define __SL_NODE_PARAMETERS(Kind, What, type, T, Given, address)                                                 \
    inline cudaError_t cudaGraph##Kind##NodeGet##What(cudaGraphNode_t node, T *p) {                               \
        return __sl_cudaGraphNodeGetParams(node, type, p);                                                        \
    }                                                                                                             \
    inline cudaError_t cudaGraph##Kind##NodeSet##What(cudaGraphNode_t node, Given p) {                            \
        return __sl_cudaGraphNodeSetParams(0, node, type, address);                                               \
    }                                                                                                             \
    inline cudaError_t cudaGraphExec##Kind##NodeSet##What(cudaGraphExec_t exec, cudaGraphNode_t node, Given p) {  \
        return __sl_cudaGraphExecNodeSetParams(exec, node, type, address);                                        \
    }
__SL_NODE_PARAMETERS(Memcpy, Params, cudaGraphNodeTypeMemcpy, cudaMemcpy3DParms, const cudaMemcpy3DParms *, p)
__SL_NODE_PARAMETERS(Memset, Params, cudaGraphNodeTypeMemset, cudaMemsetParams, const cudaMemsetParams *, p)
__SL_NODE_PARAMETERS(Host, Params, cudaGraphNodeTypeHost, cudaHostNodeParams, const cudaHostNodeParams *, p)
__SL_NODE_PARAMETERS(EventRecord, Event, cudaGraphNodeTypeEventRecord, cudaEvent_t, cudaEvent_t, &p)
__SL_NODE_PARAMETERS(EventWait, Event, cudaGraphNodeTypeWaitEvent, cudaEvent_t, cudaEvent_t, &p)

inline cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node, cudaGraph_t child) {
    return __sl_cudaGraphExecNodeSetParams(exec, node, cudaGraphNodeTypeGraph, &child);
}

inline cudaMemcpy3DParms __sl_line_copy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
    return {0, {}, {(void *)from, bytes, bytes, 1}, 0, {}, {to, bytes, bytes, 1}, {bytes, 1, 1}, kind};
}
inline cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void *to, const void *from, size_t bytes,
                                                  cudaMemcpyKind kind) {
    cudaMemcpy3DParms copy = __sl_line_copy(to, from, bytes, kind);
    return cudaGraphMemcpyNodeSetParams(node, &copy);
}
inline cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t exec, cudaGraphNode_t node, void *to,
                                                      const void *from, size_t bytes, cudaMemcpyKind kind) {
    cudaMemcpy3DParms copy = __sl_line_copy(to, from, bytes, kind);
    return cudaGraphExecMemcpyNodeSetParams(exec, node, &copy);
}

// `call` passes `parameters` on to the form that takes two addresses.
#define __SL_SYMBOL_COPIES(name, parameters, call)                                                                            \
    template <class T>                                                                                                        \
    cudaError_t name##ToSymbol(parameters, const T &symbol, const void *from, size_t bytes, size_t offset, cudaMemcpyKind kind) { \
        void *place;                                                                                                          \
        if (cudaError_t status = cudaGetSymbolAddress(&place, symbol)) return status;                                         \
        return name##1D(call, (char *)place + offset, from, bytes, kind);                                                     \
    }                                                                                                                         \
    template <class T>                                                                                                        \
    cudaError_t name##FromSymbol(parameters, void *to, const T &symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {   \
        void *place;                                                                                                          \
        if (cudaError_t status = cudaGetSymbolAddress(&place, symbol)) return status;                                         \
        return name##1D(call, to, (char *)place + offset, bytes, kind);                                                       \
    }
#define __SL_LIST(...) __VA_ARGS__
__SL_SYMBOL_COPIES(cudaGraphAddMemcpyNode, __SL_NEW_NODE, __SL_LIST(node, graph, after, count))
__SL_SYMBOL_COPIES(cudaGraphMemcpyNodeSetParams, cudaGraphNode_t node, node)
__SL_SYMBOL_COPIES(cudaGraphExecMemcpyNodeSetParams, __SL_LIST(cudaGraphExec_t exec, cudaGraphNode_t node), __SL_LIST(exec, node))

inline cudaError_t cudaGraphAddNode(__SL_NEW_NODE, cudaGraphNodeParams *p) {
    switch (p->type) {
    case cudaGraphNodeTypeKernel: return cudaGraphAddKernelNode(node, graph, after, count, &p->kernel);
    case cudaGraphNodeTypeMemcpy: return cudaGraphAddMemcpyNode(node, graph, after, count, &p->memcpy.copyParams);
    case cudaGraphNodeTypeMemset: return cudaGraphAddMemsetNode(node, graph, after, count, &p->memset);
    case cudaGraphNodeTypeHost: return cudaGraphAddHostNode(node, graph, after, count, &p->host);
    case cudaGraphNodeTypeGraph: return cudaGraphAddChildGraphNode(node, graph, after, count, p->graph.graph);
    case cudaGraphNodeTypeEmpty: return cudaGraphAddEmptyNode(node, graph, after, count);
    case cudaGraphNodeTypeWaitEvent: return cudaGraphAddEventWaitNode(node, graph, after, count, p->eventWait.event);
    case cudaGraphNodeTypeEventRecord: return cudaGraphAddEventRecordNode(node, graph, after, count, p->eventRecord.event);
    case cudaGraphNodeTypeMemAlloc: return cudaGraphAddMemAllocNode(node, graph, after, count, &p->alloc);
    case cudaGraphNodeTypeMemFree: return cudaGraphAddMemFreeNode(node, graph, after, count, p->free.dptr);
    case cudaGraphNodeTypeConditional: return __sl_cudaGraphAddNode(node, graph, after, count, &p->conditional);
    }
    return cudaErrorInvalidValue;
}

inline const void *__sl_parameters_in(cudaGraphNodeParams *p) {
    return p->type == cudaGraphNodeTypeMemcpy ? (void *)&p->memcpy.copyParams : p->reserved;
}
inline cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams *p) {
    return __sl_cudaGraphNodeSetParams(0, node, p->type, __sl_parameters_in(p));
}
inline cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node, cudaGraphNodeParams *p) {
    return __sl_cudaGraphExecNodeSetParams(exec, node, p->type, __sl_parameters_in(p));
}

inline cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *exec, cudaGraph_t graph, cudaGraphInstantiateParams *p) {
    cudaError_t status = cudaGraphInstantiate(exec, graph, p->flags);
    p->errNode_out = nullptr;
    p->result_out = status ? cudaGraphInstantiateError : cudaGraphInstantiateSuccess;
    return status;
}

// Writes the edges, and names each node by its handle.
inline cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path, unsigned) {
    size_t count = 0;
    if (cudaError_t status = cudaGraphGetEdges(graph, nullptr, nullptr, &count)) return status;
    FILE *file = fopen(path, "w");
    if (!file) return cudaErrorInvalidValue;
    cudaGraphNode_t *ends = new cudaGraphNode_t[2 * count + 1];
    cudaGraphGetEdges(graph, ends, ends + count, &count);
    fputs("digraph dot {\n", file);
    for (size_t i = 0; i < count; i++) fprintf(file, "\"%p\" -> \"%p\";\n", ends[i], ends[count + i]);
    fputs("}\n", file);
    fclose(file);
    delete[] ends;
    return cudaSuccess;
}

// The forms with data on the edges. All edges are of the default kind.
inline cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t *after,
                                                 const cudaGraphEdgeData *, size_t count, cudaStreamCaptureMode mode) {
    return __sl_cudaStreamBeginCaptureToGraph(stream, graph, after, count, mode);
}
inline cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *nodes,
                                                       const cudaGraphEdgeData *, size_t count, unsigned flags = 0) {
    return cudaStreamUpdateCaptureDependencies(stream, nodes, count, flags);
}
inline cudaError_t cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after,
                                    const cudaGraphEdgeData *, size_t count, cudaGraphNodeParams *p) {
    return cudaGraphAddNode(node, graph, after, count, p);
}
inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes, cudaGraphEdgeData *data, size_t *count) {
    if (data) memset(data, 0, *count * sizeof *data);
    return cudaGraphNodeGetDependencies(node, nodes, count);
}
inline cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes, cudaGraphEdgeData *data, size_t *count) {
    if (data) memset(data, 0, *count * sizeof *data);
    return cudaGraphNodeGetDependentNodes(node, nodes, count);
}
inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                                               const cudaGraphEdgeData *, size_t count) {
    return cudaGraphRemoveDependencies(graph, from, to, count);
}
