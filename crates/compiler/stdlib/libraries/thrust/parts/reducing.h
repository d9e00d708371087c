// Algorithms that bring one value back to the host.
#pragma once

namespace thrust::detail::algorithms {

template <class E, class It, class T = value_of<It>, class Join = std::plus<T>>
T reduce(E run, It first, It last, T start = T(), Join join = {}) {
    return run.reduce(detail::length(first, last), detail::loader(first), start, join);
}
template <class E, class It, class F, class T, class Join>
T transform_reduce(E run, It first, It last, F function, T start, Join join) {
    return run.reduce(detail::length(first, last), detail::loader(first, function), start, join);
}
template <class E, class It, class Other, class T, class Join = std::plus<T>, class F = std::multiplies<T>>
T inner_product(E run, It first, It last, Other other, T start, Join join = {}, F multiply = {}) {
    auto load = [multiply, a = detail::raw(first), b = detail::raw(other)](long i) mutable {
        return multiply(a[i], b[i]);
    };
    return run.reduce(detail::length(first, last), load, start, join);
}

template <class E, class Test> long count_places(E run, long count, Test holds) {
    return run.reduce(count, [holds](long i) mutable { return holds(i) ? 1L : 0L; }, 0L, std::plus<long>());
}
template <class E, class It, class Test> long count_if(E run, It first, It last, Test test) {
    return algorithms::count_places(run, detail::length(first, last), detail::loader(first, test));
}
template <class E, class It, class T> long count(E run, It first, It last, T value) {
    return algorithms::count_if(run, first, last, detail::equal_to_value(value));
}

// The first index at which `holds(i)` is true, or else `count`.
template <class E, class Test> long first_place(E run, long count, Test holds) {
    if constexpr (E::is_parallel) {
        return run.reduce(count, [holds, count](long i) mutable { return holds(i) ? i : count; }, count, minimum<long>());
    } else {
        long place = 0;
        while (place < count && !holds(place)) place++;
        return place;
    }
}
template <class E, class It, class Test> It find_if(E run, It first, It last, Test test) {
    return std::next(first, algorithms::first_place(run, detail::length(first, last), detail::loader(first, test)));
}
template <class E, class It, class Test> It find_if_not(E run, It first, It last, Test test) {
    return algorithms::find_if(run, first, last, detail::negated(test));
}
template <class E, class It, class T> It find(E run, It first, It last, T value) {
    return algorithms::find_if(run, first, last, detail::equal_to_value(value));
}
template <class E, class It, class Test> bool all_of(E run, It first, It last, Test test) {
    return algorithms::find_if_not(run, first, last, test) == last;
}
template <class E, class It, class Test> bool none_of(E run, It first, It last, Test test) {
    return algorithms::find_if(run, first, last, test) == last;
}
template <class E, class It, class Test> bool any_of(E run, It first, It last, Test test) {
    return !algorithms::none_of(run, first, last, test);
}
template <class E, class It, class Test> bool is_partitioned(E run, It first, It last, Test test) {
    return algorithms::none_of(run, algorithms::find_if_not(run, first, last, test), last, test);
}

template <class E, class It, class Other, class Equal = any_equal>
pair<It, Other> mismatch(E run, It first, It last, Other other, Equal equal = {}) {
    auto differs = [equal, a = detail::raw(first), b = detail::raw(other)](long i) mutable { return !equal(a[i], b[i]); };
    long place = algorithms::first_place(run, detail::length(first, last), differs);
    return {std::next(first, place), std::next(other, place)};
}
template <class E, class It, class Other, class Equal = any_equal>
bool equal(E run, It first, It last, Other other, Equal equal = {}) {
    return algorithms::mismatch(run, first, last, other, equal).first == last;
}

template <class E, class It, class Less = any_less> It is_sorted_until(E run, It first, It last, Less less = {}) {
    auto falls = [less, at = detail::loader(first)](long i) mutable { return i > 0 && less(at(i), at(i - 1)); };
    return std::next(first, algorithms::first_place(run, detail::length(first, last), falls));
}
template <class E, class It, class Less = any_less> bool is_sorted(E run, It first, It last, Less less = {}) {
    return algorithms::is_sorted_until(run, first, last, less) == last;
}

// An element with its index, which is negative when there is none yet.
template <class T> struct candidate {
    long place;
    __sl_parallel::raw_storage<T, 1> value;

    template <class Less> static candidate least(candidate a, candidate b, Less &less) {
        if (a.place < 0 || less(b.value[0], a.value[0])) return b;
        return less(a.value[0], b.value[0]) || a.place < b.place ? a : b;
    }
};

template <class It> auto candidates(It first) {
    return [at = detail::loader(first)](long i) {
        candidate<value_of<It>> element;
        element.place = i;
        new ((void *)element.value.bytes) value_of<It>(at(i));
        return element;
    };
}

template <class Less> auto reversed(Less less) {
    return [less](auto &a, auto &b) mutable { return less(b, a); };
}

template <class E, class It, class Less = any_less> It min_element(E run, It first, It last, Less less = {}) {
    using Candidate = candidate<value_of<It>>;
    auto join = [less](Candidate a, Candidate b) mutable { return Candidate::least(a, b, less); };
    Candidate least = run.reduce(detail::length(first, last), algorithms::candidates(first), Candidate{-1}, join);
    return std::next(first, std::max(least.place, 0L));
}
template <class E, class It, class Less = any_less> It max_element(E run, It first, It last, Less less = {}) {
    return algorithms::min_element(run, first, last, algorithms::reversed(less));
}
template <class E, class It, class Less = any_less> pair<It, It> minmax_element(E run, It first, It last, Less less = {}) {
    using Candidate = candidate<value_of<It>>;
    struct Both { Candidate least, most; };
    auto load = [at = algorithms::candidates(first)](long i) { return Both{at(i), at(i)}; };
    auto join = [less, more = algorithms::reversed(less)](Both a, Both b) mutable {
        return Both{Candidate::least(a.least, b.least, less), Candidate::least(a.most, b.most, more)};
    };
    Both both = run.reduce(detail::length(first, last), load, Both{{-1}, {-1}}, join);
    return {std::next(first, std::max(both.least.place, 0L)), std::next(first, std::max(both.most.place, 0L))};
}

}

namespace thrust {

__SL_ALGORITHM(reduce) __SL_ALGORITHM(transform_reduce) __SL_ALGORITHM(inner_product)
__SL_ALGORITHM(count) __SL_ALGORITHM(count_if) __SL_ALGORITHM(all_of) __SL_ALGORITHM(any_of) __SL_ALGORITHM(none_of)
__SL_ALGORITHM(find) __SL_ALGORITHM(find_if) __SL_ALGORITHM(find_if_not) __SL_ALGORITHM_AS(partition_point, find_if_not)
__SL_ALGORITHM(mismatch) __SL_ALGORITHM(equal) __SL_ALGORITHM(is_partitioned)
__SL_ALGORITHM(is_sorted) __SL_ALGORITHM(is_sorted_until)
__SL_ALGORITHM(min_element) __SL_ALGORITHM(max_element) __SL_ALGORITHM(minmax_element)

}
