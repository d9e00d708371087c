// Level 1.
#pragma once

namespace __sl_cublas_detail {

// A negative step walks backwards from the far end.
template <class T> struct strided {
    T *first;
    long step;
    strided(T *elements, long step, long count) : first(step < 0 ? elements + (1 - count) * step : elements), step(step) {}
    T &operator[](long i) const { return first[i * step]; }
};

// A factor is read at the call or by the kernel, as the pointer mode says.
template <class T> struct factor {
    const T *on_device;
    T value;
    factor(cublasHandle_t handle, const T *given)
        : on_device(handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE ? given : nullptr), value(on_device ? T() : *given) {}
    T operator*() const { return on_device ? *on_device : value; }
};

template <class Visit> cublasStatus_t each(const char *name, cublasHandle_t handle, long count, Visit visit) {
    __sl_library_call call(__sl_cublas, name);
    __sl_parallel::each(handle->stream, count, visit);
    return __sl_cublas_status(cudaPeekAtLastError());
}

// A result for the host is copied there, and the host waits for it.
template <class T, class Result, class Load, class Join, class Finish>
cublasStatus_t reduce(const char *name, cublasHandle_t handle, long count, Result *result, Load load, Join join,
                      Finish finish) {
    __sl_library_call call(__sl_cublas, name);
    bool is_for_host = handle->pointer_mode == CUBLAS_POINTER_MODE_HOST;
    if (count <= 0 && is_for_host) return *result = 0, CUBLAS_STATUS_SUCCESS;
    if (count <= 0) return __sl_cublas_status(cudaMemsetAsync(result, 0, sizeof(Result), handle->stream));
    T *scratch = (T *)handle->scratch();
    Result *place = is_for_host ? (Result *)scratch : result;
    __sl_parallel::reduce<T>(handle->stream, scratch + 1, count, load, join, [=](T &total) { *place = finish(total); });
    if (is_for_host) {
        cudaMemcpyAsync(result, place, sizeof(Result), cudaMemcpyDeviceToHost, handle->stream);
        cudaStreamSynchronize(handle->stream);
    }
    return __sl_cublas_status(cudaPeekAtLastError());
}

template <class T, class Load> cublasStatus_t sum(const char *name, cublasHandle_t handle, long count, T *result, Load load) {
    return reduce<T>(name, handle, count, result, load, [](T a, T b) { return a + b; }, [](T total) { return total; });
}

template <class T> cublasStatus_t norm(const char *name, cublasHandle_t handle, int n, const T *x, int step, T *result) {
    auto square = [=](long i) { return (double)x[i * step] * x[i * step]; };
    return reduce<double>(name, handle, step > 0 ? n : 0, result, square, [](double a, double b) { return a + b; },
                          [](double total) { return sqrt(total); });
}

// The place, counted from 1, of the first element whose size times `sign` is the greatest.
template <class T>
cublasStatus_t extreme(const char *name, cublasHandle_t handle, int n, const T *x, int step, int *result, int sign) {
    struct Best { T size; int place; };
    auto load = [=](long i) { return Best{sign * fabs(x[i * step]), (int)i + 1}; };
    auto join = [](Best a, Best b) { return b.size > a.size || (b.size == a.size && b.place < a.place) ? b : a; };
    return reduce<Best>(name, handle, step > 0 ? n : 0, result, load, join, [](Best best) { return best.place; });
}

}

#define __SL_LEVEL_1(name, parameters, ...)                                     \
    inline cublasStatus_t name(cublasHandle_t handle, int n, __SL_LIST parameters) {  \
        using namespace __sl_cublas_detail;                                     \
        if (!handle) return CUBLAS_STATUS_NOT_INITIALIZED;                      \
        return __VA_ARGS__;                                                     \
    }
#define __SL_LIST(...) __VA_ARGS__
#define __SL_X_AND_Y x = strided(x, x_step, n), y = strided(y, y_step, n)

#define __SL_VECTOR_CALLS(S, s, T)                                                                                 \
    __SL_LEVEL_1(cublas##S##axpy, (const T *alpha, const T *x, int x_step, T *y, int y_step),                      \
                 each(__func__, handle, n, [a = factor<T>(handle, alpha), __SL_X_AND_Y](long i) { y[i] += *a * x[i]; })) \
    __SL_LEVEL_1(cublas##S##scal, (const T *alpha, T *x, int step),                                                \
                 each(__func__, handle, step > 0 ? n : 0, [=, a = factor<T>(handle, alpha)](long i) { x[i * step] *= *a; })) \
    __SL_LEVEL_1(cublas##S##copy, (const T *x, int x_step, T *y, int y_step),                                      \
                 each(__func__, handle, n, [__SL_X_AND_Y](long i) { y[i] = x[i]; }))                               \
    __SL_LEVEL_1(cublas##S##swap, (T *x, int x_step, T *y, int y_step),                                            \
                 each(__func__, handle, n, [__SL_X_AND_Y](long i) { std::swap(x[i], y[i]); }))                     \
    __SL_LEVEL_1(cublas##S##rot, (T *x, int x_step, T *y, int y_step, const T *cosine, const T *sine),             \
                 each(__func__, handle, n, [c = factor<T>(handle, cosine), z = factor<T>(handle, sine), __SL_X_AND_Y](long i) { \
                     T old = x[i];                                                                                 \
                     x[i] = *c * old + *z * y[i];                                                                  \
                     y[i] = *c * y[i] - *z * old;                                                                  \
                 }))                                                                                               \
    __SL_LEVEL_1(cublas##S##dot, (const T *x, int x_step, const T *y, int y_step, T *result),                      \
                 sum(__func__, handle, n, result, [__SL_X_AND_Y](long i) { return x[i] * y[i]; }))                 \
    __SL_LEVEL_1(cublas##S##asum, (const T *x, int step, T *result),                                               \
                 sum(__func__, handle, step > 0 ? n : 0, result, [=](long i) { return fabs(x[i * step]); }))       \
    __SL_LEVEL_1(cublas##S##nrm2, (const T *x, int step, T *result), norm(__func__, handle, n, x, step, result))   \
    __SL_LEVEL_1(cublasI##s##amax, (const T *x, int step, int *result), extreme(__func__, handle, n, x, step, result, 1)) \
    __SL_LEVEL_1(cublasI##s##amin, (const T *x, int step, int *result), extreme(__func__, handle, n, x, step, result, -1))
__SL_VECTOR_CALLS(S, s, float)
__SL_VECTOR_CALLS(D, d, double)
