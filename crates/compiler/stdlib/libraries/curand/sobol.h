// Sobol sequences in kernels. The point with an index joins the directions that the index's Gray code names.
#pragma once
#include <curand/sobol_directions.h>

template <class Word> struct __sl_sobol {
    Word i, x, c, direction_vectors[8 * sizeof(Word)];

    void move_to(Word index) {
        i = index, x = c;
        for (Word gray = index ^ index >> 1, bit = 0; gray; gray /= 2, bit++)
            if (gray % 2) x ^= direction_vectors[bit];
    }
};
typedef __sl_sobol<unsigned> curandStateSobol32, curandStateSobol32_t;
typedef __sl_sobol<unsigned long long> curandStateSobol64, curandStateSobol64_t;
typedef unsigned curandDirectionVectors32_t[32];
typedef unsigned long long curandDirectionVectors64_t[64];

template <class Word> void curand_init(Word *directions, unsigned long long offset, __sl_sobol<Word> *state) {
    for (int bit = 0; bit < 8 * sizeof(Word); bit++) state->direction_vectors[bit] = directions[bit];
    state->c = 0;
    state->move_to(offset);
}

template <class Word> void skipahead(unsigned long long count, __sl_sobol<Word> *state) { state->move_to(state->i + count); }

template <class Word> Word curand(__sl_sobol<Word> *state) {
    Word point = state->x;
    state->x ^= state->direction_vectors[(__ffsll(~state->i++) - 1) & (8 * sizeof(Word) - 1)];
    return point;
}

inline float __sl_sobol_float(unsigned point) { return __sl_fraction(point); }
inline float __sl_sobol_float(unsigned long long point) { return __sl_fraction(point >> 32); }
inline double __sl_sobol_double(unsigned point) { return point * 0x1p-32 + 0x1p-32; }
inline double __sl_sobol_double(unsigned long long point) { return (point >> 11) * 0x1p-53 + 0x1p-54; }
template <class Word> double __sl_sobol_normal(Word point) {
    return normcdfinv(sizeof(Word) == 4 ? (point + 0.5) * 0x1p-32 : ((point >> 12) + 0.5) * 0x1p-52);
}

template <class Word> float curand_uniform(__sl_sobol<Word> *state) { return __sl_sobol_float(curand(state)); }
template <class Word> double curand_uniform_double(__sl_sobol<Word> *state) { return __sl_sobol_double(curand(state)); }
template <class Word> float curand_normal(__sl_sobol<Word> *state) { return __sl_sobol_normal(curand(state)); }
template <class Word> double curand_normal_double(__sl_sobol<Word> *state) { return __sl_sobol_normal(curand(state)); }
template <class Word> float curand_log_normal(__sl_sobol<Word> *state, float mean, float deviation) {
    return expf(mean + deviation * curand_normal(state));
}
template <class Word> double curand_log_normal_double(__sl_sobol<Word> *state, double mean, double deviation) {
    return exp(mean + deviation * curand_normal_double(state));
}
