// The latency of an operation on one warp, and its throughput on a full GPU.
#include "../kernels/timed.h"
#include <cuda_fp16.h>

template <typename T, typename Step> __global__ void repeat(T *data, int trips, Step step) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    T x = data[i], y = data[i + 1];
    for (int k = 0; k < trips; k++) x = step(x, y);
    data[i + (1 << 19)] = x;
}

template <typename T, typename Step> void both(const char *name, Step step) {
    static T *data = random_values<T>(1 << 20, 3);
    char label[80];
    snprintf(label, sizeof label, "%s, full grid", name);
    timed(label, [&] { repeat<<<1056, 256>>>(data, 64, step); });
    snprintf(label, sizeof label, "%s, one warp", name);
    timed(label, [&] { repeat<<<1, 32>>>(data, 2000, step); });
}

#define DEFINE(Name, T, value) struct Name { static const char *text() { return #T " " #value; } __device__ T operator()(T x, T y) const { return value; } };
#define RUN(Name, T, value) both<T>(Name::text(), Name{});
typedef unsigned long long wide;
#define STEPS(DO) \
    DO(A, float, x * x * 0.1f + y) DO(B, float, fmaxf(x * 0.5f, y) + 1) DO(C, float, (y + 1) / (x + 1)) DO(D, float, 1 / (x + 1)) \
    DO(E, float, sqrtf(x + 1)) DO(F, float, rsqrtf(x + 1)) DO(G, float, expf(-x)) DO(H, float, logf(x + 2)) DO(I, float, sinf(x + 1)) \
    DO(J, float, tanhf(x + 1)) DO(K, float, atan2f(x + 1, y + 1)) DO(L, float, erff(x + 1)) DO(M, float, acosf(x * 0.3f)) \
    DO(N, float, __expf(-x)) DO(O, float, __sinf(x + 1)) DO(P, float, __logf(x + 2)) DO(Q, float, (int)(x + y) * 0.5f) DO(R, float, floorf(x * 0.5f + y)) \
    DO(S, float, x * 0.5 + 0.1) DO(T1, float, fmodf(x + 7, y + 2)) DO(U, float, __shfl_xor_sync(~0u, x, 1) + y) DO(V, float, (__syncthreads(), x + y)) \
    DO(A2, double, (y + 1) / (x + 1)) DO(B2, double, sqrt(x + 1)) DO(C2, double, exp(-x)) DO(D2, double, log(x + 2)) DO(E2, double, sin(x + 1)) \
    DO(F2, double, pow(x + 1, 0.3)) DO(G2, double, atan(x + 1)) DO(H2, double, rsqrt(x + 1)) \
    DO(A3, unsigned, (x ^ x >> 3) + y) DO(B3, unsigned, x * x + y) DO(C3, unsigned, (x + 1000000) / (x % 4 + y + 1)) DO(D3, unsigned, (x * x + 1) % (y + 1000)) \
    DO(E3, unsigned, (x * x + y) % 1001) DO(F3, unsigned, __popc(x) + y) DO(A4, wide, x * x + y + 1) DO(B4, wide, (x ^ x >> 3) + y) \
    DO(C4, wide, (x + (1ull << 40)) % (y + 1000000007)) \
    DO(A5, float, __half2float(__hfma(__float2half(x), __float2half(0.5f), __float2half(y))))
STEPS(DEFINE)

int main() {
    warm_up();
    STEPS(RUN)
}
