#pragma once

#define __SL_VECTORS(name, T)                                                            \
    struct name##1 { T x; };                                                             \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                   \
    struct name##3 { T x, y, z; };                                                       \
    struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };        \
    constexpr name##1 make_##name##1(T x) { return {x}; }                                \
    constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                        \
    constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                \
    constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

__SL_VECTORS(char, signed char)
__SL_VECTORS(uchar, unsigned char)
__SL_VECTORS(short, short)
__SL_VECTORS(ushort, unsigned short)
__SL_VECTORS(int, int)
__SL_VECTORS(uint, unsigned)
__SL_VECTORS(long, long)
__SL_VECTORS(ulong, unsigned long)
__SL_VECTORS(longlong, long long)
__SL_VECTORS(ulonglong, unsigned long long)
__SL_VECTORS(float, float)
__SL_VECTORS(double, double)

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1) : x(width), y(height), z(depth) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};
