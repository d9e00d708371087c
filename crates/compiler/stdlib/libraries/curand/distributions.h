// From a generator's bits to numbers. Uniform ones lie above 0 and up to 1.
#pragma once

inline float __sl_fraction(unsigned bits) { return bits * 0x1p-32f + 0x1p-33f; }

template <class State> double __sl_long_fraction(State *state) {
    unsigned long long low = curand(state), high = curand(state);
    return (low ^ high << 21) * 0x1p-53 + 0x1p-54;
}

template <class State> float curand_uniform(State *state) { return __sl_fraction(curand(state)); }
inline double curand_uniform_double(curandState *state) { return __sl_long_fraction(state); }
inline double curand_uniform_double(curandStatePhilox4_32_10 *state) { return curand(state) * 0x1p-32 + 0x1p-32; }

// Box and Muller's method gives two at a time.
template <class State> float2 curand_normal2(State *state) {
    constexpr float step = 2 * M_PI * 0x1p-32;
    float radius = sqrtf(-2 * logf(curand_uniform(state))), angle = curand(state) * step + step / 2;
    return {radius * sinf(angle), radius * cosf(angle)};
}
template <class State> double2 curand_normal2_double(State *state) {
    double radius = sqrt(-2 * log(__sl_long_fraction(state))), half_turns = 2 * __sl_long_fraction(state);
    return {radius * sinpi(half_turns), radius * cospi(half_turns)};
}

// The second of a pair is kept for the next call, if that is for the same distribution.
#define __SL_NORMAL(T, suffix)                                                                       \
    template <class State> T curand_normal##suffix(State *state, int distribution = 1) {             \
        bool is_kept = state->boxmuller_flag##suffix == distribution;                                \
        state->boxmuller_flag##suffix = is_kept ? 0 : distribution;                                  \
        if (is_kept) return state->boxmuller_extra##suffix;                                          \
        T##2 both = curand_normal2##suffix(state);                                                   \
        state->boxmuller_extra##suffix = both.y;                                                     \
        return both.x;                                                                               \
    }                                                                                                \
    template <class State> T curand_log_normal##suffix(State *state, T mean, T deviation) {          \
        return exp(mean + deviation * curand_normal##suffix(state, 2));                              \
    }                                                                                                \
    template <class State> T##2 curand_log_normal2##suffix(State *state, T mean, T deviation) {      \
        T##2 both = curand_normal2##suffix(state);                                                   \
        return {exp(mean + deviation * both.x), exp(mean + deviation * both.y)};                     \
    }
__SL_NORMAL(float, )
__SL_NORMAL(double, _double)

inline float4 curand_uniform4(curandStatePhilox4_32_10 *state) {
    uint4 bits = curand4(state);
    return {__sl_fraction(bits.x), __sl_fraction(bits.y), __sl_fraction(bits.z), __sl_fraction(bits.w)};
}
inline double2 curand_uniform2_double(curandStatePhilox4_32_10 *state) {
    double first = __sl_long_fraction(state);
    return {first, __sl_long_fraction(state)};
}
inline float4 curand_normal4(curandStatePhilox4_32_10 *state) {
    float2 first = curand_normal2(state), second = curand_normal2(state);
    return {first.x, first.y, second.x, second.y};
}
