// Levels 2 and 3. The runtime computes the products. Matrices are stored column by column.
#pragma once

namespace __sl_cublas_detail {

template <class T> constexpr cudaDataType type_of = __is_same(T, float) ? CUDA_R_32F : __is_same(T, double) ? CUDA_R_64F : CUDA_R_16F;

// A parameter's place in the routine's BLAS form, and whether its value is allowed.
struct rule {
    int place;
    bool holds;
};

// Prints what the real library prints.
inline bool breaks(const char *routine, std::initializer_list<rule> rules) {
    for (rule each : rules)
        if (!each.holds) return printf(" ** On entry to %-6s parameter number %d had an illegal value\n", routine, each.place);
    return false;
}

inline bool is_operation(cublasOperation_t operation) { return (unsigned)operation <= CUBLAS_OP_C; }
inline bool holds_column(int leading, int rows) { return leading >= max(1, rows); }

inline __sl_matrix matrix(const void *address, cudaDataType type, cublasOperation_t operation, long leading, long batch_step = 0) {
    return {address, type, operation ? leading : 1, operation ? 1 : leading, batch_step};
}

// A vector as one column or one row.
template <class T> __sl_matrix line(const T *address, long step, long count) {
    return {strided<const T>(address, step, count).first, type_of<T>, step, step};
}

inline __sl_factor factor_of(cublasHandle_t handle, const void *given, long type) {
    if (handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE) return {0, given};
    if (type == CUDA_R_64F) return {*(const double *)given};
    return {type == CUDA_R_32F ? *(const float *)given : (float)*(const __half *)given};
}

inline cublasStatus_t multiply(const char *name, cublasHandle_t handle, __sl_product product, const void *alpha,
                               const void *beta) {
    __SL_CUBLAS_CALL(name);
    if (product.rows == 0 || product.columns == 0 || product.batch == 0) return CUBLAS_STATUS_SUCCESS;
    product.alpha = factor_of(handle, alpha, product.factor_type);
    product.beta = beta ? factor_of(handle, beta, product.factor_type) : __sl_factor{1};
    product.allows_tf32 |= handle->math_mode & CUBLAS_TENSOR_OP_MATH;
    return __sl_cublas_status(__sl_launch_product(&product, handle->stream));
}

// What the many forms of gemm differ in.
struct gemm_form {
    const char *name, *routine;
    cudaDataType a_type, b_type, c_type, factor_type;
    // The places of the three leading dimensions.
    int a_place = 8, b_place = 10, c_place = 13;
    bool is_indirect = false, allows_tf32 = false;
    long batch = 1, a_step = 0, b_step = 0, c_step = 0;
};

#define __SL_GEMM_SHAPE cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k
#define __SL_GEMM(form) __sl_cublas_detail::gemm(form, handle, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)

inline cublasStatus_t gemm(const gemm_form &form, __SL_GEMM_SHAPE, const void *alpha, const void *a, int lda,
                           const void *b, int ldb, const void *beta, const void *c, int ldc) {
    if (breaks(form.routine, {{1, is_operation(op_a)}, {2, is_operation(op_b)}, {3, m >= 0}, {4, n >= 0}, {5, k >= 0},
                              {form.a_place, holds_column(lda, op_a ? k : m)},
                              {form.b_place, holds_column(ldb, op_b ? n : k)}, {form.c_place, holds_column(ldc, m)}}) ||
        form.batch < 0 || !alpha || !beta)
        return CUBLAS_STATUS_INVALID_VALUE;
    bool is_short = form.a_type == CUDA_R_16F || form.a_type == CUDA_R_16BF;
    bool has_result = form.c_type == form.a_type || (is_short && form.c_type == CUDA_R_32F);
    bool has_factors = form.factor_type == (form.a_type == CUDA_R_64F ? CUDA_R_64F : CUDA_R_32F) ||
                       (form.factor_type == CUDA_R_16F && form.c_type == CUDA_R_16F);
    if (form.a_type != form.b_type || !(is_short || form.a_type <= CUDA_R_64F) || !has_result || !has_factors)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    __sl_product product = {m, n, k, form.batch, form.is_indirect, form.factor_type, form.allows_tf32};
    product.a = matrix(a, form.a_type, op_a, lda, form.a_step);
    product.b = matrix(b, form.b_type, op_b, ldb, form.b_step);
    product.c = matrix(c, form.c_type, CUBLAS_OP_N, ldc, form.c_step);
    return multiply(form.name, handle, product, alpha, beta);
}

template <class T> gemm_form form_for(const char *name, const char *routine) {
    return {name, routine, type_of<T>, type_of<T>, type_of<T>, type_of<T>};
}

// `compute` is a cublasComputeType_t or, in older programs, a cudaDataType.
inline gemm_form mixed_form(const char *name, cudaDataType a, cudaDataType b, cudaDataType c, int compute) {
    cudaDataType factors = compute < CUBLAS_COMPUTE_16F                ? (cudaDataType)compute
                           : compute <= CUBLAS_COMPUTE_16F_PEDANTIC    ? CUDA_R_16F
                           : (compute | 1) == CUBLAS_COMPUTE_64F_PEDANTIC ? CUDA_R_64F
                                                                       : CUDA_R_32F;
    return {name, "GEMM_EX ", a, b, c, factors, 9, 12, 16, false, compute >= CUBLAS_COMPUTE_32F_FAST_16F};
}

inline gemm_form indirect(gemm_form form, long batch) {
    form.is_indirect = true, form.batch = batch;
    return form;
}

inline gemm_form in_steps(gemm_form form, long batch, long a_step, long b_step, long c_step) {
    form.batch = batch, form.a_step = a_step, form.b_step = b_step, form.c_step = c_step;
    return form;
}

template <class T>
cublasStatus_t gemv(const char *name, const char *routine, cublasHandle_t handle, cublasOperation_t op, int m, int n,
                    const T *alpha, const T *a, int lda, const T *x, int x_step, const T *beta, T *y, int y_step,
                    long batch = 1, long a_stride = 0, long x_stride = 0, long y_stride = 0) {
    if (breaks(routine, {{1, is_operation(op)}, {2, m >= 0}, {3, n >= 0}, {6, holds_column(lda, m)}, {11, y_step != 0}}))
        return CUBLAS_STATUS_INVALID_VALUE;
    long rows = op ? n : m, depth = op ? m : n;
    __sl_product product = {rows, depth > 0, depth, batch, false, type_of<T>};
    product.a = matrix(a, type_of<T>, op, lda, a_stride), product.b = line(x, x_step, depth), product.c = line(y, y_step, rows);
    product.b.batch_step = x_stride, product.c.batch_step = y_stride;
    return multiply(name, handle, product, alpha, beta);
}

template <class T>
cublasStatus_t ger(const char *name, const char *routine, cublasHandle_t handle, int m, int n, const T *alpha,
                   const T *x, int x_step, const T *y, int y_step, T *a, int lda) {
    if (breaks(routine, {{1, m >= 0}, {2, n >= 0}, {5, x_step != 0}, {7, y_step != 0}, {9, holds_column(lda, m)}}))
        return CUBLAS_STATUS_INVALID_VALUE;
    __sl_product product = {m, n, 1, 1, false, type_of<T>};
    product.a = line(x, x_step, m), product.b = line(y, y_step, n), product.c = matrix(a, type_of<T>, CUBLAS_OP_N, lda);
    return multiply(name, handle, product, alpha, nullptr);
}

template <class T>
cublasStatus_t geam(const char *name, const char *routine, cublasHandle_t handle, cublasOperation_t op_a,
                    cublasOperation_t op_b, int m, int n, const T *alpha, const T *a, long lda, const T *beta, const T *b,
                    long ldb, T *c, long ldc) {
    if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
    if (breaks(routine, {{1, is_operation(op_a)}, {2, is_operation(op_b)}, {3, m >= 0}, {4, n >= 0},
                         {7, holds_column(lda, op_a ? n : m)}, {10, holds_column(ldb, op_b ? n : m)},
                         {12, holds_column(ldc, m)}}))
        return CUBLAS_STATUS_INVALID_VALUE;
    return each(name, handle, (long)m * n, [=, p = factor<T>(handle, alpha), q = factor<T>(handle, beta)](long at) {
        long i = at % m, j = at / m;
        T left = *p == 0 ? 0 : *p * a[op_a ? j + i * lda : i + j * lda];
        c[i + j * ldc] = *q == 0 ? left : left + *q * b[op_b ? j + i * ldb : i + j * ldb];
    });
}

template <class T>
cublasStatus_t dgmm(const char *name, cublasHandle_t handle, cublasSideMode_t side, int m, int n, const T *a, long lda,
                    const T *x, int step, T *c, long ldc) {
    if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;
    if (m < 0 || n < 0 || !holds_column(lda, m) || !holds_column(ldc, m)) return CUBLAS_STATUS_INVALID_VALUE;
    return each(name, handle, (long)m * n, [=, diagonal = strided(x, step, side ? n : m)](long at) {
        long i = at % m, j = at / m;
        c[i + j * ldc] = a[i + j * lda] * diagonal[side ? j : i];
    });
}

}

