// Arithmetic on vector types, with the names that NVIDIA's samples use.
#pragma once
#include <prelude.h>

#define EXIT_WAIVED 2

// Each of these lists an expression once for each component, which it calls `c`.
#define __SL_EACH2(value, p) value(p, x), value(p, y)
#define __SL_EACH3(value, p) __SL_EACH2(value, p), value(p, z)
#define __SL_EACH4(value, p) __SL_EACH3(value, p), value(p, w)
#define __SL_BOTH(op, c) a.c op b.c
#define __SL_LEFT(op, c) a.c op b
#define __SL_RIGHT(op, c) a op b.c
#define __SL_CALL1(f, c) f(a.c)
#define __SL_CALL2(f, c) f(a.c, b.c)
#define __SL_SUM(unused, c) sum += a.c
#define __SL_SAME(value, c) value

#define __SL_VECTOR_OPERATOR(V, T, each, op)                                \
    inline V operator op(V a, V b) { return {each(__SL_BOTH, op)}; }        \
    inline V operator op(V a, T b) { return {each(__SL_LEFT, op)}; }        \
    inline V operator op(T a, V b) { return {each(__SL_RIGHT, op)}; }       \
    inline void operator op##=(V &a, V b) { a = a op b; }                   \
    inline void operator op##=(V &a, T b) { a = a op b; }

#define __SL_VECTOR_MATH(name, n, T, each)                                                              \
    __SL_VECTOR_OPERATOR(name##n, T, each, +) __SL_VECTOR_OPERATOR(name##n, T, each, -)                 \
    __SL_VECTOR_OPERATOR(name##n, T, each, *) __SL_VECTOR_OPERATOR(name##n, T, each, /)                 \
    inline name##n make_##name##n(T s) { return {each(__SL_SAME, s)}; }                                 \
    inline name##n make_##name##n(float##n a) { return {each(__SL_CALL1, (T))}; }                       \
    inline name##n make_##name##n(int##n a) { return {each(__SL_CALL1, (T))}; }                         \
    inline name##n make_##name##n(uint##n a) { return {each(__SL_CALL1, (T))}; }                        \
    inline name##n operator-(name##n a) { return {each(__SL_CALL1, -)}; }                               \
    inline name##n min(name##n a, name##n b) { return {each(__SL_CALL2, min)}; }                        \
    inline name##n max(name##n a, name##n b) { return {each(__SL_CALL2, max)}; }                        \
    inline name##n clamp(name##n a, name##n low, name##n high) { return max(low, min(a, high)); }       \
    inline name##n clamp(name##n a, T low, T high) { return clamp(a, make_##name##n(low), make_##name##n(high)); } \
    inline T dot(name##n a, name##n b) { T sum = 0; a *= b; return each(__SL_SUM, ), sum; }

#define __SL_REAL_VECTOR_MATH(V, each)                                      \
    inline V fminf(V a, V b) { return min(a, b); }                          \
    inline V fmaxf(V a, V b) { return max(a, b); }                          \
    inline V fmodf(V a, V b) { return {each(__SL_CALL2, fmodf)}; }          \
    inline V floorf(V a) { return {each(__SL_CALL1, floorf)}; }             \
    inline V fabs(V a) { return {each(__SL_CALL1, fabsf)}; }                \
    inline V fracf(V a) { return a - floorf(a); }                           \
    inline V lerp(V a, V b, float t) { return a + t * (b - a); }            \
    inline float length(V a) { return sqrtf(dot(a, a)); }                   \
    inline V normalize(V a) { return a * rsqrtf(dot(a, a)); }

#define __SL_VECTOR_FAMILY(name, T)                                                                     \
    __SL_VECTOR_MATH(name, 2, T, __SL_EACH2) __SL_VECTOR_MATH(name, 3, T, __SL_EACH3)                   \
    __SL_VECTOR_MATH(name, 4, T, __SL_EACH4)                                                            \
    inline name##2 make_##name##2(name##3 a) { return {a.x, a.y}; }                                     \
    inline name##3 make_##name##3(name##4 a) { return {a.x, a.y, a.z}; }                                \
    inline name##3 make_##name##3(name##2 a, T z = 0) { return {a.x, a.y, z}; }                         \
    inline name##4 make_##name##4(name##3 a, T w = 0) { return {a.x, a.y, a.z, w}; }                    \
    inline T clamp(T a, T low, T high) { return max(low, min(a, high)); }

__SL_VECTOR_FAMILY(float, float) __SL_VECTOR_FAMILY(int, int) __SL_VECTOR_FAMILY(uint, unsigned)
__SL_REAL_VECTOR_MATH(float2, __SL_EACH2) __SL_REAL_VECTOR_MATH(float3, __SL_EACH3) __SL_REAL_VECTOR_MATH(float4, __SL_EACH4)

inline float lerp(float a, float b, float t) { return a + t * (b - a); }
inline float fracf(float a) { return a - floorf(a); }
inline float3 cross(float3 a, float3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline float3 reflect(float3 ray, float3 normal) { return ray - 2.0f * normal * dot(normal, ray); }

inline float smoothstep(float low, float high, float x) {
    float t = clamp((x - low) / (high - low), 0.0f, 1.0f);
    return t * t * (3 - 2 * t);
}
