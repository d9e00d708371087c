// Sorting and sorted ranges. The unstable sorts leave equal elements where libstdc++ does.
#pragma once
#include <bits/heap.h>
#include <new>

namespace std {

template <class It, class Less> void __insertion_sort(It first, It last, Less &before) {
    for (It next = first; next != last; ++next) {
        __value_of<It> value = std::move(*next);
        It hole = next;
        for (; hole != first && before(value, *(hole - 1)); --hole) *hole = std::move(*(hole - 1));
        *hole = std::move(value);
    }
}

// Splits a range around the median of three of its elements.
template <class It, class Less> It __split(It first, It last, Less &before) {
    It a = first + 1, b = first + (last - first) / 2, c = last - 1;
    It median = before(*a, *b) ? (before(*b, *c)   ? b
                                  : before(*a, *c) ? c
                                                   : a)
                               : (before(*a, *c)   ? a
                                  : before(*b, *c) ? c
                                                   : b);
    std::iter_swap(first, median);
    for (It low = first + 1;; ++low) {
        while (before(*low, *first)) ++low;
        do --last;
        while (before(*first, *last));
        if (!(low < last)) return low;
        std::iter_swap(low, last);
    }
}

template <class It, class Less = less<>> void partial_sort(It first, It middle, It last, Less before = Less()) {
    if (first == middle) return;
    std::make_heap(first, middle, before);
    for (It next = middle; next != last; ++next)
        if (before(*next, *first)) std::__replace_top(first, middle, next, before);
    std::sort_heap(first, middle, before);
}

inline int __split_limit(ptrdiff_t count) { return count > 1 ? 2 + __split_limit(count / 2) : 0; }

// Leaves runs of up to 16 elements for an insertion sort to finish.
template <class It, class Less> void __rough_sort(It first, It last, int splits_left, Less &before) {
    while (last - first > 16) {
        if (splits_left-- == 0) return std::partial_sort(first, last, last, before);
        It cut = std::__split(first, last, before);
        std::__rough_sort(cut, last, splits_left, before);
        last = cut;
    }
}

template <class It, class Less = less<>> void sort(It first, It last, Less before = Less()) {
    std::__rough_sort(first, last, __split_limit(last - first), before);
    std::__insertion_sort(first, last, before);
}

template <class It, class Less = less<>> void nth_element(It first, It nth, It last, Less before = Less()) {
    if (nth == last) return;
    for (int splits_left = __split_limit(last - first); last - first > 3; splits_left--) {
        if (splits_left == 0) return std::partial_sort(first, nth + 1, last, before);
        It cut = std::__split(first, last, before);
        if (cut <= nth) first = cut;
        else last = cut;
    }
    std::__insertion_sort(first, last, before);
}

template <class It, class Less = less<>> void inplace_merge(It first, It middle, It last, Less before = Less()) {
    using Value = __value_of<It>;
    ptrdiff_t count = std::distance(first, middle);
    Value *left = (Value *)operator new(count * sizeof(Value));
    It from = first;
    for (ptrdiff_t i = 0; i < count; i++, ++from) new ((void *)(left + i)) Value(std::move(*from));
    for (ptrdiff_t i = 0; i < count; ++first) {
        if (middle != last && before(*middle, left[i])) *first = std::move(*middle), ++middle;
        else *first = std::move(left[i]), left[i++].~Value();
    }
    operator delete(left);
}

template <class It, class Less = less<>> void stable_sort(It first, It last, Less before = Less()) {
    if (last - first <= 16) return std::__insertion_sort(first, last, before);
    It middle = first + (last - first) / 2;
    std::stable_sort(first, middle, before);
    std::stable_sort(middle, last, before);
    std::inplace_merge(first, middle, last, before);
}

template <class It, class Less = less<>> It is_sorted_until(It first, It last, Less before = Less()) {
    for (It previous = first; first != last && ++first != last; previous = first)
        if (before(*first, *previous)) break;
    return first;
}

template <class It, class Less = less<>> bool is_sorted(It first, It last, Less before = Less()) {
    return std::is_sorted_until(first, last, before) == last;
}

template <class It, class T, class Less = less<>>
It upper_bound(It first, It last, const T &value, Less before = Less()) {
    return std::__partition_point(first, last, [&](const __value_of<It> &element) { return !before(value, element); });
}

template <class It, class T, class Less = less<>>
pair<It, It> equal_range(It first, It last, const T &value, Less before = Less()) {
    return pair<It, It>(std::lower_bound(first, last, value, before), std::upper_bound(first, last, value, before));
}

template <class It, class T, class Less = less<>>
bool binary_search(It first, It last, const T &value, Less before = Less()) {
    first = std::lower_bound(first, last, value, before);
    return first != last && !before(value, *first);
}

template <class A, class B, class Out, class Less = less<>>
Out merge(A a, A a_end, B b, B b_end, Out out, Less before = Less()) {
    for (; a != a_end && b != b_end; ++out) {
        if (before(*b, *a)) *out = *b, ++b;
        else *out = *a, ++a;
    }
    return std::copy(b, b_end, std::copy(a, a_end, out));
}

// The flags say whether to keep elements of only the first range, of only the second, and of both.
#define __SL_SET_OPERATION(name, only_a, only_b, both)                                                  \
    template <class A, class B, class Out, class Less = less<>>                                         \
    Out name(A a, A a_end, B b, B b_end, Out out, Less before = Less()) {                               \
        while (a != a_end && b != b_end) {                                                              \
            bool a_first = before(*a, *b), b_first = !a_first && before(*b, *a);                        \
            if (b_first && only_b) *out = *b, ++out;                                                    \
            if (!b_first && (a_first ? only_a : both)) *out = *a, ++out;                                \
            if (!b_first) ++a;                                                                          \
            if (!a_first) ++b;                                                                          \
        }                                                                                               \
        if (only_a) out = std::copy(a, a_end, out);                                                     \
        return only_b ? std::copy(b, b_end, out) : out;                                                 \
    }
__SL_SET_OPERATION(set_union, true, true, true)
__SL_SET_OPERATION(set_intersection, false, false, true)
__SL_SET_OPERATION(set_difference, true, false, false)
__SL_SET_OPERATION(set_symmetric_difference, true, true, false)

template <class A, class B, class Less = less<>> bool includes(A a, A a_end, B b, B b_end, Less before = Less()) {
    for (; a != a_end && b != b_end && !before(*b, *a); ++a)
        if (!before(*a, *b)) ++b;
    return b == b_end;
}

template <class It, class Less = less<>> bool next_permutation(It first, It last, Less before = Less()) {
    reverse_iterator<It> back(last), front(first), pivot = std::is_sorted_until(back, front, before);
    if (pivot != front) std::iter_swap(pivot, std::upper_bound(back, pivot, *pivot, before));
    std::__reverse(back, pivot);
    return pivot != front;
}

template <class It> bool prev_permutation(It first, It last) { return std::next_permutation(first, last, greater<>()); }

}
