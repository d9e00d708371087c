#pragma once
#include <prelude.h>

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __SL_COMPLEX(Complex, T, f)                                                                             \
    inline Complex make_##Complex(T re, T im) { return {re, im}; }                                              \
    inline T cuCreal##f(Complex z) { return z.x; }                                                              \
    inline T cuCimag##f(Complex z) { return z.y; }                                                              \
    inline T cuCabs##f(Complex z) { return hypot(z.x, z.y); }                                                   \
    inline Complex cuConj##f(Complex z) { return {z.x, -z.y}; }                                                 \
    inline Complex cuCadd##f(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; }                           \
    inline Complex cuCsub##f(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; }                           \
    inline Complex cuCmul##f(Complex a, Complex b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }   \
    inline Complex cuCfma##f(Complex a, Complex b, Complex c) { return cuCadd##f(cuCmul##f(a, b), c); }         \
    inline Complex cuCdiv##f(Complex a, Complex b) {                                                            \
        T length = cuCabs##f(b);                                                                                \
        Complex product = cuCmul##f(a, {b.x / length, -b.y / length});                                          \
        return {product.x / length, product.y / length};                                                        \
    }
__SL_COMPLEX(cuFloatComplex, float, f)
__SL_COMPLEX(cuDoubleComplex, double, )

inline cuComplex make_cuComplex(float re, float im) { return {re, im}; }
inline cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) { return {z.x, z.y}; }
inline cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) { return {(float)z.x, (float)z.y}; }
