// One 16-bit type and its pair. The including header names them with these macros:
//   __SL_ONE, __SL_TWO      the types
//   __SL_FORMAT             their bits
//   __SL_TYPED(a, b)         a function with the type's name between `a` and `b`

struct __SL_ONE_RAW { unsigned short x; };
struct alignas(4) __SL_TWO_RAW { unsigned short x, y; };

struct __SL_ONE {
    unsigned short __x;

    __SL_ONE() = default;
    constexpr __SL_ONE(const __SL_ONE_RAW &raw) : __x(raw.x) {}
    __SL_ONE(float value) : __x(__SL_FORMAT::nearest(value)) {}
    __SL_ONE(double value) : __x(__SL_FORMAT::nearest(__sl_odd_float(value))) {}
    template <class T, std::enable_if_t<std::is_integral<T>::value, int> = 0>
    __SL_ONE(T value) : __SL_ONE((double)value) {}
    operator float() const { return __SL_FORMAT::widen(__x); }
    operator __SL_ONE_RAW() const { return {__x}; }
};

struct alignas(4) __SL_TWO {
    __SL_ONE x, y;

    __SL_TWO() = default;
    constexpr __SL_TWO(const __SL_ONE &low, const __SL_ONE &high) : x(low), y(high) {}
    constexpr __SL_TWO(const __SL_TWO_RAW &raw) : x(__SL_ONE_RAW{raw.x}), y(__SL_ONE_RAW{raw.y}) {}
    operator __SL_TWO_RAW() const { return {x.__x, y.__x}; }
};

inline __SL_ONE __SL_TYPED(__ushort_as_, )(unsigned short bits) { return __SL_ONE_RAW{bits}; }
inline __SL_ONE __SL_TYPED(__short_as_, )(short bits) { return __SL_ONE_RAW{(unsigned short)bits}; }
inline unsigned short __SL_TYPED(__, _as_ushort)(__SL_ONE a) { return a.__x; }
inline short __SL_TYPED(__, _as_short)(__SL_ONE a) { return a.__x; }

inline float __SL_TYPED(__, 2float)(__SL_ONE a) { return a; }
inline __SL_ONE __SL_TYPED(__double2, )(double a) { return a; }
inline __SL_ONE __SL_TYPED(__float2, )(float a) { return a; }
inline __SL_ONE __SL_TYPED(__float2, _rn)(float a) { return a; }
inline __SL_ONE __SL_TYPED(__float2, _rz)(float a) { return __SL_ONE_RAW{__sl_round_to_zero<__SL_FORMAT>(a)}; }
inline __SL_ONE __SL_TYPED(__float2, _ru)(float a) {
    return __SL_ONE_RAW{a > 0 ? __sl_round_from_zero<__SL_FORMAT>(a) : __sl_round_to_zero<__SL_FORMAT>(a)};
}
inline __SL_ONE __SL_TYPED(__float2, _rd)(float a) {
    return __SL_ONE_RAW{a < 0 ? __sl_round_from_zero<__SL_FORMAT>(a) : __sl_round_to_zero<__SL_FORMAT>(a)};
}

