// Function objects, tuples and placeholders.
#pragma once

namespace thrust {

using std::plus, std::minus, std::multiplies, std::divides, std::modulus, std::negate;
using std::equal_to, std::not_equal_to, std::less, std::less_equal, std::greater, std::greater_equal;
using std::logical_and, std::logical_or, std::logical_not, std::bit_and, std::bit_or, std::bit_xor;
using std::pair, std::make_pair, std::tuple, std::make_tuple, std::tie, std::get, std::tuple_size, std::tuple_element;
using std::min, std::max, std::swap, std::distance, std::advance, std::next, std::prev;
using ::cuda::minimum, ::cuda::maximum, std::not_fn;

template <class Argument, class Result> struct unary_function {
    using argument_type = Argument;
    using result_type = Result;
};
template <class First, class Second, class Result> struct binary_function {
    using first_argument_type = First;
    using second_argument_type = Second;
    using result_type = Result;
};

template <class T = void> struct identity {
    constexpr T operator()(const T &a) const { return a; }
};
template <> struct identity<void> : ::cuda::std::identity {};
template <class T = void> struct square {
    template <class A> constexpr A operator()(const A &a) const { return a * a; }
};
template <class First = void, class Second = void> struct project1st {
    template <class A, class B> constexpr A operator()(const A &a, const B &) const { return a; }
};
template <class First = void, class Second = void> struct project2nd {
    template <class A, class B> constexpr B operator()(const A &, const B &b) const { return b; }
};

template <class F> struct zip_function {
    mutable F function;
    zip_function(F function) : function(function) {}
    template <class Tuple> decltype(auto) operator()(Tuple &&values) const { return std::apply(function, values); }
};
template <class F> zip_function<F> make_zip_function(F function) { return zip_function<F>(function); }

namespace placeholders {

// An expression in the arguments of a later call.
template <class F> struct actor {
    F function;
    template <class... Args> decltype(auto) operator()(Args &&...args) const { return function(args...); }
};
template <class F> actor<F> __act(F function) { return {function}; }

template <size_t Index> struct __argument {
    template <class... Args> auto &operator()(Args &...args) const { return std::get<Index>(std::tie(args...)); }
};
inline constexpr actor<__argument<0>> _1{};
inline constexpr actor<__argument<1>> _2{};
inline constexpr actor<__argument<2>> _3{};
inline constexpr actor<__argument<3>> _4{};

template <class T> constexpr bool __is_actor = false;
template <class F> constexpr bool __is_actor<actor<F>> = true;
template <class T, class... Args> decltype(auto) __evaluate(const T &operand, Args &...args) {
    if constexpr (__is_actor<T>) return operand(args...);
    else return operand;
}

#define __SL_LAZY(op)                                                                                  \
    template <class A, class B, std::enable_if_t<__is_actor<A> || __is_actor<B>, int> = 0>             \
    auto operator op(A a, B b) {                                                                       \
        return __act([=](auto &...args) { return __evaluate(a, args...) op __evaluate(b, args...); }); \
    }
__SL_LAZY(+) __SL_LAZY(-) __SL_LAZY(*) __SL_LAZY(/) __SL_LAZY(%) __SL_LAZY(&) __SL_LAZY(|) __SL_LAZY(^)
__SL_LAZY(<<) __SL_LAZY(>>) __SL_LAZY(&&) __SL_LAZY(||) __SL_EACH_COMPARISON(__SL_LAZY)
__SL_LAZY(+=) __SL_LAZY(-=) __SL_LAZY(*=) __SL_LAZY(/=) __SL_LAZY(%=)
template <class F> auto operator-(actor<F> a) { return __act([=](auto &...args) { return -a(args...); }); }
template <class F> auto operator!(actor<F> a) { return __act([=](auto &...args) { return !a(args...); }); }

}

}
