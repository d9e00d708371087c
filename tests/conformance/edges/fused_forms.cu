// Which products nvcc fuses into their sums. Each kernel's results are summed up in one number.
#include <cstdio>
#include <cstdlib>
#include <cstring>

const int N = 256;
#define FORM(name, ...)                                                  \
    template <class T> __global__ void name(const T *in, T *out, int n) { \
        int i = threadIdx.x;                                             \
        T a = in[i], b = in[N + i], c = in[2 * N + i], d = in[3 * N + i], r; \
        __VA_ARGS__;                                                     \
        out[i] = r;                                                      \
    }
#define FORMS(X)                                                                             \
    X(sum, r = a * b + c)                                                                    \
    X(sum_second, r = c + a * b)                                                             \
    X(difference, r = a * b - c)                                                             \
    X(difference_second, r = c - a * b)                                                      \
    X(negated, r = -(a * b) + c)                                                             \
    X(two_products, r = a * b + c * d)                                                       \
    X(two_products_difference, r = a * b - c * d)                                            \
    X(three_products, r = a * b + c * d + a * d)                                             \
    X(chain, r = a * b * c + d)                                                              \
    X(sum_of_three, r = a * b + c + d)                                                       \
    X(constant, r = a * (T)0.3 + (T)0.7)                                                     \
    X(two_constants, r = a * (T)0.3 + b * (T)0.7)                                            \
    X(interpolation, r = (1 - a) * b + a * c)                                                \
    X(squares, r = a * a + b * b)                                                            \
    X(two_sums, T p = a * b; r = (p + c) / (p + d))                                          \
    X(also_stored, T p = a * b; out[N + i] = p; r = p + c)                                   \
    X(also_divided, T p = a * b; r = (p + c) / p)                                            \
    X(also_compared, T p = a * b; r = p > d ? p + c : d)                                     \
    X(shared_first, T p = a * b; r = (p + c * d) / (p + d))                                  \
    X(in_a_branch, T p = a * b; r = d; if (n > 0) out[N + i] = c, r = p + in[i + 1])         \
    X(chosen, T p = a > b ? a * b : c * d; r = p + d)                                        \
    X(dot, r = 0; for (int k = 0; k < n; k++) r += in[i + k] * in[N + i + k])                \
    X(short_dot, r = 0; for (int k = 0; k < 4; k++) r += in[i + k] * in[N + i + k])          \
    X(invariant, r = c; for (int k = 0; k < n; k++) r += a * b)                              \
    X(invariant_and_more, r = c; for (int k = 0; k < n; k++) r = r / d + a * b)              \
    X(horner, r = 0; for (int k = 0; k < n; k++) r = r * a + in[k])                          \
    X(mandelbrot, T x = 0, y = 0; for (int k = 0; k < n && x * x + y * y < 4; k++) {         \
        T t = x * x - y * y + a - 1; y = 2 * x * y + b; x = t; } r = x)                      \
    X(halved, r = a / 2 + b * c)                                                             \
    X(doubled, r = 2 * a + b * c)                                                            \
    X(rounded_product, r = __fmul_rn(a, b) + (float)c)                                       \
    X(rounded_sum, r = __fadd_rn((float)a * (float)b, c))
FORMS(FORM)

template <class T> void run(const char *name, void (*kernel)(const T *, T *, int)) {
    T *in, *out;
    cudaMallocManaged(&in, 4 * N * sizeof(T));
    cudaMallocManaged(&out, 2 * N * sizeof(T));
    srand(1);
    for (int i = 0; i < 4 * N; i++) in[i] = rand() / (T)2147483647;
    kernel<<<1, N>>>(in, out, 11);
    cudaDeviceSynchronize();
    unsigned hash = 0;
    for (size_t i = 0; i < N * sizeof(T); i++) hash = hash * 31 + ((unsigned char *)out)[i];
    printf("%s, %zu bytes: %08x\n", name, sizeof(T), hash);
}

int main() {
#define RUN(name, ...) run<float>(#name, name<float>), run<double>(#name, name<double>);
    FORMS(RUN)
}
