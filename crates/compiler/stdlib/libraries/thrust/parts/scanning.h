// Running totals, and the algorithms that are made of them: selecting, partitioning and working by key.
#pragma once

namespace thrust::detail::algorithms {

using __sl_parallel::segment;

template <class T, class E, class Load, class Out, class Join>
Out scan_including(E run, long count, Load load, Out out, Join join) {
    run.template scan<T>(count, load, join, [to = detail::raw(out)](long i, T &, T &total) { to[i] = total; });
    return std::next(out, count);
}

// Makes `start` a part of the first element.
template <class T, class Load, class Join> auto starting_with(T start, Load load, Join join) {
    return [=](long i) mutable { return i == 0 ? (T)join(start, (T)load(i)) : (T)load(i); };
}

template <class T, class E, class Load, class Out, class Join>
Out scan_excluding(E run, long count, Load load, Out out, T start, Join join) {
    auto store = [start, to = detail::raw(out)](long i, T &before, T &) { to[i] = i == 0 ? start : before; };
    run.template scan<T>(count, algorithms::starting_with(start, load, join), join, store);
    return std::next(out, count);
}

template <class E, class It, class Out, class Join = std::plus<>>
Out inclusive_scan(E run, It first, It last, Out out, Join join = {}) {
    return algorithms::scan_including<value_of<It>>(run, detail::length(first, last), detail::loader(first), out, join);
}
template <class E, class It, class Out, class T, class Join>
Out inclusive_scan(E run, It first, It last, Out out, T start, Join join) {
    auto load = algorithms::starting_with(start, detail::loader(first), join);
    return algorithms::scan_including<T>(run, detail::length(first, last), load, out, join);
}
template <class E, class It, class Out, class T = value_of<It>, class Join = std::plus<>>
Out exclusive_scan(E run, It first, It last, Out out, T start = T(), Join join = {}) {
    // A start of 0 does not turn sums of floats into integers.
    using Sum = std::__plain<decltype(join(start, std::declval<value_of<It> &>()))>;
    return algorithms::scan_excluding<Sum>(run, detail::length(first, last), detail::loader(first), out, start, join);
}
template <class E, class It, class Out, class F, class Join>
Out transform_inclusive_scan(E run, It first, It last, Out out, F function, Join join) {
    auto load = detail::loader(first, function);
    return algorithms::scan_including<decltype(load(0))>(run, detail::length(first, last), load, out, join);
}
template <class E, class It, class Out, class F, class T, class Join>
Out transform_exclusive_scan(E run, It first, It last, Out out, F function, T start, Join join) {
    auto load = detail::loader(first, function);
    return algorithms::scan_excluding<T>(run, detail::length(first, last), load, out, start, join);
}

// Whether an index begins a run of equal keys.
template <class It, class Equal> auto heads(It keys, Equal equal) {
    return [equal, key = detail::loader(keys)](long i) mutable {
        if (i == 0) return true;
        value_of<It> before = key(i - 1);
        return !equal(before, key(i));
    };
}

template <class E, class Keys, class It, class Out, class Equal = any_equal, class Join = std::plus<>>
Out inclusive_scan_by_key(E run, Keys first, Keys last, It values, Out out, Equal equal = {}, Join join = {}) {
    using Part = segment<value_of<It>>;
    long count = detail::length(first, last);
    auto load = [is_head = algorithms::heads(first, equal), value = detail::loader(values)](long i) mutable {
        return Part{is_head(i), value(i)};
    };
    auto store = [to = detail::raw(out)](long i, Part &, Part &total) { to[i] = total.value; };
    run.template scan<Part>(count, load, __sl_parallel::within_segments<value_of<It>>(join), store);
    return std::next(out, count);
}

template <class E, class Keys, class It, class Out, class T = value_of<It>, class Equal = any_equal,
          class Join = std::plus<>>
Out exclusive_scan_by_key(E run, Keys first, Keys last, It values, Out out, T start = T(), Equal equal = {},
                          Join join = {}) {
    using Part = segment<T>;
    long count = detail::length(first, last);
    auto load = [=, is_head = algorithms::heads(first, equal), value = detail::loader(values)](long i) mutable {
        return is_head(i) ? Part{1, (T)join(start, value(i))} : Part{0, (T)value(i)};
    };
    auto store = [start, to = detail::raw(out)](long i, Part &before, Part &total) {
        to[i] = i == 0 || total.heads > before.heads ? start : before.value;
    };
    run.template scan<Part>(count, load, __sl_parallel::within_segments<T>(join), store);
    return std::next(out, count);
}

// Stores each run's first key and its total, and gives the number of runs so far.
template <class Part, class Keys, class KeysOut, class Out> auto run_storer(long count, Keys keys, KeysOut keys_out, Out out) {
    return [=, key = detail::loader(keys), key_to = detail::raw(keys_out), to = detail::raw(out)](
               long i, Part &before, Part &total) {
        bool is_head = i == 0 || total.heads > before.heads;
        if (is_head && i > 0) to[before.heads - 1] = before.value;
        if (is_head) key_to[total.heads - 1] = key(i);
        if (i == count - 1) to[total.heads - 1] = total.value;
        return total.heads;
    };
}

template <class E, class Keys, class It, class KeysOut, class Out, class Equal = any_equal, class Join = std::plus<>>
pair<KeysOut, Out> reduce_by_key(E run, Keys first, Keys last, It values, KeysOut keys_out, Out out, Equal equal = {},
                                 Join join = {}) {
    using Part = segment<value_of<It>>;
    long count = detail::length(first, last);
    auto load = [is_head = algorithms::heads(first, equal), value = detail::loader(values)](long i) mutable {
        return Part{is_head(i), value(i)};
    };
    auto store = algorithms::run_storer<Part>(count, first, keys_out, out);
    long runs = run.template counting_scan<Part>(count, load, __sl_parallel::within_segments<value_of<It>>(join), store);
    return {std::next(keys_out, runs), std::next(out, runs)};
}

// Stores the chosen elements in one place and the others in another, and gives the number chosen so far.
template <class It, class Yes, class No> auto sorter_by_choice(It first, Yes yes, No no) {
    return [from = detail::loader(first), chosen = detail::raw(yes), other = detail::raw(no)](
               long i, long &before, long &total) {
        if (total > (i == 0 ? 0 : before)) chosen[total - 1] = from(i);
        else other[i - total] = from(i);
        return total;
    };
}

template <class E, class It, class Test, class Yes, class No = discard_iterator<>>
long split(E run, It first, long count, Test is_chosen, Yes yes, No no = {}) {
    auto load = [is_chosen](long i) mutable { return is_chosen(i) ? 1L : 0L; };
    return run.template counting_scan<long>(count, load, std::plus<long>(), algorithms::sorter_by_choice(first, yes, no));
}

template <class E, class It, class Stencil, class Out, class Test>
Out copy_if(E run, It first, It last, Stencil stencil, Out out, Test test) {
    return std::next(out, algorithms::split(run, first, detail::length(first, last), detail::loader(stencil, test), out));
}
template <class E, class It, class Out, class Test> Out copy_if(E run, It first, It last, Out out, Test test) {
    return algorithms::copy_if(run, first, last, first, out, test);
}
template <class E, class It, class Stencil, class Out, class Test>
Out remove_copy_if(E run, It first, It last, Stencil stencil, Out out, Test test) {
    return algorithms::copy_if(run, first, last, stencil, out, detail::negated(test));
}
template <class E, class It, class Out, class Test> Out remove_copy_if(E run, It first, It last, Out out, Test test) {
    return algorithms::copy_if(run, first, last, first, out, detail::negated(test));
}
template <class E, class It, class Out, class T> Out remove_copy(E run, It first, It last, Out out, T value) {
    return algorithms::remove_copy_if(run, first, last, out, detail::equal_to_value(value));
}
template <class E, class It, class Test> It remove_if(E run, It first, It last, Test test) {
    long count = detail::length(first, last);
    snapshot<It, E> old(run, first, count);
    return algorithms::remove_copy_if(run, old.elements, old.elements + count, first, test);
}
template <class E, class It, class Stencil, class Test> It remove_if(E run, It first, It last, Stencil stencil, Test test) {
    long count = detail::length(first, last);
    snapshot<It, E> old(run, first, count);
    snapshot<Stencil, E> marks(run, stencil, count);
    return algorithms::remove_copy_if(run, old.elements, old.elements + count, marks.elements, first, test);
}
template <class E, class It, class T> It remove(E run, It first, It last, T value) {
    return algorithms::remove_if(run, first, last, detail::equal_to_value(value));
}

template <class E, class It, class Out, class Equal = any_equal>
Out unique_copy(E run, It first, It last, Out out, Equal equal = {}) {
    return std::next(out, algorithms::split(run, first, detail::length(first, last), algorithms::heads(first, equal), out));
}
template <class E, class It, class Equal = any_equal> It unique(E run, It first, It last, Equal equal = {}) {
    long count = detail::length(first, last);
    snapshot<It, E> old(run, first, count);
    return algorithms::unique_copy(run, old.elements, old.elements + count, first, equal);
}
template <class E, class It, class Equal = any_equal> long unique_count(E run, It first, It last, Equal equal = {}) {
    return algorithms::count_places(run, detail::length(first, last), algorithms::heads(first, equal));
}
template <class E, class Keys, class It, class KeysOut, class Out, class Equal = any_equal>
pair<KeysOut, Out> unique_by_key_copy(E run, Keys first, Keys last, It values, KeysOut keys_out, Out out, Equal equal = {}) {
    return algorithms::reduce_by_key(run, first, last, values, keys_out, out, equal, project1st<>());
}
template <class E, class Keys, class It, class Equal = any_equal>
pair<Keys, It> unique_by_key(E run, Keys first, Keys last, It values, Equal equal = {}) {
    long count = detail::length(first, last);
    snapshot<Keys, E> keys(run, first, count);
    snapshot<It, E> old(run, values, count);
    return algorithms::unique_by_key_copy(run, keys.elements, keys.elements + count, old.elements, first, values, equal);
}

template <class E, class It, class Stencil, class Yes, class No, class Test>
pair<Yes, No> partition_copy(E run, It first, It last, Stencil stencil, Yes yes, No no, Test test) {
    long count = detail::length(first, last);
    long chosen = algorithms::split(run, first, count, detail::loader(stencil, test), yes, no);
    return {std::next(yes, chosen), std::next(no, count - chosen)};
}
template <class E, class It, class Yes, class No, class Test>
pair<Yes, No> partition_copy(E run, It first, It last, Yes yes, No no, Test test) {
    return algorithms::partition_copy(run, first, last, first, yes, no, test);
}
template <class E, class It, class Stencil, class Test> It partition(E run, It first, It last, Stencil stencil, Test test) {
    long count = detail::length(first, last);
    temporary<value_of<It>, E> parts(run, count);
    // The others are stored from the end backwards, as their number is not yet known.
    auto others = std::make_reverse_iterator(parts.elements + count);
    long chosen = algorithms::split(run, first, count, detail::loader(stencil, test), parts.elements, others);
    auto make = [=, from = parts.elements](long i) { return i < chosen ? from[i] : others[i - chosen]; };
    algorithms::produce(run, first, count, make);
    return std::next(first, chosen);
}
template <class E, class It, class Test> It partition(E run, It first, It last, Test test) {
    return algorithms::partition(run, first, last, first, test);
}

}

namespace thrust {

__SL_ALGORITHM(inclusive_scan) __SL_ALGORITHM(transform_inclusive_scan) __SL_ALGORITHM(inclusive_scan_by_key)
__SL_ALGORITHM(exclusive_scan) __SL_ALGORITHM(transform_exclusive_scan) __SL_ALGORITHM(exclusive_scan_by_key)
__SL_ALGORITHM(reduce_by_key) __SL_ALGORITHM(copy_if)
__SL_ALGORITHM(remove) __SL_ALGORITHM(remove_if) __SL_ALGORITHM(remove_copy) __SL_ALGORITHM(remove_copy_if)
__SL_ALGORITHM(unique) __SL_ALGORITHM(unique_copy) __SL_ALGORITHM(unique_count)
__SL_ALGORITHM(unique_by_key) __SL_ALGORITHM(unique_by_key_copy)
__SL_ALGORITHM(partition) __SL_ALGORITHM_AS(stable_partition, partition)
__SL_ALGORITHM(partition_copy) __SL_ALGORITHM_AS(stable_partition_copy, partition_copy)

}