#define __SL_WITH_INTEGER(name, T)                                                                               \
    inline __SL_ONE __SL_TYPED(__##name##2, _rn)(T a) { return a; }                                               \
    inline __SL_ONE __SL_TYPED(__##name##2, _rz)(T a) { return __SL_TYPED(__float2, _rz)(__sl_odd_float(a)); }     \
    inline __SL_ONE __SL_TYPED(__##name##2, _ru)(T a) { return __SL_TYPED(__float2, _ru)(__sl_odd_float(a)); }     \
    inline __SL_ONE __SL_TYPED(__##name##2, _rd)(T a) { return __SL_TYPED(__float2, _rd)(__sl_odd_float(a)); }     \
    inline T __SL_TYPED(__, 2##name##_rn)(__SL_ONE a) { return rintf(a); }                                        \
    inline T __SL_TYPED(__, 2##name##_rz)(__SL_ONE a) { return truncf(a); }                                       \
    inline T __SL_TYPED(__, 2##name##_ru)(__SL_ONE a) { return ceilf(a); }                                        \
    inline T __SL_TYPED(__, 2##name##_rd)(__SL_ONE a) { return floorf(a); }
__SL_WITH_INTEGER(short, short) __SL_WITH_INTEGER(ushort, unsigned short)
__SL_WITH_INTEGER(int, int) __SL_WITH_INTEGER(uint, unsigned)
__SL_WITH_INTEGER(ll, long long) __SL_WITH_INTEGER(ull, unsigned long long)

inline __SL_TWO __SL_TYPED(make_, 2)(__SL_ONE low, __SL_ONE high) { return {low, high}; }
inline __SL_TWO __SL_TYPED(__halves2, 2)(__SL_ONE low, __SL_ONE high) { return {low, high}; }
inline __SL_TWO __SL_TYPED(__floats2, 2_rn)(float low, float high) { return {low, high}; }
inline __SL_TWO __SL_TYPED(__float2, 2_rn)(float both) { return {both, both}; }
inline __SL_TWO __SL_TYPED(__float22, 2_rn)(float2 a) { return {a.x, a.y}; }
inline float2 __SL_TYPED(__, 22float2)(__SL_TWO a) { return {(float)a.x, (float)a.y}; }
inline float __low2float(__SL_TWO a) { return a.x; }
inline float __high2float(__SL_TWO a) { return a.y; }
inline __SL_ONE __SL_TYPED(__low2, )(__SL_TWO a) { return a.x; }
inline __SL_ONE __SL_TYPED(__high2, )(__SL_TWO a) { return a.y; }
inline __SL_TWO __SL_TYPED(__low2, 2)(__SL_TWO a) { return {a.x, a.x}; }
inline __SL_TWO __SL_TYPED(__high2, 2)(__SL_TWO a) { return {a.y, a.y}; }
inline __SL_TWO __SL_TYPED(__lows2, 2)(__SL_TWO a, __SL_TWO b) { return {a.x, b.x}; }
inline __SL_TWO __SL_TYPED(__highs2, 2)(__SL_TWO a, __SL_TWO b) { return {a.y, b.y}; }
inline __SL_TWO __lowhigh2highlow(__SL_TWO a) { return {a.y, a.x}; }

#define __SL_OF_ONE(one, two, result)                           \
    inline __SL_ONE one(__SL_ONE given) {                       \
        float a = given;                                        \
        return result;                                          \
    }                                                           \
    inline __SL_TWO two(__SL_TWO a) { return {one(a.x), one(a.y)}; }
#define __SL_OF_TWO(one, two, result)                           \
    __SL_NATIVE(paired)                                         \
    inline __SL_ONE one(__SL_ONE left, __SL_ONE right) {        \
        float a = left, b = right;                              \
        return result;                                          \
    }                                                           \
    inline __SL_TWO two(__SL_TWO a, __SL_TWO b) { return {one(a.x, b.x), one(a.y, b.y)}; }
#define __SL_OF_THREE(one, two, result)                         \
    __SL_NATIVE(paired)                                         \
    inline __SL_ONE one(__SL_ONE a, __SL_ONE b, __SL_ONE c) {   \
        float sum = __sl_odd_fma(a, b, c);                      \
        return result;                                          \
    }                                                           \
    inline __SL_TWO two(__SL_TWO a, __SL_TWO b, __SL_TWO c) { return {one(a.x, b.x, c.x), one(a.y, b.y, c.y)}; }
#define __SL_MATH(name, result) __SL_OF_ONE(h##name, h2##name, result)
#define __SL_OPERATOR(op, one, two)                                                             \
    inline __SL_ONE operator op(const __SL_ONE &a, const __SL_ONE &b) { return one(a, b); }     \
    inline __SL_TWO operator op(const __SL_TWO &a, const __SL_TWO &b) { return two(a, b); }     \
    inline __SL_ONE &operator op##=(__SL_ONE &a, const __SL_ONE &b) { return a = one(a, b); }   \
    inline __SL_TWO &operator op##=(__SL_TWO &a, const __SL_TWO &b) { return a = two(a, b); }
#define __SL_ARITHMETIC(op, name)                                       \
    __SL_OF_TWO(__h##name, __h##name##2, a op b)                        \
    __SL_OF_TWO(__h##name##_rn, __h##name##2_rn, a op b)                \
    __SL_OF_TWO(__h##name##_sat, __h##name##2_sat, __saturatef(a op b)) \
    __SL_OPERATOR(op, __h##name, __h##name##2)

__SL_ARITHMETIC(+, add) __SL_ARITHMETIC(-, sub) __SL_ARITHMETIC(*, mul)
__SL_OF_TWO(__hdiv, __h2div, a / b) __SL_OPERATOR(/, __hdiv, __h2div)
__SL_OF_TWO(__hmax, __hmax2, fmaxf(a, b)) __SL_OF_TWO(__hmin, __hmin2, fminf(a, b))
__SL_OF_TWO(__hmax_nan, __hmax2_nan, a != a || a > b ? a : b)
__SL_OF_TWO(__hmin_nan, __hmin2_nan, a != a || a < b ? a : b)
__SL_OF_THREE(__hfma, __hfma2, sum) __SL_OF_THREE(__hfma_sat, __hfma2_sat, __saturatef(sum))
__SL_OF_THREE(__hfma_relu, __hfma2_relu, sum < 0 ? 0.0f : sum)
__SL_OF_ONE(__hneg, __hneg2, -a) __SL_OF_ONE(__habs, __habs2, fabsf(a))
__SL_MATH(sqrt, sqrtf(a)) __SL_MATH(rsqrt, rsqrtf(a)) __SL_MATH(rcp, 1 / a)
__SL_MATH(exp, expf(a)) __SL_MATH(exp2, exp2f(a)) __SL_MATH(exp10, exp10f(a))
__SL_MATH(log, logf(a)) __SL_MATH(log2, log2f(a)) __SL_MATH(log10, log10f(a))
__SL_MATH(sin, sinf(a)) __SL_MATH(cos, cosf(a)) __SL_MATH(tanh, tanhf(a))
__SL_MATH(ceil, ceilf(a)) __SL_MATH(floor, floorf(a)) __SL_MATH(trunc, truncf(a)) __SL_MATH(rint, rintf(a))

inline __SL_ONE operator+(const __SL_ONE &a) { return a; }
inline __SL_ONE operator-(const __SL_ONE &a) { return __hneg(a); }
inline __SL_TWO operator-(const __SL_TWO &a) { return __hneg2(a); }
inline __SL_ONE &operator++(__SL_ONE &a) { return a += 1.0f; }
inline __SL_ONE &operator--(__SL_ONE &a) { return a -= 1.0f; }
inline __SL_ONE operator++(__SL_ONE &a, int) { return std::exchange(a, __hadd(a, __SL_ONE(1.0f))); }
inline __SL_ONE operator--(__SL_ONE &a, int) { return std::exchange(a, __hsub(a, __SL_ONE(1.0f))); }

// Each comparison for one number, for each of a pair, and for both of a pair.
#define __SL_TEST(name, holds)                                                                                   \
    inline bool __h##name(__SL_ONE left, __SL_ONE right) {                                                       \
        float a = left, b = right;                                                                               \
        return holds;                                                                                            \
    }                                                                                                            \
    inline __SL_TWO __h##name##2(__SL_TWO a, __SL_TWO b) {                                                       \
        return {(float)__h##name(a.x, b.x), (float)__h##name(a.y, b.y)};                                         \
    }                                                                                                            \
    inline bool __hb##name##2(__SL_TWO a, __SL_TWO b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
#define __SL_ORDER(op, name)                                                                                     \
    inline bool operator op(const __SL_ONE &a, const __SL_ONE &b) { return __h##name(a, b); }                    \
    inline bool operator op(const __SL_TWO &a, const __SL_TWO &b) { return __hb##name##2(a, b); }
__SL_TEST(eq, a == b) __SL_TEST(ne, a < b || a > b) __SL_TEST(equ, !(a < b || a > b)) __SL_TEST(neu, a != b)
__SL_TEST(lt, a < b) __SL_TEST(le, a <= b) __SL_TEST(gt, a > b) __SL_TEST(ge, a >= b)
__SL_TEST(ltu, !(a >= b)) __SL_TEST(leu, !(a > b)) __SL_TEST(gtu, !(a <= b)) __SL_TEST(geu, !(a < b))
__SL_ORDER(==, eq) __SL_ORDER(!=, neu) __SL_ORDER(<, lt) __SL_ORDER(<=, le) __SL_ORDER(>, gt) __SL_ORDER(>=, ge)

inline bool __hisnan(__SL_ONE a) { return (a.__x & 0x7fff) > __SL_FORMAT::infinity; }
inline int __hisinf(__SL_ONE a) { return (a.__x & 0x7fff) != __SL_FORMAT::infinity ? 0 : a.__x >> 15 ? -1 : 1; }

inline __device__ __SL_ONE __sl_shuffle(unsigned mask, __SL_ONE a, int lane) {
    return __SL_ONE_RAW{(unsigned short)__sl_shuffle(mask, (int)a.__x, lane)};
}
inline __device__ __SL_TWO __sl_shuffle(unsigned mask, __SL_TWO a, int lane) {
    return __builtin_bit_cast(__SL_TWO, __sl_shuffle(mask, __builtin_bit_cast(int, a), lane));
}

inline __device__ __SL_ONE atomicAdd(__SL_ONE *address, __SL_ONE value) {
    auto add = [=](__SL_ONE old) { return __hadd(old, value); };
    return __sl_atomic_update(address, add);
}
inline __device__ __SL_TWO atomicAdd(__SL_TWO *address, __SL_TWO value) {
    auto add = [=](__SL_TWO old) { return __hadd2(old, value); };
    return __sl_atomic_update(address, add);
}

#undef __SL_ONE
#undef __SL_TWO
#undef __SL_ONE_RAW
#undef __SL_TWO_RAW
#undef __SL_FORMAT
#undef __SL_TYPED
