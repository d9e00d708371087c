// Function objects for the operators, and std::hash.
#pragma once
#include <string.h>
#include <utility>

namespace std {

#define __SL_OPERATION(name, Result, op)                                                                  \
    template <class T = void> struct name {                                                               \
        constexpr Result operator()(const T &a, const T &b) const { return a op b; }                      \
    };                                                                                                    \
    template <> struct name<void> {                                                                       \
        template <class A, class B> constexpr auto operator()(A &&a, B &&b) const { return a op b; }      \
    };
__SL_OPERATION(plus, T, +) __SL_OPERATION(minus, T, -) __SL_OPERATION(multiplies, T, *)
__SL_OPERATION(divides, T, /) __SL_OPERATION(modulus, T, %)
__SL_OPERATION(bit_and, T, &) __SL_OPERATION(bit_or, T, |) __SL_OPERATION(bit_xor, T, ^)
__SL_OPERATION(equal_to, bool, ==) __SL_OPERATION(not_equal_to, bool, !=)
__SL_OPERATION(less, bool, <) __SL_OPERATION(less_equal, bool, <=)
__SL_OPERATION(greater, bool, >) __SL_OPERATION(greater_equal, bool, >=)
__SL_OPERATION(logical_and, bool, &&) __SL_OPERATION(logical_or, bool, ||)

template <class T = void> struct negate {
    template <class A> constexpr A operator()(const A &a) const { return -a; }
};
template <class T = void> struct logical_not {
    template <class A> constexpr bool operator()(const A &a) const { return !a; }
};
template <class Argument, class Result> struct unary_function {};
template <class First, class Second, class Result> struct binary_function {};

// MurmurHash64A with the seed of libstdc++, so that unordered containers have its order.
inline size_t __hash_bytes(const void *data, size_t length) {
    const size_t factor = 0xc6a4a7935bd1e995;
    size_t state = 0xc70f6907 ^ (length * factor);
    for (size_t done = 0; done < length; done += 8) {
        size_t word = 0, left = length - done;
        memcpy(&word, (const char *)data + done, left < 8 ? left : 8);
        if (left >= 8) word *= factor, word = (word ^ word >> 47) * factor;
        state = (state ^ word) * factor;
    }
    state = (state ^ state >> 47) * factor;
    return state ^ state >> 47;
}

template <class T> struct hash {
    size_t operator()(const T &value) const {
        static_assert(is_scalar<T>::value, "std::hash is not defined for this type");
        if constexpr (is_floating_point<T>::value) return value == 0 ? 0 : __hash_bytes(&value, sizeof value);
        else return (size_t)value;
    }
};

}
