// The handle and its settings, and the helpers that copy.
#pragma once

#define __SL_CUBLAS_STATUSES(X)                                                                        \
    X(CUBLAS_STATUS_SUCCESS, 0, "success")                                                             \
    X(CUBLAS_STATUS_NOT_INITIALIZED, 1, "the library was not initialized")                             \
    X(CUBLAS_STATUS_ALLOC_FAILED, 3, "the resource allocation failed")                                 \
    X(CUBLAS_STATUS_INVALID_VALUE, 7, "an unsupported value or parameter was passed to the function")  \
    X(CUBLAS_STATUS_ARCH_MISMATCH, 8, "the function requires an architectural feature absent from the device") \
    X(CUBLAS_STATUS_MAPPING_ERROR, 11, "an access to GPU memory space failed")                         \
    X(CUBLAS_STATUS_EXECUTION_FAILED, 13, "the function failed to launch on the GPU")                  \
    X(CUBLAS_STATUS_INTERNAL_ERROR, 14, "an internal operation failed")                                \
    X(CUBLAS_STATUS_NOT_SUPPORTED, 15, "the requested functionality is not supported")                 \
    X(CUBLAS_STATUS_LICENSE_ERROR, 16, "the license check failed")

enum cublasStatus_t { __SL_CUBLAS_STATUSES(__SL_CODE) };
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C, CUBLAS_OP_HERMITAN = 2 };
enum cublasFillMode_t { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER, CUBLAS_FILL_MODE_FULL };
enum cublasSideMode_t { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT };
enum cublasPointerMode_t { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE };
enum cublasAtomicsMode_t { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED };
enum cublasMath_t {
    CUBLAS_DEFAULT_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH, CUBLAS_TF32_TENSOR_OP_MATH,
    CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16
};
enum cublasGemmAlgo_t {
    CUBLAS_GEMM_DFALT = -1, CUBLAS_GEMM_DEFAULT = -1, CUBLAS_GEMM_ALGO0, CUBLAS_GEMM_ALGO1,
    CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99, CUBLAS_GEMM_DFALT_TENSOR_OP = 99
};
enum cublasComputeType_t {
    CUBLAS_COMPUTE_16F = 64, CUBLAS_COMPUTE_16F_PEDANTIC, CUBLAS_COMPUTE_32F = 68, CUBLAS_COMPUTE_32F_PEDANTIC,
    CUBLAS_COMPUTE_64F, CUBLAS_COMPUTE_64F_PEDANTIC, CUBLAS_COMPUTE_32F_FAST_16F = 74, CUBLAS_COMPUTE_32F_FAST_16BF,
    CUBLAS_COMPUTE_32F_FAST_TF32 = 77
};
typedef cudaDataType cublasDataType_t;

inline const char *cublasGetStatusName(cublasStatus_t status) {
    return __sl_find_error(__SL_CUBLAS_STATUSES(__SL_NAME), status, "<unknown>");
}
inline const char *cublasGetStatusString(cublasStatus_t status) {
    return __sl_find_error(__SL_CUBLAS_STATUSES(__SL_TEXT), status, "<unknown>");
}

struct cublasContext {
    // A stream's reductions use one of these parts of the workspace, so that those of others do not meet it.
    static constexpr size_t part_bytes = 32 << 10, parts = 128;
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
    cublasMath_t math_mode;
    cublasAtomicsMode_t atomics_mode;
    char *workspace;

    char *scratch() const { return workspace + (size_t)stream % (parts - 1) * part_bytes; }
};
typedef cublasContext *cublasHandle_t;

// Begins a call that works on the device.
#define __SL_CUBLAS_CALL(name)                              \
    if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;      \
    __sl_library_call call(__sl_cublas, name)

inline cublasStatus_t __sl_cublas_status(cudaError_t error, cublasStatus_t failure = CUBLAS_STATUS_EXECUTION_FAILED) {
    return error ? failure : CUBLAS_STATUS_SUCCESS;
}

inline cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    __SL_CUBLAS_CALL("cublasCreate");
    char *workspace;
    if (cudaMalloc(&workspace, cublasContext::parts * cublasContext::part_bytes)) return CUBLAS_STATUS_ALLOC_FAILED;
    *handle = new cublasContext{};
    (*handle)->workspace = workspace;
    return CUBLAS_STATUS_SUCCESS;
}

