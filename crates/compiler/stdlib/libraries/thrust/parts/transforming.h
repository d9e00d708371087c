// Algorithms that treat each element by itself, and copies between the host and the device.
#pragma once

namespace thrust::detail::algorithms {

template <class E, class It, class F> It for_each_n(E run, It first, long count, F function) {
    run.each(count, [function, at = detail::raw(first)](long i) mutable { function(at[i]); });
    return std::next(first, count);
}
template <class E, class It, class F> It for_each(E run, It first, It last, F function) {
    return algorithms::for_each_n(run, first, detail::length(first, last), function);
}

// Sets each element to `make(i)`.
template <class E, class Out, class Make> Out produce(E run, Out out, long count, Make make) {
    run.each(count, [make, to = detail::raw(out)](long i) mutable { to[i] = make(i); });
    return std::next(out, count);
}

template <class E, class Out, class F> void tabulate(E run, Out first, Out last, F function) {
    algorithms::produce(run, first, detail::length(first, last), function);
}
template <class E, class Out, class T> Out fill_n(E run, Out first, long count, T value) {
    return algorithms::produce(run, first, count, [value](long) { return value; });
}
template <class E, class Out, class T> void fill(E run, Out first, Out last, T value) {
    algorithms::fill_n(run, first, detail::length(first, last), value);
}
template <class E, class Out, class F> Out generate_n(E run, Out first, long count, F function) {
    return algorithms::produce(run, first, count, [function](long) mutable { return function(); });
}
template <class E, class Out, class F> void generate(E run, Out first, Out last, F function) {
    algorithms::generate_n(run, first, detail::length(first, last), function);
}
template <class E, class Out, class T = value_of<Out>, class Step = T>
void sequence(E run, Out first, Out last, T start = 0, Step step = 1) {
    algorithms::tabulate(run, first, last, [start, step](long i) { return start + step * (T)i; });
}

template <class E, class It, class Out, class F> Out transform(E run, It first, It last, Out out, F function) {
    return algorithms::produce(run, out, detail::length(first, last), detail::loader(first, function));
}
template <class E, class It, class Other, class Out, class F>
Out transform(E run, It first, It last, Other other, Out out, F function) {
    auto make = [function, a = detail::raw(first), b = detail::raw(other)](long i) mutable {
        return function(a[i], b[i]);
    };
    return algorithms::produce(run, out, detail::length(first, last), make);
}

// Sets the elements at which `is_chosen(i)` holds.
template <class E, class Out, class Make, class Test> Out produce_if(E run, Out out, long count, Make make, Test is_chosen) {
    run.each(count, [make, is_chosen, to = detail::raw(out)](long i) mutable {
        if (is_chosen(i)) to[i] = make(i);
    });
    return std::next(out, count);
}
template <class E, class It, class Stencil, class Out, class F, class Test>
Out transform_if(E run, It first, It last, Stencil stencil, Out out, F function, Test test) {
    long count = detail::length(first, last);
    return algorithms::produce_if(run, out, count, detail::loader(first, function), detail::loader(stencil, test));
}
template <class E, class It, class Out, class F, class Test>
Out transform_if(E run, It first, It last, Out out, F function, Test test) {
    return algorithms::transform_if(run, first, last, first, out, function, test);
}
template <class E, class It, class Other, class Stencil, class Out, class F, class Test>
Out transform_if(E run, It first, It last, Other other, Stencil stencil, Out out, F function, Test test) {
    auto make = [function, a = detail::raw(first), b = detail::raw(other)](long i) mutable {
        return function(a[i], b[i]);
    };
    return algorithms::produce_if(run, out, detail::length(first, last), make, detail::loader(stencil, test));
}

template <class E, class It, class Stencil, class Test, class T>
void replace_if(E run, It first, It last, Stencil stencil, Test test, T value) {
    auto make = [value](long) { return value; };
    algorithms::produce_if(run, first, detail::length(first, last), make, detail::loader(stencil, test));
}
template <class E, class It, class Test, class T> void replace_if(E run, It first, It last, Test test, T value) {
    algorithms::replace_if(run, first, last, first, test, value);
}
template <class E, class It, class T> void replace(E run, It first, It last, T old, T value) {
    algorithms::replace_if(run, first, last, first, detail::equal_to_value(old), value);
}
template <class E, class It, class Out, class Test, class T>
Out replace_copy_if(E run, It first, It last, Out out, Test test, T value) {
    auto change = [test, value](value_of<It> element) mutable { return test(element) ? (value_of<It>)value : element; };
    return algorithms::transform(run, first, last, out, change);
}
template <class E, class It, class Out, class T> Out replace_copy(E run, It first, It last, Out out, T old, T value) {
    return algorithms::replace_copy_if(run, first, last, out, detail::equal_to_value(old), value);
}

template <class E, class Map, class It, class Out> Out gather(E run, Map first, Map last, It elements, Out out) {
    auto make = [map = detail::raw(first), from = detail::loader(elements)](long i) { return from(map[i]); };
    return algorithms::produce(run, out, detail::length(first, last), make);
}
template <class E, class Map, class Stencil, class It, class Out, class Test = identity<>>
Out gather_if(E run, Map first, Map last, Stencil stencil, It elements, Out out, Test test = {}) {
    auto make = [map = detail::raw(first), from = detail::loader(elements)](long i) { return from(map[i]); };
    return algorithms::produce_if(run, out, detail::length(first, last), make, detail::loader(stencil, test));
}
template <class E, class It, class Map, class Stencil, class Out, class Test = identity<>>
void scatter_if(E run, It first, It last, Map map, Stencil stencil, Out out, Test test = {}) {
    algorithms::produce_if(run, thrust::make_permutation_iterator(out, map), detail::length(first, last),
                           detail::loader(first), detail::loader(stencil, test));
}
template <class E, class It, class Map, class Out> void scatter(E run, It first, It last, Map map, Out out) {
    auto places = thrust::make_permutation_iterator(out, map);
    algorithms::produce(run, places, detail::length(first, last), detail::loader(first));
}

template <class E, class It, class Other> Other swap_ranges(E run, It first, It last, Other other) {
    long count = detail::length(first, last);
    run.each(count, [a = detail::raw(first), b = detail::raw(other)](long i) {
        value_of<It> held = a[i];
        a[i] = (value_of<Other>)b[i];
        b[i] = held;
    });
    return std::next(other, count);
}
template <class E, class It> void reverse(E run, It first, It last) {
    It middle = std::next(first, detail::length(first, last) / 2);
    algorithms::swap_ranges(run, first, middle, std::make_reverse_iterator(last));
}
template <class E, class It, class Out> Out reverse_copy(E run, It first, It last, Out out) {
    return algorithms::produce(run, out, detail::length(first, last), detail::loader(std::make_reverse_iterator(last)));
}

// A copy of some elements, for an algorithm that overwrites them.
template <class It, class E> struct snapshot : temporary<value_of<It>, E> {
    snapshot(const E &run, It first, long count) : temporary<value_of<It>, E>(run, count) {
        run.start_each(count, [to = this->elements, from = detail::loader(first)](long i) {
            new ((void *)(to + i)) value_of<It>(from(i));
        });
    }
};

template <class E, class It, class Out, class F = std::minus<value_of<It>>>
Out adjacent_difference(E run, It first, It last, Out out, F subtract = {}) {
    long count = detail::length(first, last);
    snapshot<It, E> old(run, first, count);
    return algorithms::produce(run, out, count, [subtract, from = old.elements](long i) mutable {
        return i == 0 ? from[0] : (value_of<It>)subtract(from[i], from[i - 1]);
    });
}

// Whether a copy moves one block of bytes.
template <class It, class Out> constexpr bool is_block_copy() {
    if constexpr (std::is_pointer<raw_of<It>>::value && std::is_pointer<raw_of<Out>>::value)
        return __is_same(value_of<It>, value_of<Out>) && __is_trivially_copyable(value_of<It>);
    else return false;
}

template <class E, class It, class Out> Out copy_n(E run, It first, long count, Out out) {
    if constexpr (is_block_copy<It, Out>()) {
        size_t bytes = count * sizeof(value_of<It>);
        if constexpr (__builtin_is_device() || !E::is_parallel) {
            memmove(detail::raw(out), detail::raw(first), bytes);
        } else if (count > 0) {
            cudaStream_t stream = run.policy.stream;
            detail::check(cudaMemcpyAsync(detail::raw(out), detail::raw(first), bytes, cudaMemcpyDefault, stream),
                          "copy failed");
            run.finish();
        }
        return out + count;
    } else {
        return algorithms::produce(run, out, count, detail::loader(first));
    }
}
template <class E, class It, class Out> Out copy(E run, It first, It last, Out out) {
    return algorithms::copy_n(run, first, detail::length(first, last), out);
}

// Elements that are scattered or of another type cross the bus as a block between two temporary arrays.
template <class It, class Out> __host__ Out copy_across(It first, long count, Out out) {
    using T = value_of<It>;
    using Near = std::conditional_t<is_on_device<It>, parallel, serial>;
    using Far = std::conditional_t<is_on_device<It>, serial, parallel>;
    if (count <= 0) return out;
    Near near;
    Far far;
    if constexpr (is_block_copy<It, Out>()) {
        return algorithms::copy_n(parallel(), first, count, out);
    } else if constexpr (std::is_pointer<raw_of<It>>::value) {
        temporary<T, Far> arrived(far, count);
        detail::copy_and_wait(arrived.elements, detail::raw(first), count * sizeof(T));
        return algorithms::produce(far, out, count, detail::loader(arrived.elements));
    } else {
        snapshot<It, Near> gathered(near, first, count);
        if constexpr (is_on_device<It>) return algorithms::copy_across(device_ptr<T>(gathered.elements), count, out);
        else return algorithms::copy_across(gathered.elements, count, out);
    }
}

// A copy on whichever side its iterators belong to, or between the two.
template <class It, class Out> Out copy_anywhere(It first, long count, Out out) {
    if constexpr ((is_on_device<It> && is_on_host<Out>) || (is_on_host<It> && is_on_device<Out>))
        return algorithms::copy_across(first, count, out);
    else return algorithms::copy_n(detail::executor_for<It, Out>(first), first, count, out);
}

}

