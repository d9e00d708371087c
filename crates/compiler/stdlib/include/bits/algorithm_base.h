// The algorithms that every container header brings with it.
#pragma once
#include <bits/iterator_base.h>
#include <bits/min_max.h>
#include <bits/operations.h>
#include <limits>

// The comparisons of a container.
#define __SL_COMPARE_ELEMENTS(Self)                                                             \
    friend bool operator==(const Self &a, const Self &b) {                                      \
        return a.size() == b.size() && std::equal(a.begin(), a.end(), b.begin());               \
    }                                                                                           \
    friend bool operator<(const Self &a, const Self &b) {                                       \
        return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end());            \
    }                                                                                           \
    __SL_DERIVED_COMPARISONS(Self)

namespace std {

// Plain values that lie side by side are copied and filled as blocks, which the executor does at once.
template <class It> struct __block_element { using type = void; };
template <class T> struct __block_element<T *> {
    using type = conditional_t<__is_trivially_copyable(T), remove_const_t<T>, void>;
};
template <class T> struct __block_element<__array_iterator<T>> : __block_element<T *> {};
template <class In, class Out> inline constexpr bool __same_blocks =
    !__is_same(typename __block_element<In>::type, void) &&
        __is_same(typename __block_element<In>::type, typename __block_element<Out>::type);

template <class In, class Out> Out copy(In first, In last, Out out) {
    if constexpr (__same_blocks<In, Out>) {
        if (first != last) memmove((void *)&*out, (const void *)&*first, (last - first) * sizeof(*first));
        return out + (last - first);
    } else {
        for (; first != last; ++first, ++out) *out = *first;
        return out;
    }
}

template <class In, class Out> Out move(In first, In last, Out out) {
    if constexpr (__same_blocks<In, Out>) {
        return std::copy(first, last, out);
    } else {
        for (; first != last; ++first, ++out) *out = std::move(*first);
        return out;
    }
}

template <class In, class Out> Out copy_backward(In first, In last, Out out) {
    while (first != last) *--out = *--last;
    return out;
}

template <class In, class Out> Out move_backward(In first, In last, Out out) {
    if constexpr (__same_blocks<In, Out>) {
        std::copy(first, last, out - (last - first));
        return out - (last - first);
    } else {
        while (first != last) *--out = std::move(*--last);
        return out;
    }
}

// Repeats the first element over `count` places. One repeated byte takes no real memory.
inline void __repeat_first(void *elements, size_t size, size_t count) {
    char *bytes = (char *)elements;
    size_t same = 1, total = size * count;
    while (same < size && bytes[same] == bytes[0]) same++;
    if (same == size) memset(bytes, bytes[0], total);
    else for (size_t done = size; done < total; done *= 2) memcpy(bytes + done, bytes, std::min(done, total - done));
}

template <class It, class T> void fill(It first, It last, const T &value) {
    if constexpr (__same_blocks<It, It>) {
        if (last - first > 64) return *first = value, __repeat_first((void *)&*first, sizeof(*first), last - first);
    }
    for (; first != last; ++first) *first = value;
}

template <class It, class Count, class T> It fill_n(It first, Count count, const T &value) {
    if constexpr (__same_blocks<It, It>) {
        if (count > 0) std::fill(first, first + count, value), first += count;
    } else {
        for (; count > 0; --count, ++first) *first = value;
    }
    return first;
}

template <class A, class B> void iter_swap(A a, B b) { swap(*a, *b); }

template <class A, class B, class Same = equal_to<>> pair<A, B> mismatch(A first, A last, B other, Same same = Same()) {
    while (first != last && same(*first, *other)) ++first, ++other;
    return pair<A, B>(first, other);
}

template <class A, class B> bool equal(A first, A last, B other) {
    return std::mismatch(first, last, other).first == last;
}

template <class A, class B, class Same> bool equal(A first, A last, B other, B other_last, Same same) {
    return std::distance(first, last) == std::distance(other, other_last) &&
           std::mismatch(first, last, other, same).first == last;
}

// The fourth argument is the end of the second range, or a predicate.
template <class A, class B, class Fourth> bool equal(A first, A last, B other, Fourth fourth) {
    if constexpr (__is_same(B, Fourth)) return std::equal(first, last, other, fourth, equal_to<>());
    else return std::mismatch(first, last, other, fourth).first == last;
}

template <class A, class B, class Less = less<>>
bool lexicographical_compare(A a, A a_end, B b, B b_end, Less before = Less()) {
    for (; a != a_end && b != b_end; ++a, ++b) {
        if (before(*a, *b)) return true;
        if (before(*b, *a)) return false;
    }
    return b != b_end;
}

template <class It, class Test> It __partition_point(It first, It last, Test test) {
    for (ptrdiff_t count = std::distance(first, last); count > 0;) {
        It middle = std::next(first, count / 2);
        if (test(*middle)) first = ++middle, count -= count / 2 + 1;
        else count /= 2;
    }
    return first;
}

template <class It, class T, class Less = less<>>
It lower_bound(It first, It last, const T &value, Less before = Less()) {
    return std::__partition_point(first, last, [&](const __value_of<It> &element) { return before(element, value); });
}

template <class It> void __reverse(It first, It last) {
    for (; first != last && first != --last; ++first) std::iter_swap(first, last);
}

template <class It> It __rotate(It first, It middle, It last) {
    std::__reverse(first, middle);
    std::__reverse(middle, last);
    std::__reverse(first, last);
    return std::next(first, std::distance(middle, last));
}

}
