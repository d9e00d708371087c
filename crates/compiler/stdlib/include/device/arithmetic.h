// CUDA's additions to mathematics. The fast forms, such as __sinf, give the accurate result.
#pragma once
#include <math.h>

// Marks a function that a GPU has an instruction for, so that it is costed as that.
#define __SL_NATIVE(kind) __attribute__((native(kind)))

#define __SL_MIN_MAX(Result, A, B)                                                         \
    constexpr Result min(A a, B b) { return (Result)b < (Result)a ? (Result)b : (Result)a; } \
    constexpr Result max(A a, B b) { return (Result)a < (Result)b ? (Result)b : (Result)a; }
#define __SL_INTEGER_MIN_MAX(T)                                                            \
    __SL_MIN_MAX(T, T, T) __SL_MIN_MAX(unsigned T, unsigned T, unsigned T)                 \
    __SL_MIN_MAX(unsigned T, T, unsigned T) __SL_MIN_MAX(unsigned T, unsigned T, T)
#define __SL_REAL_MIN_MAX(Result, A, B)                                                    \
    inline Result min(A a, B b) { return __sl_fmin((Result)a, (Result)b); }                \
    inline Result max(A a, B b) { return __sl_fmax((Result)a, (Result)b); }
__SL_INTEGER_MIN_MAX(int) __SL_INTEGER_MIN_MAX(long) __SL_INTEGER_MIN_MAX(long long)
__SL_REAL_MIN_MAX(float, float, float) __SL_REAL_MIN_MAX(double, double, double)
__SL_REAL_MIN_MAX(double, float, double) __SL_REAL_MIN_MAX(double, double, float)
constexpr unsigned umin(unsigned a, unsigned b) { return min(a, b); }
constexpr unsigned umax(unsigned a, unsigned b) { return max(a, b); }
constexpr long long llmin(long long a, long long b) { return min(a, b); }
constexpr long long llmax(long long a, long long b) { return max(a, b); }
constexpr unsigned long long ullmin(unsigned long long a, unsigned long long b) { return min(a, b); }
constexpr unsigned long long ullmax(unsigned long long a, unsigned long long b) { return max(a, b); }

// Newton's method on log(erfc), which is close to a parabola.
inline double erfcinv(double y) {
    if (!(y > 0 && y < 2)) return y == 0 ? HUGE_VAL : y == 2 ? -HUGE_VAL : NAN;
    double tail = y > 1 ? 2 - y : y, x = sqrt(-log(tail));
    for (int step = 0; step < 8; step++) x += log(erfc(x) / tail) * erfc(x) / (M_2_SQRTPI * exp(-x * x));
    return y > 1 ? -x : x;
}

inline double erfinv(double y) {
    if (fabs(y) > 0.5) return copysign(erfcinv(1 - fabs(y)), y);
    double x = y / M_2_SQRTPI;
    for (int step = 0; step < 5; step++) x -= (erf(x) - y) / (M_2_SQRTPI * exp(-x * x));
    return x;
}

