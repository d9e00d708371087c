// Uniform integers from a generator, with the values that libstdc++ gives.
#pragma once
#include <device/arithmetic.h>

namespace std {

// A value from 0 to `top`, both included.
template <class Generator> unsigned long __draw(Generator &generator, unsigned long top) {
    const unsigned long low = Generator::min(), span = Generator::max() - low, count = top + 1;
    if (span == top) return generator() - low;
    if (span < top) {
        for (;;) {
            unsigned long high = (span + 1) * std::__draw(generator, top / (span + 1));
            unsigned long value = high + (generator() - low);
            if (value <= top && value >= high) return value;
        }
    }
    // Generators of whole words use Lemire's method: the high half of a product.
    bool wide = span == ~0UL, whole_words = wide || span == 0xffffffff;
    for (;;) {
        unsigned long value = generator() - low, product = value * count;
        if (whole_words) {
            if ((product & span) >= count || (product & span) >= (span - top) % count)
                return wide ? __umul64hi(value, count) : product >> 32;
        } else if (value < span / count * count) {
            return value / (span / count);
        }
    }
}

}
