#pragma once
#include <stdint.h>
#include <vector>

namespace std {

class seed_seq {
    vector<uint32_t> seeds;

public:
    seed_seq() {}
    template <class T> seed_seq(initializer_list<T> values) : seeds(values.begin(), values.end()) {}
    template <class It> seed_seq(It first, It last) : seeds(first, last) {}
    size_t size() const { return seeds.size(); }

    // The two mixing passes that the standard prescribes.
    template <class It> void generate(It out, It last) const {
        size_t n = last - out, s = seeds.size(), m = std::max(s + 1, n);
        if (n == 0) return;
        size_t lag = n >= 623  ? 11
                     : n >= 68 ? 7
                     : n >= 39 ? 5
                     : n >= 7  ? 3
                               : (n - 1) / 2,
               p = (n - lag) / 2, q = p + lag;
        std::fill(out, last, 0x8b8b8b8b);
        for (size_t k = 0; k < m + n; k++) {
            uint32_t here = out[k % n], ahead = out[(k + p) % n], behind = out[(k + n - 1) % n];
            uint32_t mixed = k < m ? here ^ ahead ^ behind : here + ahead + behind;
            uint32_t first = (mixed ^ mixed >> 27) * (k < m ? 1664525 : 1566083941);
            uint32_t second = k >= m ? first - k % n : k == 0 ? first + s : first + k % n + (k <= s ? seeds[k - 1] : 0);
            out[(k + p) % n] = k < m ? ahead + first : ahead ^ first;
            uint32_t further = out[(k + q) % n];
            out[(k + q) % n] = k < m ? further + second : further ^ second;
            out[k % n] = second;
        }
    }
};

template <unsigned long Multiplier> class __minstd {
    unsigned long state;

public:
    using result_type = unsigned long;
    static constexpr result_type default_seed = 1, modulus = 2147483647;
    static constexpr result_type min() { return 1; }
    static constexpr result_type max() { return modulus - 1; }

    __minstd() { seed(); }
    explicit __minstd(result_type value) { seed(value); }
    explicit __minstd(seed_seq &sequence) { seed(sequence); }
    void seed(result_type value = default_seed) { state = value % modulus ? value % modulus : 1; }
    result_type operator()() { return state = state * Multiplier % modulus; }

    void seed(seed_seq &sequence) {
        uint32_t words[4];
        sequence.generate(words, words + 4);
        seed(words[3]);
    }

    void discard(unsigned long long count) {
        while (count--) (*this)();
    }
};

// The Mersenne Twister on words of 32 or 64 bits.
template <class Word> class __twister {
    static constexpr bool wide = sizeof(Word) == 8;
    static constexpr int count = wide ? 312 : 624, shift = wide ? 156 : 397;
    Word state[count];
    int next;

public:
    using result_type = unsigned long;
    static constexpr result_type default_seed = 5489;
    static constexpr size_t state_size = count;
    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return (Word)-1; }

    __twister() { seed(); }
    explicit __twister(result_type value) { seed(value); }
    explicit __twister(seed_seq &sequence) { seed(sequence); }
    void seed(seed_seq &sequence) { sequence.generate((uint32_t *)state, (uint32_t *)(state + count)), next = 0; }

    void seed(result_type value = default_seed) {
        state[next = 0] = value;
        for (int i = 1; i < count; i++)
            state[i] = (wide ? 6364136223846793005 : 1812433253) * (state[i - 1] ^ state[i - 1] >> (8 * sizeof(Word) - 2)) + i;
    }

    result_type operator()() {
        int at = next, far = at + shift < count ? at + shift : at + shift - count;
        next = at + 1 < count ? at + 1 : 0;
        Word y = (state[at] & ~(Word)0x7fffffff) | (state[next] & 0x7fffffff);
        y = state[at] = state[far] ^ y >> 1 ^ (y & 1) * (Word)(wide ? 0xb5026f5aa96619e9 : 0x9908b0df);
        if constexpr (wide) {
            y ^= y >> 29 & 0x5555555555555555, y ^= y << 17 & 0x71d67fffeda60000, y ^= y << 37 & 0xfff7eee000000000;
            return y ^ y >> 43;
        } else {
            y ^= y >> 11, y ^= y << 7 & 0x9d2c5680, y ^= y << 15 & 0xefc60000;
            return y ^ y >> 18;
        }
    }

    void discard(unsigned long long steps) {
        while (steps--) (*this)();
    }
};

using minstd_rand0 = __minstd<16807>;
using minstd_rand = __minstd<48271>;
using default_random_engine = minstd_rand0;
using mt19937 = __twister<uint32_t>;
using mt19937_64 = __twister<uint64_t>;

// The same in every run, since a run must be repeatable.
class random_device {
public:
    using result_type = unsigned;
    static constexpr unsigned min() { return 0; }
    static constexpr unsigned max() { return ~0U; }
    double entropy() const { return 0; }

    unsigned operator()() {
        static unsigned long draws = 0;
        return __hash_bytes(&++draws, sizeof draws);
    }
};

}