inline double sinpi(double x) { return sin(M_PI * (x - rint(x))) * (fmod(rint(x), 2.0) == 0 ? 1 : -1); }
inline double cospi(double x) { return sinpi(0.5 - fabs(remainder(x, 2.0))); }
inline double normcdf(double x) { return erfc(-x * M_SQRT1_2) / 2; }
inline double normcdfinv(double p) { return -M_SQRT2 * erfcinv(2 * p); }
inline double norm3d(double x, double y, double z) { return hypot(hypot(x, y), z); }
inline float erfinvf(float y) { return erfinv(y); }
inline float erfcinvf(float y) { return erfcinv(y); }
inline float sinpif(float x) { return sinpi(x); }
inline float cospif(float x) { return cospi(x); }
inline float normcdff(float x) { return erfcf(-x * (float)M_SQRT1_2) / 2; }
inline float normcdfinvf(float p) { return normcdfinv(p); }
inline float norm3df(float x, float y, float z) { return hypot(hypot(x, y), z); }
inline float rnorm3df(float x, float y, float z) { return 1 / norm3df(x, y, z); }
inline void sincospi(double x, double *sine, double *cosine) { *sine = sinpi(x), *cosine = cospi(x); }
inline void sincospif(float x, float *sine, float *cosine) { *sine = sinpi(x), *cosine = cospi(x); }
__SL_NATIVE(special) constexpr double rsqrt(double x) { return 1 / sqrt(x); }
__SL_NATIVE(special) constexpr float rsqrtf(float x) { return 1 / sqrt(x); }
constexpr float rsqrt(float x) { return rsqrtf(x); }
template <class T> constexpr typename __sl_number<T>::real rsqrt(T x) { return rsqrt((double)x); }
__SL_UNARY_FORMS(rcbrt, 1 / cbrt(x))

__SL_NATIVE(special) inline float __sinf(float x) { return sin(x); }
__SL_NATIVE(special) inline float __cosf(float x) { return cos(x); }
__SL_NATIVE(special) inline float __tanf(float x) { return tan(x); }
__SL_NATIVE(special) inline float __expf(float x) { return exp(x); }
__SL_NATIVE(special) inline float __exp10f(float x) { return exp10(x); }
__SL_NATIVE(special) inline float __logf(float x) { return log(x); }
__SL_NATIVE(special) inline float __log2f(float x) { return log2(x); }
__SL_NATIVE(special) inline float __log10f(float x) { return log10(x); }
__SL_NATIVE(special) inline float __sl_fast_exp2(float x) { return exp2(x); }
inline float __powf(float x, float y) { return __sl_fast_exp2(y * __log2f(x)); }
inline void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x), *cosine = __cosf(x); }
__SL_NATIVE(special) inline float __fdividef(float x, float y) { return x / y; }
inline float fdividef(float x, float y) { return x / y; }
__SL_NATIVE(simple) inline float __saturatef(float x) { return fmin(fmax(x, 0.0f), 1.0f); }
__SL_NATIVE(special) inline float __frsqrt_rn(float x) { return rsqrt((double)x); }
inline float __fmaf_rn(float x, float y, float z) { return fma(x, y, z); }
inline double __fma_rn(double x, double y, double z) { return fma(x, y, z); }

// The first three must round on their own. As multiply-adds that are whole already, nothing fuses with them.
#define __SL_NEAREST(letter, T)                                \
    inline T __##letter##add_rn(T x, T y) { return fma(x, (T)1, y); }    \
    inline T __##letter##sub_rn(T x, T y) { return fma(y, (T)-1, x); }   \
    inline T __##letter##mul_rn(T x, T y) { return fma(x, y, (T)-0.0); } \
    inline T __##letter##div_rn(T x, T y) { return x / y; }    \
    inline T __##letter##rcp_rn(T x) { return 1 / x; }         \
    inline T __##letter##sqrt_rn(T x) { return sqrt(x); }
__SL_NEAREST(f, float) __SL_NEAREST(d, double)

#define __SL_CONVERSIONS(real, name, T)                        \
    inline T __##real##2##name##_rn(real x) { return rint(x); }  \
    inline T __##real##2##name##_rd(real x) { return floor(x); } \
    inline T __##real##2##name##_ru(real x) { return ceil(x); }  \
    inline T __##real##2##name##_rz(real x) { return x; }        \
    inline real __##name##2##real##_rn(T x) { return x; }
__SL_CONVERSIONS(float, int, int) __SL_CONVERSIONS(float, uint, unsigned)
__SL_CONVERSIONS(float, ll, long long) __SL_CONVERSIONS(float, ull, unsigned long long)
__SL_CONVERSIONS(double, int, int) __SL_CONVERSIONS(double, uint, unsigned)
__SL_CONVERSIONS(double, ll, long long) __SL_CONVERSIONS(double, ull, unsigned long long)
inline float __double2float_rn(double x) { return x; }

inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
inline int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
inline int __double2loint(double x) { return __double_as_longlong(x); }
inline unsigned long long __sl_join(unsigned high, unsigned low) { return (unsigned long long)high << 32 | low; }
inline double __hiloint2double(int high, int low) { return __longlong_as_double(__sl_join(high, low)); }

#define __SL_BITS(T) T __sl_popcount(T), __sl_clz(T), __sl_ctz(T), __sl_brev(T), __sl_mulhi(T, T), __sl_umulhi(T, T);
__SL_BITS(int) __SL_BITS(long long)

inline int __popc(unsigned x) { return __sl_popcount((int)x); }
inline int __popcll(unsigned long long x) { return __sl_popcount((long long)x); }
inline int __clz(int x) { return __sl_clz(x); }
inline int __clzll(long long x) { return __sl_clz(x); }
inline int __ffs(int x) { return x ? __sl_ctz(x) + 1 : 0; }
inline int __ffsll(long long x) { return x ? __sl_ctz(x) + 1 : 0; }
inline unsigned __brev(unsigned x) { return __sl_brev((int)x); }
inline unsigned long long __brevll(unsigned long long x) { return __sl_brev((long long)x); }
inline int __mulhi(int a, int b) { return __sl_mulhi(a, b); }
inline unsigned __umulhi(unsigned a, unsigned b) { return __sl_umulhi((int)a, (int)b); }
inline long long __mul64hi(long long a, long long b) { return __sl_mulhi(a, b); }
inline unsigned long long __umul64hi(long long a, long long b) { return __sl_umulhi(a, b); }
__SL_NATIVE(simple) inline int __mul24(int a, int b) { return (a << 8 >> 8) * (b << 8 >> 8); }
__SL_NATIVE(simple) inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
__SL_NATIVE(simple) inline unsigned __sad(int a, int b, unsigned sum) { return sum + max(a, b) - min(a, b); }
__SL_NATIVE(simple) inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + max(a, b) - min(a, b); }
inline int __hadd(int a, int b) { return ((long)a + b) >> 1; }
inline int __rhadd(int a, int b) { return ((long)a + b + 1) >> 1; }
__SL_NATIVE(simple) inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
    return __sl_join(high, low) << (by & 31) >> 32;
}
__SL_NATIVE(simple) inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) { return __sl_join(high, low) >> (by & 31); }

__SL_NATIVE(simple) inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
    unsigned result = 0;
    for (int i = 0; i < 4; i++) result |= (__sl_join(high, low) >> 8 * (selectors >> 4 * i & 7) & 255) << 8 * i;
    return result;
}

__SL_NATIVE(simple) inline int __dp4a(int a, int b, int sum) {
    for (int i = 0; i < 32; i += 8) sum += (signed char)(a >> i) * (signed char)(b >> i);
    return sum;
}

__SL_NATIVE(simple) inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
    for (int i = 0; i < 32; i += 8) sum += (a >> i & 255) * (b >> i & 255);
    return sum;
}

// The host compiler's names for the same operations.
#define __builtin_popcount(x) __popc(x)
#define __builtin_popcountl(x) __popcll(x)
#define __builtin_popcountll(x) __popcll(x)
#define __builtin_clz(x) __clz(x)
#define __builtin_clzl(x) __clzll(x)
#define __builtin_clzll(x) __clzll(x)
#define __builtin_ctz(x) __sl_ctz((int)(x))
#define __builtin_ctzl(x) ((int)__sl_ctz((long long)(x)))
#define __builtin_ctzll(x) __builtin_ctzl(x)
#define __builtin_ffs(x) __ffs(x)
#define __builtin_bswap32(x) __byte_perm(x, 0, 0x0123)
#define __builtin_assume(condition) ((void)0)
