// The generators' states, and their raw bits.
#pragma once
#include <curand/jumps.h>

// Marsaglia's xorshift on five words, added to a counter.
struct curandStateXORWOW {
    unsigned d, v[5];
    int boxmuller_flag, boxmuller_flag_double;
    float boxmuller_extra;
    double boxmuller_extra_double;
};
typedef curandStateXORWOW curandStateXORWOW_t, curandState, curandState_t;

// Ten rounds of Philox on a counter. `STATE` is the next word of `output` to give.
struct curandStatePhilox4_32_10 {
    uint4 ctr, output;
    uint2 key;
    unsigned STATE;
    int boxmuller_flag, boxmuller_flag_double;
    float boxmuller_extra;
    double boxmuller_extra_double;
};
typedef curandStatePhilox4_32_10 curandStatePhilox4_32_10_t;

constexpr unsigned __sl_xorwow_stride = 362437;

// Five words that the compiler can keep in registers.
struct __sl_xorshift {
    unsigned a, b, c, d, e;

    void step() {
        unsigned mixed = a ^ a >> 2, fresh = e ^ e << 4 ^ mixed ^ mixed << 1;
        a = b, b = c, c = d, d = e, e = fresh;
    }

    // Adds up the next 160 states, each times one coefficient of a polynomial.
    void jump(const unsigned *polynomial) {
        __sl_xorshift sum = {};
        for (int word = 0; word < 5; word++) {
            int coefficients = polynomial[word];
            for (int bit = 31; bit >= 0; bit--) {
                unsigned chosen = coefficients << bit >> 31;
                sum.a ^= a & chosen, sum.b ^= b & chosen, sum.c ^= c & chosen, sum.d ^= d & chosen, sum.e ^= e & chosen;
                step();
            }
        }
        *this = sum;
    }
};

inline void __sl_xorwow_skip(curandState *state, unsigned long long count, bool by_subsequences) {
    unsigned *v = state->v;
    __sl_xorshift words = {v[0], v[1], v[2], v[3], v[4]};
    for (int place = by_subsequences ? 16 : 0; count; place++, count /= 16)
        if (count % 16) words.jump(__sl_xorwow_jumps + (place * 16 + count % 16) * 5);
    v[0] = words.a, v[1] = words.b, v[2] = words.c, v[3] = words.d, v[4] = words.e;
}

inline void skipahead(unsigned long long count, curandState *state) {
    __sl_xorwow_skip(state, count, false);
    state->d += __sl_xorwow_stride * (unsigned)count;
}
inline void skipahead_sequence(unsigned long long count, curandState *state) { __sl_xorwow_skip(state, count, true); }

inline void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                        curandState *state) {
    unsigned low = 1099087573u * ((unsigned)seed ^ 0xaad26b49), high = 2591861531u * ((unsigned)(seed >> 32) ^ 0xf7dcefdd);
    *state = {6615241 + high + low, {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}};
    skipahead_sequence(subsequence, state);
    skipahead(offset, state);
}

inline unsigned curand(curandState *state) {
    unsigned *v = state->v;
    __sl_xorshift words = {v[0], v[1], v[2], v[3], v[4]};
    words.step();
    v[0] = words.a, v[1] = words.b, v[2] = words.c, v[3] = words.d, v[4] = words.e;
    return words.e + (state->d += __sl_xorwow_stride);
}

inline uint4 curand_Philox4x32_10(uint4 counter, uint2 key) {
    constexpr unsigned first = 0xd2511f53, second = 0xcd9e8d57;
    unsigned x = counter.x, y = counter.y, z = counter.z, w = counter.w;
    for (unsigned round = 0; round < 10; round++) {
        unsigned old_x = x;
        x = __umulhi(second, z) ^ y ^ (key.x + round * 0x9e3779b9);
        y = second * z;
        z = __umulhi(first, old_x) ^ w ^ (key.y + round * 0xbb67ae85);
        w = first * old_x;
    }
    return {x, y, z, w};
}

// The counter's low half counts outputs, and its high half subsequences.
inline void __sl_philox_skip(curandStatePhilox4_32_10 *state, unsigned long long outputs, unsigned long long subsequences) {
    unsigned long long low = __sl_join(state->ctr.y, state->ctr.x) + outputs;
    unsigned long long high = __sl_join(state->ctr.w, state->ctr.z) + subsequences + (low < outputs);
    state->ctr = {(unsigned)low, (unsigned)(low >> 32), (unsigned)high, (unsigned)(high >> 32)};
    state->output = curand_Philox4x32_10(state->ctr, state->key);
}

inline void skipahead(unsigned long long count, curandStatePhilox4_32_10 *state) {
    unsigned word = state->STATE + count % 4;
    state->STATE = word % 4;
    __sl_philox_skip(state, count / 4 + word / 4, 0);
}
inline void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10 *state) {
    __sl_philox_skip(state, 0, count);
}

inline void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                        curandStatePhilox4_32_10 *state) {
    *state = {{}, {}, {(unsigned)seed, (unsigned)(seed >> 32)}, (unsigned)offset % 4};
    __sl_philox_skip(state, offset / 4, subsequence);
}

inline unsigned curand(curandStatePhilox4_32_10 *state) {
    unsigned word = state->STATE;
    uint4 output = state->output;
    state->STATE = (word + 1) % 4;
    if (word == 3) __sl_philox_skip(state, 1, 0);
    return word == 0 ? output.x : word == 1 ? output.y : word == 2 ? output.z : output.w;
}

inline uint4 curand4(curandStatePhilox4_32_10 *state) {
    unsigned x = curand(state), y = curand(state), z = curand(state);
    return {x, y, z, curand(state)};
}