inline cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    __SL_CUBLAS_CALL("cublasDestroy");
    cudaFree(handle->workspace);
    delete handle;
    return CUBLAS_STATUS_SUCCESS;
}

#define __SL_CUBLAS_SETTING(name, T, field)                                                     \
    inline cublasStatus_t cublasSet##name(cublasHandle_t handle, T value) {                     \
        return handle ? (handle->field = value, CUBLAS_STATUS_SUCCESS) : CUBLAS_STATUS_NOT_INITIALIZED; \
    }                                                                                           \
    inline cublasStatus_t cublasGet##name(cublasHandle_t handle, T *value) {                    \
        return handle ? (*value = handle->field, CUBLAS_STATUS_SUCCESS) : CUBLAS_STATUS_NOT_INITIALIZED; \
    }
__SL_CUBLAS_SETTING(Stream, cudaStream_t, stream)
__SL_CUBLAS_SETTING(PointerMode, cublasPointerMode_t, pointer_mode)
__SL_CUBLAS_SETTING(MathMode, cublasMath_t, math_mode)
__SL_CUBLAS_SETTING(AtomicsMode, cublasAtomicsMode_t, atomics_mode)

inline cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *, size_t) {
    return handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_INITIALIZED;
}
inline cublasStatus_t cublasGetVersion(cublasHandle_t, int *version) {
    return *version = CUBLAS_VERSION, CUBLAS_STATUS_SUCCESS;
}

// Without a stream it is a cudaMemcpy, whatever stream any handle has.
inline cublasStatus_t __sl_cublas_copy(const char *name, long rows, long columns, long size, const void *from,
                                       long from_step, void *to, long to_step, const cudaStream_t *stream) {
    if (rows < 0 || columns < 0 || size <= 0 || from_step <= 0 || to_step <= 0) return CUBLAS_STATUS_INVALID_VALUE;
    if (rows == 0 || columns == 0) return CUBLAS_STATUS_SUCCESS;
    __sl_library_call call(__sl_cublas, name);
    cudaMemcpyKind kind = cudaMemcpyDefault;
    size_t width = rows * size, bytes = width * columns;
    cudaError_t error;
    if (from_step == rows && to_step == rows)
        error = stream ? cudaMemcpyAsync(to, from, bytes, kind, *stream) : cudaMemcpy(to, from, bytes, kind);
    else if (stream) error = cudaMemcpy2DAsync(to, to_step * size, from, from_step * size, width, columns, kind, *stream);
    else error = cudaMemcpy2D(to, to_step * size, from, from_step * size, width, columns, kind);
    return __sl_cublas_status(error, CUBLAS_STATUS_MAPPING_ERROR);
}

#define __SL_CUBLAS_COPIES(Vector, Matrix, chosen_stream, ...)                                                     \
    inline cublasStatus_t Vector(int count, int size, const void *from, int from_step, void *to, int to_step __VA_ARGS__) { \
        return __sl_cublas_copy(#Vector, 1, count, size, from, from_step, to, to_step, chosen_stream);             \
    }                                                                                                              \
    inline cublasStatus_t Matrix(int rows, int columns, int size, const void *from, int from_step, void *to,       \
                                 int to_step __VA_ARGS__) {                                                        \
        return __sl_cublas_copy(#Matrix, rows, columns, size, from, from_step, to, to_step, chosen_stream);        \
    }
__SL_CUBLAS_COPIES(cublasSetVector, cublasSetMatrix, nullptr, )
__SL_CUBLAS_COPIES(cublasGetVector, cublasGetMatrix, nullptr, )
__SL_CUBLAS_COPIES(cublasSetVectorAsync, cublasSetMatrixAsync, &stream, , cudaStream_t stream)
__SL_CUBLAS_COPIES(cublasGetVectorAsync, cublasGetMatrixAsync, &stream, , cudaStream_t stream)

#define cublasCreate_v2 cublasCreate
#define cublasDestroy_v2 cublasDestroy
#define cublasSetStream_v2 cublasSetStream
#define cublasSgemm_v2 cublasSgemm
#define cublasDgemm_v2 cublasDgemm
