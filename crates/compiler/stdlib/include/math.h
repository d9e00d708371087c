// The C and C++ mathematics of both sides.
#pragma once

#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476
#define HUGE_VAL __builtin_inf()
#define HUGE_VALF __builtin_inff()
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4

// Only numbers have a `real`, so the templates for integer and mixed arguments keep out of the way
// of a program's own overloads.
template <class T> struct __sl_number {};
#define __SL_NUMBER(T) template <> struct __sl_number<T> { typedef double real; };
__SL_NUMBER(bool) __SL_NUMBER(char) __SL_NUMBER(signed char) __SL_NUMBER(unsigned char)
__SL_NUMBER(short) __SL_NUMBER(unsigned short) __SL_NUMBER(int) __SL_NUMBER(unsigned)
__SL_NUMBER(long) __SL_NUMBER(unsigned long) __SL_NUMBER(long long) __SL_NUMBER(unsigned long long)
__SL_NUMBER(float) __SL_NUMBER(double)

// bits/math_errors.h has overloads that set errno.
template <class T> constexpr T __sl_checked(T result, T, T) { return result; }

#define __SL_UNARY_FORMS(name, value)                                                          \
    constexpr double name(double x) { return value; }                                          \
    constexpr float name(float x) { return value; }                                            \
    constexpr float name##f(float x) { return value; }                                         \
    template <class T> constexpr typename __sl_number<T>::real name(T x) { return name((double)x); }