namespace thrust {

__SL_ALGORITHM(for_each) __SL_ALGORITHM(for_each_n) __SL_ALGORITHM(tabulate) __SL_ALGORITHM(sequence)
__SL_ALGORITHM(fill) __SL_ALGORITHM(fill_n) __SL_ALGORITHM(generate) __SL_ALGORITHM(generate_n)
__SL_ALGORITHM(transform) __SL_ALGORITHM(transform_if) __SL_ALGORITHM(adjacent_difference)
__SL_ALGORITHM(replace) __SL_ALGORITHM(replace_if) __SL_ALGORITHM(replace_copy) __SL_ALGORITHM(replace_copy_if)
__SL_ALGORITHM(gather) __SL_ALGORITHM(gather_if) __SL_ALGORITHM(scatter) __SL_ALGORITHM(scatter_if)
__SL_ALGORITHM(swap_ranges) __SL_ALGORITHM(reverse) __SL_ALGORITHM(reverse_copy)
__SL_ALGORITHM_AS(uninitialized_fill, fill) __SL_ALGORITHM_AS(uninitialized_fill_n, fill_n)
__SL_ALGORITHM_AS(uninitialized_copy, copy) __SL_ALGORITHM_AS(uninitialized_copy_n, copy_n)

template <class It, class Out> Out copy_n(It first, long count, Out out) {
    detail::shown_call<decltype(detail::executor_for<It, Out>(first))> call("thrust::copy_n");
    return detail::algorithms::copy_anywhere(first, count, out);
}
template <class It, class Out> Out copy(It first, It last, Out out) {
    detail::shown_call<decltype(detail::executor_for<It, Out>(first))> call("thrust::copy");
    return detail::algorithms::copy_anywhere(first, detail::length(first, last), out);
}
template <class Policy, class It, class Out> Out copy_n(const Policy &policy, It first, long count, Out out) {
    auto executor = detail::executor_for<Policy>(policy);
    detail::shown_call<decltype(executor)> call("thrust::copy_n");
    return detail::algorithms::copy_n(executor, first, count, out);
}
template <class Policy, class It, class Out> Out copy(const Policy &policy, It first, It last, Out out) {
    auto executor = detail::executor_for<Policy>(policy);
    detail::shown_call<decltype(executor)> call("thrust::copy");
    return detail::algorithms::copy(executor, first, last, out);
}

}
