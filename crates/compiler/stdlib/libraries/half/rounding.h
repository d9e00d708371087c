// The bits of the two 16-bit formats, to and from float.
#pragma once

struct __sl_binary16 {
    static constexpr unsigned infinity = 0x7c00;

    __SL_NATIVE(free) static float widen(unsigned bits) {
        unsigned size = (bits & 0x7fff) << 13;
        // The product moves the exponent, and makes subnormal numbers normal.
        unsigned finite = __float_as_uint(__uint_as_float(size) * 0x1p112f);
        return __uint_as_float((size >= infinity << 13 ? size | 0x7f800000 : finite) | (bits & 0x8000) << 16);
    }

    __SL_NATIVE(simple) static unsigned short nearest(float value) {
        unsigned bits = __float_as_uint(value), size = bits & 0x7fffffff;
        unsigned normal = min((size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13, infinity);
        // Beside one half, a float's last bit is worth that of a subnormal number.
        unsigned subnormal = __float_as_uint(__uint_as_float(size) + 0.5f) - 0x3f000000;
        return size > 0x7f800000 ? 0x7fff : (size < 0x38800000 ? subnormal : normal) | (bits >> 16 & 0x8000);
    }
};

struct __sl_brain16 {
    static constexpr unsigned infinity = 0x7f80;

    __SL_NATIVE(free) static float widen(unsigned bits) { return __uint_as_float(bits << 16); }

    __SL_NATIVE(simple) static unsigned short nearest(float value) {
        unsigned bits = __float_as_uint(value);
        return value != value ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
};

// Marks an inexact float with an odd last bit, so that rounding it again is as good as rounding once.
inline float __sl_round_to_odd(float rounded, bool is_above, bool is_below) {
    unsigned bits = __float_as_uint(rounded);
    bool is_too_large = bits >> 31 ? is_below : is_above;
    return __uint_as_float((bits - is_too_large) | (is_above | is_below));
}

inline float __sl_odd_float(double exact) {
    float rounded = exact;
    return __sl_round_to_odd(rounded, rounded > exact, rounded < exact);
}

// The product of two 16-bit numbers is exact in a float, so only the sum has an error.
inline float __sl_odd_fma(float a, float b, float c) {
    float product = a * b, sum = product + c, part = sum - product;
    float error = (product - (sum - part)) + (c - part);
    return __sl_round_to_odd(sum, error < 0, error > 0);
}

template <class Format> unsigned short __sl_round_to_zero(float value) {
    unsigned short bits = Format::nearest(value);
    return bits - (fabsf(Format::widen(bits)) > fabsf(value));
}

template <class Format> unsigned short __sl_round_from_zero(float value) {
    unsigned short bits = Format::nearest(value);
    return bits + (fabsf(Format::widen(bits)) < fabsf(value));
}
