// Attributes of streams and launches. Those that would change the timeline and are not modelled are left out,
// so that naming one is refused. Hints for the L2 cache are kept, and change no time.
#pragma once

enum cudaAccessProperty { cudaAccessPropertyNormal, cudaAccessPropertyStreaming, cudaAccessPropertyPersisting };
enum cudaSynchronizationPolicy { cudaSyncPolicyAuto = 1, cudaSyncPolicySpin, cudaSyncPolicyYield, cudaSyncPolicyBlockingSync };

struct cudaAccessPolicyWindow {
    void *base_ptr;
    size_t num_bytes;
    float hitRatio;
    cudaAccessProperty hitProp, missProp;
};

enum cudaLaunchAttributeID {
    cudaLaunchAttributeIgnore, cudaLaunchAttributeAccessPolicyWindow, cudaLaunchAttributeCooperative,
    cudaLaunchAttributeSynchronizationPolicy, cudaLaunchAttributeProgrammaticStreamSerialization = 6,
    cudaLaunchAttributePriority = 8, cudaLaunchAttributePreferredSharedMemoryCarveout = 14,
    cudaStreamAttributeAccessPolicyWindow = 1, cudaStreamAttributeSynchronizationPolicy = 3, cudaStreamAttributePriority = 8,
    cudaKernelNodeAttributeAccessPolicyWindow = 1, cudaKernelNodeAttributePriority = 8,
    cudaKernelNodeAttributePreferredSharedMemoryCarveout = 14
};

union cudaLaunchAttributeValue {
    char pad[64];
    cudaAccessPolicyWindow accessPolicyWindow;
    int cooperative, priority, programmaticStreamSerializationAllowed;
    cudaSynchronizationPolicy syncPolicy;
    unsigned sharedMemCarveout;
    struct { unsigned x, y, z; } clusterDim;
};
typedef cudaLaunchAttributeID cudaStreamAttrID, cudaKernelNodeAttrID;
typedef cudaLaunchAttributeValue cudaStreamAttrValue, cudaKernelNodeAttrValue;

struct cudaLaunchAttribute {
    cudaLaunchAttributeID id;
    cudaLaunchAttributeValue val;
};

struct cudaLaunchConfig_t {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    cudaStream_t stream;
    cudaLaunchAttribute *attrs;
    unsigned numAttrs;
};

// Those that change the timeline. The runtime reads and writes this by its offsets.
struct __sl_launch_attributes { long overlaps, has_priority, priority; };

extern "C" {
cudaError_t __sl_cudaLaunchKernelExC(const void *kernel, const dim3 *grid, const dim3 *block, void **arguments, size_t shared,
                                     cudaStream_t stream, int is_cooperative, const __sl_launch_attributes *attributes);
cudaError_t __sl_cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, __sl_launch_attributes *attributes);
cudaError_t __sl_cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, const __sl_launch_attributes *attributes);
}

inline cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel, void **arguments) {
    auto [grid, block, shared, stream, attributes, count] = *config;
    __sl_launch_attributes asked = {};
    int is_cooperative = 0;
    for (cudaLaunchAttribute *each = attributes; each < attributes + count; each++) {
        if (each->id == cudaLaunchAttributeCooperative) is_cooperative = each->val.cooperative;
        if (each->id == cudaLaunchAttributeProgrammaticStreamSerialization) asked.overlaps = each->val.programmaticStreamSerializationAllowed;
        if (each->id == cudaLaunchAttributePriority) asked = {asked.overlaps, true, each->val.priority};
    }
    return __sl_cudaLaunchKernelExC(kernel, &grid, &block, arguments, shared, stream, is_cooperative, &asked);
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(Parameters...), Arguments &&...given) {
    return [&](Parameters... values) {
        void *arguments[] = {(void *)&values..., nullptr};
        return cudaLaunchKernelExC(config, (const void *)kernel, arguments);
    }(given...);
}

