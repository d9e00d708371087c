// Iterators that compute their elements. Each has `__raw()`: the same over bare pointers, as kernels use it.
#pragma once

namespace thrust {

namespace detail {

template <class It> using value_of = typename std::iterator_traits<It>::value_type;
template <class It> using reference_of = typename std::iterator_traits<It>::reference;
template <class Given, class Usual> using unless_default = std::conditional_t<__is_same(Given, use_default), Usual, Given>;

// Lets a list or an output stream be indexed, one element after another.
template <class It> struct walker {
    mutable It at;
    mutable long place;

    decltype(auto) operator[](long wanted) const {
        std::advance(at, wanted - place);
        place = wanted;
        return *at;
    }
};

template <class It, class = void> constexpr bool has_raw = false;
template <class It> constexpr bool has_raw<It, std::void_t<decltype(&It::__raw)>> = true;

template <class It> auto raw(const It &at) {
    if constexpr (has_raw<It>) return at.__raw();
    else if constexpr (std::__is_kind<It, std::random_access_iterator_tag>) return at;
    else return walker<It>{at, 0};
}
template <class T> T *raw(const std::__array_iterator<T> &at) { return at.base(); }
template <class It> auto raw(const std::reverse_iterator<It> &at) {
    if constexpr (std::__is_kind<It, std::random_access_iterator_tag>)
        return std::make_reverse_iterator(detail::raw(at.base()));
    else return walker<std::reverse_iterator<It>>{at, 0};
}
template <class It> using raw_of = decltype(detail::raw(std::declval<const It &>()));

// A function that can be assigned to, even if it is a lambda.
template <class F> struct assignable {
    mutable F function;
    assignable() = default;
    assignable(const F &function) : function(function) {}
    assignable(const assignable &) = default;
    assignable &operator=(const assignable &other) { return new ((void *)&function) F(other.function), *this; }
};

struct ignored {
    ignored() = default;
    template <class T> ignored(const T &) {}
};

}

using std::reverse_iterator, std::make_reverse_iterator;

template <class T, class System = use_default, class = use_default, class = use_default> struct counting_iterator {
    using __system = detail::unless_default<System, any_system_tag>;
    using value_type = T;
    using reference = T;
    using pointer = void;
    T value;

    explicit counting_iterator(T value = T()) : value(value) {}
    template <class U> counting_iterator(const counting_iterator<U> &other) : value(other.value) {}
    T base() const { return value; }
    T operator[](ptrdiff_t i) const { return value + i; }
    void __move(ptrdiff_t n) { value += n; }
    ptrdiff_t __since(const counting_iterator &other) const { return (ptrdiff_t)value - (ptrdiff_t)other.value; }
    __SL_RANDOM_ACCESS(counting_iterator)
};
template <class T> counting_iterator<T> make_counting_iterator(T value) { return counting_iterator<T>(value); }

#define __SL_BY_PLACE(Self)                                                        \
    using __system = any_system_tag;                                               \
    using pointer = void;                                                          \
    ptrdiff_t place;                                                               \
    void __move(ptrdiff_t n) { place += n; }                                       \
    ptrdiff_t __since(const Self &other) const { return place - other.place; }     \
    __SL_RANDOM_ACCESS(Self)

template <class T, class = use_default, class = use_default> struct constant_iterator {
    using value_type = T;
    using reference = T;
    T value;

    constant_iterator(T value = T(), ptrdiff_t place = 0) : value(value), place(place) {}
    T operator[](ptrdiff_t) const { return value; }
    __SL_BY_PLACE(constant_iterator)
};
template <class T> constant_iterator<T> make_constant_iterator(T value, ptrdiff_t place = 0) { return {value, place}; }

template <class System = use_default> struct discard_iterator {
    using value_type = detail::ignored;
    using reference = detail::ignored;

    discard_iterator(ptrdiff_t place = 0) : place(place) {}
    reference operator[](ptrdiff_t) const { return {}; }
    __SL_BY_PLACE(discard_iterator)
};
inline discard_iterator<> make_discard_iterator(ptrdiff_t place = 0) { return discard_iterator<>(place); }

#define __SL_OVER_BASE(Self)                                                       \
    using pointer = void;                                                          \
    It at;                                                                         \
    const It &base() const { return at; }                                          \
    void __move(ptrdiff_t n) { at += n; }                                          \
    ptrdiff_t __since(const Self &other) const { return at - other.at; }           \
    __SL_RANDOM_ACCESS(Self)

template <class F, class It, class Reference = use_default, class Value = use_default> struct transform_iterator {
    using __system = iterator_system_t<It>;
    // An element that lies nowhere is passed as a plain value, and nothing may refer to that afterwards.
    static constexpr bool is_in_place = std::is_reference<detail::reference_of<It>>::value;
    using Argument = std::conditional_t<is_in_place, detail::reference_of<It>, detail::value_of<It>>;
    using Result = decltype(std::declval<F &>()(std::declval<Argument &>()));
    using reference = detail::unless_default<Reference, std::conditional_t<is_in_place, Result, std::__plain<Result>>>;
    using value_type = detail::unless_default<Value, std::__plain<reference>>;
    detail::assignable<F> held;

    transform_iterator() = default;
    transform_iterator(It at, F function) : held(function), at(at) {}
    explicit transform_iterator(It at) : held(F()), at(at) {}
    F functor() const { return held.function; }
    auto __raw() const {
        using Raw = transform_iterator<F, detail::raw_of<It>, Reference, Value>;
        return Raw(detail::raw(at), held.function);
    }
    reference operator[](ptrdiff_t i) const {
        Argument element = at[i];
        return held.function(element);
    }
    __SL_OVER_BASE(transform_iterator)
};
template <class F, class It> transform_iterator<F, It> make_transform_iterator(It at, F function) {
    return transform_iterator<F, It>(at, function);
}

template <class Read, class Write, class It> struct transform_input_output_iterator {
    using __system = iterator_system_t<It>;
    using value_type = std::__plain<decltype(std::declval<Read &>()(std::declval<detail::value_of<It> &>()))>;
    struct reference {
        It at;
        mutable Read read;
        mutable Write write;
        operator value_type() const {
            detail::value_of<It> element = *at;
            return read(element);
        }
        template <class T> const reference &operator=(const T &value) const { return *at = write(value), *this; }
        const reference &operator=(const reference &other) const { return *this = (value_type)other; }
    };
    detail::assignable<Read> read;
    detail::assignable<Write> write;

    transform_input_output_iterator(It at, Read read, Write write) : read(read), write(write), at(at) {}
    auto __raw() const {
        return thrust::make_transform_input_output_iterator(detail::raw(at), read.function, write.function);
    }
    reference operator[](ptrdiff_t i) const { return {at + i, read.function, write.function}; }
    __SL_OVER_BASE(transform_input_output_iterator)
};
template <class Read, class Write, class It> auto make_transform_input_output_iterator(It at, Read read, Write write) {
    return transform_input_output_iterator<Read, Write, It>(at, read, write);
}

template <class F, class It> struct transform_output_iterator {
    using __system = iterator_system_t<It>;
    using value_type = void;
    struct reference {
        It at;
        mutable F function;
        template <class T> const reference &operator=(const T &value) const { return *at = function(value), *this; }
    };
    detail::assignable<F> held;

    transform_output_iterator(It at, F function) : held(function), at(at) {}
    auto __raw() const { return thrust::make_transform_output_iterator(detail::raw(at), held.function); }
    reference operator[](ptrdiff_t i) const { return {at + i, held.function}; }
    __SL_OVER_BASE(transform_output_iterator)
};
template <class F, class It> transform_output_iterator<F, It> make_transform_output_iterator(It at, F function) {
    return transform_output_iterator<F, It>(at, function);
}

template <class F> struct tabulate_output_iterator {
    using value_type = void;
    struct reference {
        ptrdiff_t place;
        mutable F function;
        template <class T> const reference &operator=(const T &value) const { return function(place, value), *this; }
    };
    detail::assignable<F> held;

    tabulate_output_iterator(F function) : held(function), place(0) {}
    reference operator[](ptrdiff_t i) const { return {place + i, held.function}; }
    __SL_BY_PLACE(tabulate_output_iterator)
};
template <class F> tabulate_output_iterator<F> make_tabulate_output_iterator(F function) { return {function}; }

template <class Elements, class It> struct permutation_iterator {
    using __system = detail::common_system<Elements, It>;
    using value_type = detail::value_of<Elements>;
    using reference = detail::reference_of<Elements>;
    Elements elements;

    permutation_iterator() = default;
    permutation_iterator(Elements elements, It at) : elements(elements), at(at) {}
    auto __raw() const { return thrust::make_permutation_iterator(detail::raw(elements), detail::raw(at)); }
    reference operator[](ptrdiff_t i) const { return elements[(detail::value_of<It>)at[i]]; }
    __SL_OVER_BASE(permutation_iterator)
};
template <class Elements, class It> auto make_permutation_iterator(Elements elements, It at) {
    return permutation_iterator<Elements, It>(elements, at);
}

template <class Tuple> struct zip_iterator;
template <class... Its> struct zip_iterator<tuple<Its...>> {
    using __system = detail::common_system<Its...>;
    using value_type = tuple<detail::value_of<Its>...>;
    using reference = tuple<detail::reference_of<Its>...>;
    using pointer = void;
    tuple<Its...> parts;

    zip_iterator() = default;
    zip_iterator(tuple<Its...> parts) : parts(parts) {}
    zip_iterator(Its... each) : parts(each...) {}
    const tuple<Its...> &get_iterator_tuple() const { return parts; }
    auto __raw() const {
        return std::apply([](const Its &...at) { return thrust::make_zip_iterator(detail::raw(at)...); }, parts);
    }
    reference operator[](ptrdiff_t i) const {
        return std::apply([i](const Its &...at) { return reference(at[i]...); }, parts);
    }
    void __move(ptrdiff_t n) { std::apply([n](Its &...at) { ((void)(at += n), ...); }, parts); }
    ptrdiff_t __since(const zip_iterator &other) const { return parts.head - other.parts.head; }
    __SL_RANDOM_ACCESS(zip_iterator)
};
template <class... Its> zip_iterator(tuple<Its...>) -> zip_iterator<tuple<Its...>>;
template <class A, class B, class... Its> zip_iterator(A, B, Its...) -> zip_iterator<tuple<A, B, Its...>>;
template <class... Its> zip_iterator<tuple<Its...>> make_zip_iterator(tuple<Its...> parts) { return {parts}; }
template <class... Its> zip_iterator<tuple<Its...>> make_zip_iterator(Its... each) { return {tuple<Its...>(each...)}; }

}

// Newer toolkits have the same iterators here.
namespace cuda {
using thrust::counting_iterator, thrust::make_counting_iterator, thrust::constant_iterator;
using thrust::make_constant_iterator, thrust::make_discard_iterator, thrust::zip_iterator, thrust::make_zip_iterator;
using thrust::transform_iterator, thrust::make_transform_iterator, thrust::transform_output_iterator;
using thrust::make_transform_output_iterator, thrust::permutation_iterator, thrust::make_permutation_iterator;
using thrust::zip_function, thrust::tabulate_output_iterator, thrust::make_tabulate_output_iterator;
using discard_iterator = thrust::discard_iterator<>;
}
