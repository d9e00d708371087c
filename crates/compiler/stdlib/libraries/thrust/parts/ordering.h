// Sorting, and the algorithms on sorted ranges. Every sort is stable.
#pragma once

namespace thrust::detail::algorithms {

template <class Less, class Key>
constexpr bool is_descending = __is_same(Less, std::greater<Key>) || __is_same(Less, std::greater<>);

// Whether the keys are numbers in an array on the device, to be put in their usual order or its reverse.
template <class E, class It, class Less, class Key = value_of<It>>
constexpr bool sorts_by_bits =
    E::is_parallel && std::is_pointer<raw_of<It>>::value && std::is_arithmetic<Key>::value &&
    (std::__one_of<Less, any_less, std::less<Key>, std::less<>> || is_descending<Less, Key>);

template <class E, class It, class Less = any_less> void sort(E run, It first, It last, Less less = {}) {
    using Key = value_of<It>;
    long count = detail::length(first, last);
    if constexpr (sorts_by_bits<E, It, Less> && !__builtin_is_device()) {
        run.radix_sort(count, detail::raw(first), is_descending<Less, Key>, 0, nullptr);
    } else {
        auto store = [to = detail::raw(first)](long i, Key &key) { to[i] = key; };
        run.template sort<Key>(count, detail::loader(first), less, store);
    }
}

template <class E, class Keys, class It, class Less = any_less>
void sort_by_key(E run, Keys first, Keys last, It values, Less less = {}) {
    using Key = value_of<Keys>;
    using Entry = __sl_parallel::entry<Key, value_of<It>>;
    long count = detail::length(first, last);
    if constexpr (sorts_by_bits<E, Keys, Less> && std::is_pointer<raw_of<It>>::value && !__builtin_is_device()) {
        run.radix_sort(count, detail::raw(first), is_descending<Less, Key>, sizeof(value_of<It>), detail::raw(values));
    } else {
        auto load = [key = detail::loader(first), value = detail::loader(values)](long i) {
            return Entry{key(i), value(i)};
        };
        auto by_key = [less](const Entry &a, const Entry &b) mutable { return less((Key)a.key, (Key)b.key); };
        auto store = [key = detail::raw(first), value = detail::raw(values)](long i, Entry &entry) {
            key[i] = entry.key;
            value[i] = entry.value;
        };
        run.template sort<Entry>(count, load, by_key, store);
    }
}

// Each gives a function that searches the range for a value.
template <class It, class Less> auto lower_bound_in(It first, It last, Less less) {
    return [less, count = detail::length(first, last), at = detail::loader(first)](const auto &value) mutable {
        return __sl_parallel::boundary(0, count, [&](long i) { return less(at(i), value); });
    };
}
template <class It, class Less> auto upper_bound_in(It first, It last, Less less) {
    return [less, count = detail::length(first, last), at = detail::loader(first)](const auto &value) mutable {
        return __sl_parallel::boundary(0, count, [&](long i) { return !less(value, at(i)); });
    };
}
template <class It, class Less> auto binary_search_in(It first, It last, Less less) {
    return [from = algorithms::lower_bound_in(first, last, less),
            to = algorithms::upper_bound_in(first, last, less)](const auto &value) mutable {
        return (long)(from(value) < to(value));
    };
}

// Each search takes one value, or a range of them and a place for the answers.
#define __SL_SEARCH(name, answer)                                                                               \
    template <class E, class It, class T, class Less = any_less>                                                \
    auto name(E run, It first, It last, T value, Less less = {}) {                                              \
        auto load = [value, search = algorithms::name##_in(first, last, less)](long) mutable { return search(value); }; \
        long found = run.reduce(1, load, 0L, std::plus<long>());                                                \
        return answer;                                                                                          \
    }                                                                                                           \
    template <class E, class It, class Values, class Out, class Less = any_less>                                \
    Out name(E run, It first, It last, Values values, Values values_end, Out out, Less less = {}) {             \
        return algorithms::transform(run, values, values_end, out, algorithms::name##_in(first, last, less));   \
    }
__SL_SEARCH(lower_bound, std::next(first, found))
__SL_SEARCH(upper_bound, std::next(first, found))
__SL_SEARCH(binary_search, found != 0)

template <class E, class It, class T, class Less = any_less>
pair<It, It> equal_range(E run, It first, It last, T value, Less less = {}) {
    return {algorithms::lower_bound(run, first, last, value, less), algorithms::upper_bound(run, first, last, value, less)};
}

// Tells `take` where each place of the merger comes from, and gives their number.
template <class E, class A, class B, class Less, class Take>
long merge_places(E run, A a, A a_end, B b, B b_end, Less less, Take take) {
    constexpr long share = __sl_parallel::merged_per_thread;
    long a_count = detail::length(a, a_end), b_count = detail::length(b, b_end), count = a_count + b_count;
    auto b_is_first = [less, x = detail::loader(a), y = detail::loader(b)](long i, long j) mutable {
        return less(y(j), x(i));
    };
    temporary<long, E> real_scratch(run, 1);
    run.each(__sl_parallel::parts(count, share), [=](long part) mutable {
        long end = std::min((part + 1) * share, count);
        __sl_parallel::merge_part<decltype(b_is_first) &, Take &>(a_count, b_count, part * share, end, b_is_first, take);
    });
    return count;
}

template <class A, class B, class Out> auto taker(A a, B b, Out out) {
    return [x = detail::loader(a), y = detail::loader(b), to = detail::raw(out)](long place, bool is_from_b, long i) {
        if (is_from_b) to[place] = y(i);
        else to[place] = x(i);
    };
}

template <class E, class A, class B, class Out, class Less = any_less>
Out merge(E run, A a, A a_end, B b, B b_end, Out out, Less less = {}) {
    return std::next(out, algorithms::merge_places(run, a, a_end, b, b_end, less, algorithms::taker(a, b, out)));
}

template <class E, class A, class B, class X, class Y, class KeysOut, class Out, class Less = any_less>
pair<KeysOut, Out> merge_by_key(E run, A a, A a_end, B b, B b_end, X x, Y y, KeysOut keys_out, Out out, Less less = {}) {
    auto take = [key = algorithms::taker(a, b, keys_out), value = algorithms::taker(x, y, out)](auto... place) {
        key(place...);
        value(place...);
    };
    long count = algorithms::merge_places(run, a, a_end, b, b_end, less, take);
    return {std::next(keys_out, count), std::next(out, count)};
}

// Whether an element of `a` has a partner in `b`. Among equal elements, the first pairs with the first, and so on.
template <class A, class B, class Less> auto has_partner(A a, A a_end, B b, B b_end, Less less) {
    return [at = detail::loader(a), own = algorithms::lower_bound_in(a, a_end, less),
            from = algorithms::lower_bound_in(b, b_end, less),
            to = algorithms::upper_bound_in(b, b_end, less)](long i) mutable {
        value_of<A> value = at(i);
        return i - own(value) < to(value) - from(value);
    };
}

template <class E, class A, class B, class Out, class Less = any_less>
Out set_intersection(E run, A a, A a_end, B b, B b_end, Out out, Less less = {}) {
    auto is_kept = algorithms::has_partner(a, a_end, b, b_end, less);
    return std::next(out, algorithms::split(run, a, detail::length(a, a_end), is_kept, out));
}
template <class E, class A, class B, class Out, class Less = any_less>
Out set_difference(E run, A a, A a_end, B b, B b_end, Out out, Less less = {}) {
    auto is_kept = detail::negated(algorithms::has_partner(a, a_end, b, b_end, less));
    return std::next(out, algorithms::split(run, a, detail::length(a, a_end), is_kept, out));
}
template <class E, class A, class B, class Out, class Less = any_less>
Out set_union(E run, A a, A a_end, B b, B b_end, Out out, Less less = {}) {
    temporary<value_of<B>, E> only_b(run, detail::length(b, b_end));
    auto only_b_end = algorithms::set_difference(run, b, b_end, a, a_end, only_b.elements, less);
    return algorithms::merge(run, a, a_end, only_b.elements, only_b_end, out, less);
}
template <class E, class A, class B, class Out, class Less = any_less>
Out set_symmetric_difference(E run, A a, A a_end, B b, B b_end, Out out, Less less = {}) {
    temporary<value_of<A>, E> only_a(run, detail::length(a, a_end));
    temporary<value_of<B>, E> only_b(run, detail::length(b, b_end));
    auto only_a_end = algorithms::set_difference(run, a, a_end, b, b_end, only_a.elements, less);
    auto only_b_end = algorithms::set_difference(run, b, b_end, a, a_end, only_b.elements, less);
    return algorithms::merge(run, only_a.elements, only_a_end, only_b.elements, only_b_end, out, less);
}

}

namespace thrust {

__SL_ALGORITHM(sort) __SL_ALGORITHM_AS(stable_sort, sort)
__SL_ALGORITHM(sort_by_key) __SL_ALGORITHM_AS(stable_sort_by_key, sort_by_key)
__SL_ALGORITHM(lower_bound) __SL_ALGORITHM(upper_bound) __SL_ALGORITHM(binary_search) __SL_ALGORITHM(equal_range)
__SL_ALGORITHM(merge) __SL_ALGORITHM(merge_by_key)
__SL_ALGORITHM(set_intersection) __SL_ALGORITHM(set_difference)
__SL_ALGORITHM(set_union) __SL_ALGORITHM(set_symmetric_difference)

}
