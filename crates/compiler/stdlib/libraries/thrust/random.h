// Thrust's random numbers, which work in kernels too.
#pragma once
#include <thrust/thrust.h>

namespace thrust {
inline namespace random {

template <class Word, Word Multiplier, Word Increment, Word Modulus> class linear_congruential_engine {
    static_assert(sizeof(Word) <= 4 || Modulus == 0 || Modulus <= 1ULL << 32, "the modulus must fit in 32 bits");
    Word state;

    static Word reduced(unsigned long long value) {
        if constexpr (Modulus == 0) return value;
        else return value % Modulus;
    }

public:
    using result_type = Word;
    static constexpr Word multiplier = Multiplier, increment = Increment, modulus = Modulus, default_seed = 1;
    static constexpr Word min = Increment == 0, max = Modulus - 1;

    explicit linear_congruential_engine(Word value = default_seed) { seed(value); }
    void seed(Word value = default_seed) { state = reduced(value) == 0 && Increment == 0 ? 1 : reduced(value); }
    Word operator()() { return state = reduced(1ULL * state * Multiplier + Increment); }
    bool operator==(const linear_congruential_engine &other) const { return state == other.state; }
    bool operator!=(const linear_congruential_engine &other) const { return state != other.state; }

    void discard(unsigned long long count) {
        unsigned long long factor = Multiplier, term = Increment;
        for (; count; count /= 2) {
            if (count & 1) state = reduced(state * factor + term);
            term = reduced(term * factor + term);
            factor = reduced(factor * factor);
        }
    }
};

using minstd_rand0 = linear_congruential_engine<unsigned, 16807, 0, 2147483647>;
using minstd_rand = linear_congruential_engine<unsigned, 48271, 0, 2147483647>;
using default_random_engine = minstd_rand;

template <class T = double> class uniform_real_distribution {
    T low, high;

public:
    using result_type = T;
    explicit uniform_real_distribution(T low = 0, T high = 1) : low(low), high(high) {}
    T a() const { return low; }
    T b() const { return high; }
    T min() const { return low; }
    T max() const { return high; }
    void reset() {}

    template <class Engine> T operator()(Engine &engine) const {
        T fraction = (T)(engine() - Engine::min) / (1 + (T)(Engine::max - Engine::min));
        return fraction * (high - low) + low;
    }
};

template <class T = int> class uniform_int_distribution {
    T low, high;

public:
    using result_type = T;
    explicit uniform_int_distribution(T low = 0, T high = std::numeric_limits<T>::max()) : low(low), high(high) {}
    T a() const { return low; }
    T b() const { return high; }
    T min() const { return low; }
    T max() const { return high; }
    void reset() {}

    template <class Engine> T operator()(Engine &engine) const {
        return uniform_real_distribution<double>(low, high + 1.0)(engine);
    }
};

template <class T = double> class normal_distribution {
    T middle, spread;

public:
    using result_type = T;
    explicit normal_distribution(T mean = 0, T deviation = 1) : middle(mean), spread(deviation) {}
    T mean() const { return middle; }
    T stddev() const { return spread; }
    void reset() {}

    // One draw goes through the inverse of the distribution, from whichever tail is nearer.
    template <class Engine> T operator()(Engine &engine) const {
        auto range = Engine::max - Engine::min, draw = engine() - Engine::min;
        bool is_upper = draw > range / 2;
        T tail = ((T)(is_upper ? range - draw : draw) + (T)0.5) / (T)range;
        return middle + spread * (T)(is_upper ? M_SQRT2 : -M_SQRT2) * (T)erfcinv(2 * tail);
    }
};

}
}