// The value of an attribute of a stream or a node, which starts as zeros.
inline cudaLaunchAttributeValue &__sl_attribute(const void *owner, cudaLaunchAttributeID id) {
    struct Kept {
        Kept *next;
        const void *owner;
        cudaLaunchAttribute attribute;
    };
    static Kept *newest;
    for (Kept *kept = newest; kept; kept = kept->next)
        if (kept->owner == owner && kept->attribute.id == id) return kept->attribute.val;
    newest = new Kept{newest, owner, {id}};
    return newest->attribute.val;
}

extern "C" cudaError_t __sl_cudaStreamSetAttribute(int holds), __sl_cudaStreamGetAttribute(int holds);

inline bool __sl_suits_stream(cudaStreamAttrID id, const cudaStreamAttrValue &value) {
    if (id == cudaStreamAttributeSynchronizationPolicy)
        return value.syncPolicy >= cudaSyncPolicyAuto && value.syncPolicy <= cudaSyncPolicyBlockingSync;
    float ratio = value.accessPolicyWindow.hitRatio;
    return id == cudaStreamAttributeAccessPolicyWindow && ratio >= 0 && ratio <= 1;
}

inline cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID id, const cudaStreamAttrValue *value) {
    unsigned flags;
    if (cudaError_t status = cudaStreamGetFlags(stream, &flags)) return status;
    if (!value || !__sl_suits_stream(id, *value)) return __sl_cudaStreamSetAttribute(false);
    return __sl_attribute(stream, id) = *value, cudaSuccess;
}
inline cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID id, cudaStreamAttrValue *value) {
    unsigned flags;
    if (cudaError_t status = cudaStreamGetFlags(stream, &flags)) return status;
    if (value && id == cudaStreamAttributePriority) return cudaStreamGetPriority(stream, &value->priority);
    bool is_known = id == cudaStreamAttributeAccessPolicyWindow || id == cudaStreamAttributeSynchronizationPolicy;
    if (!value || !is_known) return __sl_cudaStreamGetAttribute(false);
    return *value = __sl_attribute(stream, id), cudaSuccess;
}
inline cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
    __sl_attribute(to, cudaStreamAttributeSynchronizationPolicy) = __sl_attribute(from, cudaStreamAttributeSynchronizationPolicy);
    cudaStreamAttrID window = cudaStreamAttributeAccessPolicyWindow;
    return cudaStreamSetAttribute(to, window, &__sl_attribute(from, window));
}
inline cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                                   const cudaKernelNodeAttrValue *value) {
    __sl_launch_attributes known;
    if (cudaError_t status = __sl_cudaGraphKernelNodeGetAttribute(node, &known)) return status;
    if (id == cudaKernelNodeAttributePriority) known = {known.overlaps, true, value->priority};
    else if (id == cudaKernelNodeAttributeAccessPolicyWindow || id == cudaKernelNodeAttributePreferredSharedMemoryCarveout)
        __sl_attribute(node, id) = *value;
    else return cudaErrorNotSupported;
    return __sl_cudaGraphKernelNodeSetAttribute(node, &known);
}
inline cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                                   cudaKernelNodeAttrValue *value) {
    __sl_launch_attributes known;
    if (cudaError_t status = __sl_cudaGraphKernelNodeGetAttribute(node, &known)) return status;
    *value = __sl_attribute(node, id);
    if (id == cudaKernelNodeAttributePriority) value->priority = known.priority;
    return cudaSuccess;
}
inline cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
    cudaKernelNodeAttrID kept[] = {cudaKernelNodeAttributeAccessPolicyWindow, cudaKernelNodeAttributePriority,
                                   cudaKernelNodeAttributePreferredSharedMemoryCarveout};
    for (cudaKernelNodeAttrID id : kept) {
        cudaKernelNodeAttrValue value;
        if (cudaError_t status = cudaGraphKernelNodeGetAttribute(from, id, &value)) return status;
        if (cudaError_t status = cudaGraphKernelNodeSetAttribute(to, id, &value)) return status;
    }
    return cudaSuccess;
}
inline cudaError_t cudaCtxResetPersistingL2Cache() { return cudaSuccess; }
