// From a call with or without a policy to an algorithm in `detail::algorithms`, which takes an executor first.
#pragma once

namespace thrust::detail {

template <class T, class = void> constexpr bool is_iterator = false;
template <class T> constexpr bool is_iterator<T *, void> = !std::is_function<T>::value;
template <class T> constexpr bool is_iterator<T, std::void_t<typename T::iterator_category>> = true;

template <class First, class... Rest> auto executor_for(const First &first) {
    constexpr bool uses_device = is_on_device<First> || (is_on_device<Rest> || ...);
    constexpr bool uses_host = is_on_host<First> || ((is_iterator<Rest> && is_on_host<Rest>) || ...);
    if constexpr (__is_base_of(device_policy, First)) return parallel{first};
    else if constexpr (__is_base_of(policy, First) || (uses_host && !uses_device)) return serial();
    else return parallel{device};
}

// An element of a device vector that is given as a value is fetched first.
template <class T> T &given(T &value) { return value; }
template <class T> std::remove_cv_t<T> given(device_reference<T> &element) { return element; }

// Only work on the device is drawn.
template <class Executor> struct shown_call {
    shown_call(const char *) {}
};
template <> struct shown_call<parallel> : __sl_library_call {
    shown_call(const char *name) : __sl_library_call(__sl_thrust, name) {}
};

template <class It> long length(It first, It last) { return std::distance(first, last); }

// The elements as plain values, by their index.
template <class It> auto loader(It first) {
    return [from = detail::raw(first)](long i) -> value_of<It> { return from[i]; };
}

template <class It, class F> auto loader(It first, F function) {
    return [from = detail::raw(first), function](long i) mutable { return function(from[i]); };
}

template <class F> auto negated(F test) {
    return [test](auto &&...values) mutable { return !test(values...); };
}

template <class T> auto equal_to_value(T value) {
    return [value](const auto &element) { return element == value; };
}

// Tuples of references compare as tuples of values do.
struct any_less {
    template <class A, class B> bool operator()(const A &a, const B &b) const { return a < b; }
};
struct any_equal {
    template <class A, class B> bool operator()(const A &a, const B &b) const { return a == b; }
};

}

#define __SL_ALGORITHM_AS(name, implementation)                                                          \
    template <class First, class... Rest> auto name(First first, Rest... rest) {                         \
        auto executor = detail::executor_for<First, Rest...>(first);                                     \
        detail::shown_call<decltype(executor)> call("thrust::" #name);                                   \
        if constexpr (__is_base_of(detail::policy, First))                                               \
            return detail::algorithms::implementation(executor, detail::given(rest)...);                 \
        else return detail::algorithms::implementation(executor, first, detail::given(rest)...);         \
    }
#define __SL_ALGORITHM(name) __SL_ALGORITHM_AS(name, name)
