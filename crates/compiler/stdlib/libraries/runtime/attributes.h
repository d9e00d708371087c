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
    cudaLaunchAttributeSynchronizationPolicy, cudaLaunchAttributePreferredSharedMemoryCarveout = 14,
    cudaStreamAttributeAccessPolicyWindow = 1, cudaStreamAttributeSynchronizationPolicy = 3,
    cudaKernelNodeAttributeAccessPolicyWindow = 1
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

inline cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel, void **arguments) {
    auto [grid, block, shared, stream, attributes, count] = *config;
    for (unsigned i = 0; i < count; i++)
        if (attributes[i].id == cudaLaunchAttributeCooperative && attributes[i].val.cooperative)
            return cudaLaunchCooperativeKernel(kernel, grid, block, arguments, shared, stream);
    return cudaLaunchKernel(kernel, grid, block, arguments, shared, stream);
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
    if (id != cudaKernelNodeAttributeAccessPolicyWindow) return cudaErrorNotSupported;
    return __sl_attribute(node, id) = *value, cudaSuccess;
}
inline cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                                   cudaKernelNodeAttrValue *value) {
    return *value = __sl_attribute(node, id), cudaSuccess;
}
inline cudaError_t cudaCtxResetPersistingL2Cache() { return cudaSuccess; }
