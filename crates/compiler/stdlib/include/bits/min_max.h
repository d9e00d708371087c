// Part of the prelude, since nvcc's own includes bring these.
#pragma once
#include <initializer_list>

namespace std {

template <class T> constexpr const T &min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> constexpr const T &max(const T &a, const T &b) { return a < b ? b : a; }
template <class T, class Less> constexpr const T &min(const T &a, const T &b, Less less) { return less(b, a) ? b : a; }
template <class T, class Less> constexpr const T &max(const T &a, const T &b, Less less) { return less(a, b) ? b : a; }

template <class T> constexpr T min(initializer_list<T> values) {
    T best = *values.begin();
    for (const T &value : values) best = std::min(best, value);
    return best;
}

template <class T> constexpr T max(initializer_list<T> values) {
    T best = *values.begin();
    for (const T &value : values) best = std::max(best, value);
    return best;
}

}