#define __SL_UNARY(name)                                                                       \
    double __sl_##name(double); float __sl_##name(float);                                      \
    __SL_UNARY_FORMS(name, __sl_checked(__sl_##name(x), x, x))

#define __SL_BINARY_FORMS(name, value)                                                         \
    constexpr double name(double x, double y) { return value; }                                \
    constexpr float name(float x, float y) { return value; }                                   \
    constexpr float name##f(float x, float y) { return value; }                                \
    template <class T, class U, class = typename __sl_number<U>::real>                         \
    constexpr typename __sl_number<T>::real name(T x, U y) { return name((double)x, (double)y); }
#define __SL_BINARY(name)                                                                      \
    double __sl_##name(double, double); float __sl_##name(float, float);                       \
    __SL_BINARY_FORMS(name, __sl_checked(__sl_##name(x, y), x, y))

__SL_UNARY(sqrt) __SL_UNARY(cbrt) __SL_UNARY(fabs) __SL_UNARY(floor) __SL_UNARY(ceil) __SL_UNARY(trunc)
__SL_UNARY(round) __SL_UNARY(rint) __SL_UNARY(sin) __SL_UNARY(cos) __SL_UNARY(tan) __SL_UNARY(asin)
__SL_UNARY(acos) __SL_UNARY(atan) __SL_UNARY(sinh) __SL_UNARY(cosh) __SL_UNARY(tanh) __SL_UNARY(asinh)
__SL_UNARY(acosh) __SL_UNARY(atanh) __SL_UNARY(exp) __SL_UNARY(exp2) __SL_UNARY(exp10) __SL_UNARY(expm1)
__SL_UNARY(log) __SL_UNARY(log2) __SL_UNARY(log10) __SL_UNARY(log1p) __SL_UNARY(erf) __SL_UNARY(erfc)
__SL_UNARY(tgamma) __SL_UNARY(lgamma)
__SL_UNARY_FORMS(nearbyint, __sl_rint(x))

__SL_BINARY(pow) __SL_BINARY(atan2) __SL_BINARY(hypot) __SL_BINARY(fmod) __SL_BINARY(remainder)
__SL_BINARY(fmin) __SL_BINARY(fmax) __SL_BINARY(copysign) __SL_BINARY(nextafter)
__SL_BINARY_FORMS(fdim, x <= y ? 0 : x - y)

double __sl_fma(double, double, double);
float __sl_fma(float, float, float);
inline double fma(double x, double y, double z) { return __sl_fma(x, y, z); }
inline float fma(float x, float y, float z) { return __sl_fma(x, y, z); }
inline float fmaf(float x, float y, float z) { return __sl_fma(x, y, z); }
template <class T, class U, class V> typename __sl_number<T>::real fma(T x, U y, V z) {
    return __sl_fma((double)x, (double)y, (double)z);
}

constexpr int abs(int x) { return x < 0 ? -x : x; }
constexpr long abs(long x) { return x < 0 ? -x : x; }
constexpr long long abs(long long x) { return x < 0 ? -x : x; }
constexpr float abs(float x) { return __sl_fabs(x); }
constexpr double abs(double x) { return __sl_fabs(x); }
constexpr long labs(long x) { return abs(x); }
constexpr long long llabs(long long x) { return abs(x); }

// long double is double.
#define sqrtl(x) sqrt((double)(x))
#define fabsl(x) fabs((double)(x))
#define powl(x, y) pow((double)(x), (double)(y))

template <class T> constexpr bool isnan(T x) { return x != x; }
template <class T> constexpr bool isinf(T x) { return x == INFINITY || x == -INFINITY; }
template <class T> constexpr bool isfinite(T x) { return x > -INFINITY && x < INFINITY; }
template <class T> bool signbit(T x) { return copysign(1.0, (double)x) < 0; }
template <class T> int fpclassify(T x) {
    double smallest = __is_same(T, float) ? 0x1p-126 : 0x1p-1022;
    return isnan(x)             ? FP_NAN
           : isinf(x)           ? FP_INFINITE
           : x == 0             ? FP_ZERO
           : fabs(x) < smallest ? FP_SUBNORMAL
                                : FP_NORMAL;
}
template <class T> bool isnormal(T x) { return fpclassify(x) == FP_NORMAL; }
inline double nan(const char *) { return __builtin_nan(""); }
inline float nanf(const char *) { return __builtin_nanf(""); }

inline long lround(double x) { return round(x); }
inline long lroundf(float x) { return round(x); }
inline long long llround(double x) { return round(x); }
inline long long llroundf(float x) { return round(x); }
inline long lrint(double x) { return rint(x); }
inline long lrintf(float x) { return rint(x); }
inline long long llrint(double x) { return rint(x); }
inline long long llrintf(float x) { return rint(x); }
inline void sincos(double x, double *sine, double *cosine) { *sine = sin(x), *cosine = cos(x); }
inline void sincos(float x, float *sine, float *cosine) { *sine = sin(x), *cosine = cos(x); }
inline void sincosf(float x, float *sine, float *cosine) { sincos(x, sine, cosine); }

// Scales in steps that are exact, so that only the last one can round.
inline double ldexp(double x, int exponent) {
    for (int step = 0; step < 2 && exponent > 1023; step++) x *= 0x1p1023, exponent -= 1023;
    for (int step = 0; step < 2 && exponent < -1022; step++) x *= 0x1p-969, exponent += 969;
    exponent = exponent > 1023 ? 1023 : exponent < -1022 ? -1022 : exponent;
    return x * __builtin_bit_cast(double, (exponent + 1023L) << 52);
}

inline double frexp(double x, int *exponent) {
    *exponent = 0;
    if (x == 0 || !isfinite(x)) return x;
    int lift = isnormal(x) ? 0 : 64;
    *exponent = (int)(__builtin_bit_cast(long, ldexp(x, lift)) >> 52 & 0x7ff) - 1022 - lift;
    return ldexp(x, -*exponent);
}

inline int ilogb(double x) {
    int exponent;
    frexp(x, &exponent);
    return isinf(x) ? 2147483647 : x == 0 || isnan(x) ? -2147483647 - 1 : exponent - 1;
}

inline double logb(double x) { return x == 0 ? -HUGE_VAL : isfinite(x) ? ilogb(x) : x * x; }
inline double modf(double x, double *whole) { return *whole = trunc(x), copysign(isinf(x) ? 0 : x - *whole, x); }
inline float modf(float x, float *whole) { return *whole = trunc(x), copysign(isinf(x) ? 0 : x - *whole, x); }
inline float modff(float x, float *whole) { return modf(x, whole); }
inline double scalbn(double x, int exponent) { return ldexp(x, exponent); }
inline float scalbnf(float x, int exponent) { return ldexp(x, exponent); }
inline float ldexpf(float x, int exponent) { return ldexp(x, exponent); }
inline float frexpf(float x, int *exponent) { return frexp(x, exponent); }
inline float ldexp(float x, int exponent) { return ldexp((double)x, exponent); }
inline float scalbn(float x, int exponent) { return ldexp(x, exponent); }
inline float frexp(float x, int *exponent) { return frexp((double)x, exponent); }
inline float logb(float x) { return logb((double)x); }
template <class T> typename __sl_number<T>::real ldexp(T x, int exponent) { return ldexp((double)x, exponent); }
template <class T> typename __sl_number<T>::real scalbn(T x, int exponent) { return ldexp((double)x, exponent); }
template <class T> typename __sl_number<T>::real frexp(T x, int *exponent) { return frexp((double)x, exponent); }
template <class T> typename __sl_number<T>::real logb(T x) { return logb((double)x); }
inline float logbf(float x) { return logb(x); }
inline int ilogbf(float x) { return ilogb(x); }

namespace std {
using ::sqrt, ::cbrt, ::fabs, ::floor, ::ceil, ::trunc, ::round, ::rint, ::nearbyint, ::sin, ::cos, ::tan, ::asin;
using ::acos, ::atan, ::sinh, ::cosh, ::tanh, ::asinh, ::acosh, ::atanh, ::exp, ::exp2, ::expm1, ::log, ::log2;
using ::log10, ::log1p, ::erf, ::erfc, ::tgamma, ::lgamma, ::pow, ::atan2, ::hypot, ::fmod, ::remainder, ::fmin;
using ::fmax, ::copysign, ::nextafter, ::fdim, ::fma, ::abs, ::labs, ::llabs, ::isnan, ::isinf, ::isfinite;
using ::signbit, ::fpclassify, ::isnormal, ::nan, ::nanf, ::lround, ::llround, ::lrint, ::llrint, ::ldexp;
using ::frexp, ::ilogb, ::logb, ::modf, ::scalbn, ::sqrtf, ::fabsf, ::floorf, ::ceilf, ::roundf, ::sinf, ::cosf;
using ::tanf, ::tanhf, ::expf, ::logf, ::log2f, ::powf, ::fmodf, ::fminf, ::fmaxf, ::fmaf;
using ::asinf, ::acosf, ::atanf, ::atan2f, ::exp2f, ::log10f, ::cbrtf, ::hypotf, ::truncf, ::erff;
}
