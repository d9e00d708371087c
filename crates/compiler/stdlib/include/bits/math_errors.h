// Joins the prelude of a program that names errno, so that the others' math stays plain arithmetic.
#pragma once
#include <errno.h>

inline int *__sl_errno() { return __errno_location(); }

template <class T> constexpr T __sl_set_errno(T result, T x, T y) {
    if constexpr (!__builtin_is_device()) {
        if (isnan(result) && !isnan(x) && !isnan(y)) *__errno_location() = EDOM;
        if (isinf(result) && isfinite(x) && isfinite(y)) *__errno_location() = ERANGE;
    }
    return result;
}

constexpr float __sl_checked(float result, float x, float y) { return __sl_set_errno(result, x, y); }
constexpr double __sl_checked(double result, double x, double y) { return __sl_set_errno(result, x, y); }