#define __SL_GEMM_CALLS(S, T)                                                                                      \
    inline cublasStatus_t cublas##S##gemm(__SL_GEMM_SHAPE, const T *alpha, const T *a, int lda, const T *b, int ldb, \
                                          const T *beta, T *c, int ldc) {                                          \
        return __SL_GEMM(__sl_cublas_detail::form_for<T>(__func__, #S "GEMM"));                                    \
    }                                                                                                              \
    inline cublasStatus_t cublas##S##gemmBatched(__SL_GEMM_SHAPE, const T *alpha, const T *const a[], int lda,     \
                                                 const T *const b[], int ldb, const T *beta, T *const c[], int ldc, \
                                                 int batch) {                                                      \
        return __SL_GEMM(indirect(__sl_cublas_detail::form_for<T>(__func__, #S "gemmBatched"), batch));            \
    }                                                                                                              \
    inline cublasStatus_t cublas##S##gemmStridedBatched(__SL_GEMM_SHAPE, const T *alpha, const T *a, int lda,      \
                                                        long long a_step, const T *b, int ldb, long long b_step,   \
                                                        const T *beta, T *c, int ldc, long long c_step, int batch) { \
        auto form = __sl_cublas_detail::form_for<T>(__func__, #S "gemmStridedBatched");                            \
        return __SL_GEMM(in_steps(form, batch, a_step, b_step, c_step));                                           \
    }
__SL_GEMM_CALLS(S, float)
__SL_GEMM_CALLS(D, double)
__SL_GEMM_CALLS(H, __half)

inline cublasStatus_t cublasGemmEx(__SL_GEMM_SHAPE, const void *alpha, const void *a, cudaDataType a_type, int lda,
                                   const void *b, cudaDataType b_type, int ldb, const void *beta, void *c,
                                   cudaDataType c_type, int ldc, int compute, cublasGemmAlgo_t) {
    return __SL_GEMM(__sl_cublas_detail::mixed_form(__func__, a_type, b_type, c_type, compute));
}
inline cublasStatus_t cublasSgemmEx(__SL_GEMM_SHAPE, const float *alpha, const void *a, cudaDataType a_type, int lda,
                                    const void *b, cudaDataType b_type, int ldb, const float *beta, void *c,
                                    cudaDataType c_type, int ldc) {
    return __SL_GEMM(__sl_cublas_detail::mixed_form(__func__, a_type, b_type, c_type, CUBLAS_COMPUTE_32F));
}
inline cublasStatus_t cublasGemmBatchedEx(__SL_GEMM_SHAPE, const void *alpha, const void *const a[], cudaDataType a_type,
                                          int lda, const void *const b[], cudaDataType b_type, int ldb, const void *beta,
                                          void *const c[], cudaDataType c_type, int ldc, int batch, int compute,
                                          cublasGemmAlgo_t) {
    return __SL_GEMM(indirect(__sl_cublas_detail::mixed_form(__func__, a_type, b_type, c_type, compute), batch));
}
inline cublasStatus_t cublasGemmStridedBatchedEx(__SL_GEMM_SHAPE, const void *alpha, const void *a, cudaDataType a_type,
                                                 int lda, long long a_step, const void *b, cudaDataType b_type, int ldb,
                                                 long long b_step, const void *beta, void *c, cudaDataType c_type, int ldc,
                                                 long long c_step, int batch, int compute, cublasGemmAlgo_t) {
    auto form = __sl_cublas_detail::mixed_form(__func__, a_type, b_type, c_type, compute);
    return __SL_GEMM(in_steps(form, batch, a_step, b_step, c_step));
}

#define __SL_MATRIX_CALLS(S, T)                                                                                    \
    inline cublasStatus_t cublas##S##gemv(cublasHandle_t handle, cublasOperation_t op, int m, int n, const T *alpha, \
                                          const T *a, int lda, const T *x, int x_step, const T *beta, T *y, int y_step) { \
        return __sl_cublas_detail::gemv(__func__, #S "GEMV", handle, op, m, n, alpha, a, lda, x, x_step, beta, y, y_step); \
    }                                                                                                              \
    inline cublasStatus_t cublas##S##gemvStridedBatched(                                                           \
        cublasHandle_t handle, cublasOperation_t op, int m, int n, const T *alpha, const T *a, int lda, long long a_stride, \
        const T *x, int x_step, long long x_stride, const T *beta, T *y, int y_step, long long y_stride, int batch) { \
        return __sl_cublas_detail::gemv(__func__, #S "GEMV", handle, op, m, n, alpha, a, lda, x, x_step, beta, y,  \
                                        y_step, batch, a_stride, x_stride, y_stride);                              \
    }                                                                                                              \
    inline cublasStatus_t cublas##S##ger(cublasHandle_t handle, int m, int n, const T *alpha, const T *x, int x_step, \
                                         const T *y, int y_step, T *a, int lda) {                                  \
        return __sl_cublas_detail::ger(__func__, #S "GER", handle, m, n, alpha, x, x_step, y, y_step, a, lda);     \
    }                                                                                                              \
    inline cublasStatus_t cublas##S##geam(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, \
                                          int n, const T *alpha, const T *a, int lda, const T *beta, const T *b,   \
                                          int ldb, T *c, int ldc) {                                                \
        return __sl_cublas_detail::geam(__func__, #S "GEAM", handle, op_a, op_b, m, n, alpha, a, lda, beta, b, ldb, c, ldc); \
    }                                                                                                              \
    inline cublasStatus_t cublas##S##dgmm(cublasHandle_t handle, cublasSideMode_t side, int m, int n, const T *a,  \
                                          int lda, const T *x, int step, T *c, int ldc) {                          \
        return __sl_cublas_detail::dgmm(__func__, handle, side, m, n, a, lda, x, step, c, ldc);                    \
    }
__SL_MATRIX_CALLS(S, float)
__SL_MATRIX_CALLS(D, double)
