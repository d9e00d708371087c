// The runtime as kernels call it. A launch is written down, and the simulator runs it when its parent has ended.
#pragma once

constexpr unsigned long __sl_tail_stream = 3, __sl_forgotten_stream = 4, __sl_first_own_stream = 16;
const cudaStream_t cudaStreamTailLaunch = (cudaStream_t)__sl_tail_stream;
const cudaStream_t cudaStreamFireAndForget = (cudaStream_t)__sl_forgotten_stream;

// The runtime reads this by its offsets. The arguments follow it, each padded to 8 bytes.
struct __sl_child {
    long long earlier;
    const void *kernel;
    unsigned long stream, shared;
    dim3 grid, block;
};

// Launches are taken from this ring long before it comes round. The last may overhang by a kernel's arguments.
constexpr long __sl_ring_bytes = 16 << 20;
alignas(8) inline __device__ char __sl_children[__sl_ring_bytes + (64 << 10)];
inline __device__ long long __sl_newest_child, __sl_child_bytes, __sl_streams_made;

template <class... Parameters>
__device__ void __sl_launch_child(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t shared,
                                  cudaStream_t stream, void **arguments) {
    long long bytes = (sizeof(__sl_child) + ... + ((sizeof(Parameters) + 7) & -8));
    __sl_child *child = (__sl_child *)(__sl_children + __sl_atomic_add(&__sl_child_bytes, bytes) % __sl_ring_bytes);
    // Each block has a default stream of its own.
    unsigned long own = ~(blockIdx.x + gridDim.x * (blockIdx.y + (unsigned long)gridDim.y * blockIdx.z));
    *child = {0, (const void *)kernel, stream ? (unsigned long)stream : own, shared, grid, block};
    char *place = (char *)(child + 1);
    ((memcpy(place, *arguments++, sizeof(Parameters)), place += (sizeof(Parameters) + 7) & -8), ...);
    for (long long seen; (seen = __sl_atomic_cas(&__sl_newest_child, child->earlier, (long long)child)) != child->earlier;)
        child->earlier = seen;
}

// The front end calls these in place of the host's functions of the same names.
inline __device__ cudaError_t __sl_device_cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned) {
    *stream = (cudaStream_t)(__sl_first_own_stream + __sl_atomic_add(&__sl_streams_made, 1LL));
    return cudaSuccess;
}
inline __device__ cudaError_t __sl_device_cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
inline __device__ cudaError_t __sl_device_cudaGetLastError() { return cudaSuccess; }
inline __device__ cudaError_t __sl_device_cudaPeekAtLastError() { return cudaSuccess; }
inline __device__ cudaError_t __sl_device_cudaFree(void *memory) { return free(memory), cudaSuccess; }
template <class T> __device__ cudaError_t __sl_device_cudaMalloc(T **memory, size_t bytes) {
    *memory = (T *)malloc(bytes);
    return *memory ? cudaSuccess : cudaErrorMemoryAllocation;
}

// Copies the bytes, or with no source sets each to `byte`.
template <int = 0> __global__ void __sl_move_bytes(char *to, const char *from, int byte, size_t bytes) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < bytes) to[i] = from ? from[i] : byte;
}
inline __device__ cudaError_t __sl_device_cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind,
                                                          cudaStream_t stream = 0) {
    if (bytes) __sl_move_bytes<<<(bytes + 255) / 256, 256, 0, stream>>>((char *)to, (const char *)from, 0, bytes);
    return cudaSuccess;
}
inline __device__ cudaError_t __sl_device_cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t stream = 0) {
    if (bytes) __sl_move_bytes<<<(bytes + 255) / 256, 256, 0, stream>>>((char *)to, (const char *)nullptr, byte, bytes);
    return cudaSuccess;
}
