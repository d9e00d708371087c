// Batched copies, and which GPUs may reach a pool.
#pragma once

enum cudaMemAccessFlags { cudaMemAccessFlagsProtNone, cudaMemAccessFlagsProtRead, cudaMemAccessFlagsProtReadWrite = 3 };
enum cudaMemcpySrcAccessOrder {
    cudaMemcpySrcAccessOrderInvalid, cudaMemcpySrcAccessOrderStream, cudaMemcpySrcAccessOrderDuringApiCall,
    cudaMemcpySrcAccessOrderAny
};
enum cudaMemcpyFlags { cudaMemcpyFlagDefault, cudaMemcpyFlagPreferOverlapWithCompute };

struct cudaMemAccessDesc {
    cudaMemLocation location;
    cudaMemAccessFlags flags;
};
struct cudaMemcpyAttributes {
    cudaMemcpySrcAccessOrder srcAccessOrder;
    cudaMemLocation srcLocHint, dstLocHint;
    unsigned flags;
};
struct cudaMemcpy3DPeerParms {
    cudaArray_t srcArray;
    cudaPos srcPos;
    cudaPitchedPtr srcPtr;
    int srcDevice;
    cudaArray_t dstArray;
    cudaPos dstPos;
    cudaPitchedPtr dstPtr;
    int dstDevice;
    cudaExtent extent;
};

extern "C" {
cudaError_t __sl_cudaMemcpyBatchAsync(int holds);
cudaError_t __sl_cudaMemPoolSetAccess(cudaMemPool_t pool, int device, cudaMemAccessFlags flags);
cudaError_t __sl_cudaMemPoolGetAccess(cudaMemAccessFlags *flags, cudaMemPool_t pool, int device);
}

inline cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc *list, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (cudaError_t status = __sl_cudaMemPoolSetAccess(pool, list[i].location.id, list[i].flags)) return status;
    return cudaSuccess;
}
inline cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags *flags, cudaMemPool_t pool, cudaMemLocation *location) {
    return __sl_cudaMemPoolGetAccess(flags, pool, location->id);
}

// One copy after another, which is one of the orders that a batch allows.
template <class To, class From>
cudaError_t cudaMemcpyBatchAsync(To *const *to, From *const *from, const size_t *bytes, size_t count,
                                 cudaMemcpyAttributes, cudaStream_t stream) {
    if (!stream || stream == cudaStreamLegacy) return __sl_cudaMemcpyBatchAsync(false);
    for (size_t i = 0; i < count; i++)
        if (cudaError_t status = cudaMemcpyAsync((void *)to[i], from[i], bytes[i], cudaMemcpyDefault, stream)) return status;
    return cudaSuccess;
}
template <class To, class From>
cudaError_t cudaMemcpyBatchAsync(To *const *to, From *const *from, const size_t *bytes, size_t count,
                                 cudaMemcpyAttributes *attributes, size_t *, size_t, cudaStream_t stream) {
    return cudaMemcpyBatchAsync(to, from, bytes, count, *attributes, stream);
}
// The form of CUDA 12.8, with a place for the index of a copy that fails.
template <class To, class From>
cudaError_t cudaMemcpyBatchAsync(To *const *to, From *const *from, const size_t *bytes, size_t count,
                                 cudaMemcpyAttributes *attributes, size_t *, size_t, size_t *, cudaStream_t stream) {
    return cudaMemcpyBatchAsync(to, from, bytes, count, *attributes, stream);
}

inline cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms *p, cudaStream_t stream = 0) {
    cudaMemcpy3DParms copy = {0, p->srcPos, p->srcPtr, 0, p->dstPos, p->dstPtr, p->extent, cudaMemcpyDefault};
    return cudaMemcpy3DAsync(&copy, stream);
}
inline cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms *p) { return cudaMemcpy3DPeerAsync(p); }

enum cudaMemcpy3DOperandType { cudaMemcpyOperandTypePointer = 1 };
struct cudaMemcpy3DOperand {
    cudaMemcpy3DOperandType type;
    union { struct { void *ptr; size_t rowLength, layerHeight; cudaMemLocation locHint; } ptr; } op;
};
struct cudaMemcpy3DBatchOp {
    cudaMemcpy3DOperand src, dst;
    cudaExtent extent;
    cudaMemcpySrcAccessOrder srcAccessOrder;
    unsigned flags;
};

inline cudaError_t cudaMemcpy3DBatchAsync(size_t count, cudaMemcpy3DBatchOp *list, unsigned long long flags, cudaStream_t stream) {
    if (flags || !stream || stream == cudaStreamLegacy) return __sl_cudaMemcpyBatchAsync(false);
    for (cudaMemcpy3DBatchOp *each = list; each < list + count; each++) {
        auto pitched = [extent = each->extent](const cudaMemcpy3DOperand &side) {
            size_t pitch = side.op.ptr.rowLength, height = side.op.ptr.layerHeight;
            return cudaPitchedPtr{side.op.ptr.ptr, pitch ? pitch : extent.width, extent.width, height ? height : extent.height};
        };
        cudaMemcpy3DParms copy = {0, {}, pitched(each->src), 0, {}, pitched(each->dst), each->extent, cudaMemcpyDefault};
        if (cudaError_t status = cudaMemcpy3DAsync(&copy, stream)) return status;
    }
    return cudaSuccess;
}
