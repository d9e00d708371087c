// Binary heaps. Elements move as in libstdc++, so that equal ones come out in the same order.
#pragma once
#include <bits/algorithm_base.h>

namespace std {

template <class It, class Less>
void __sift_up(It first, ptrdiff_t hole, ptrdiff_t top, __value_of<It> &value, Less &before) {
    for (; hole > top && before(first[(hole - 1) / 2], value); hole = (hole - 1) / 2)
        first[hole] = std::move(first[(hole - 1) / 2]);
    first[hole] = std::move(value);
}

// Moves the hole at `top` down to a leaf, then lets `value` rise from there.
template <class It, class Less>
void __refill(It first, ptrdiff_t top, ptrdiff_t count, __value_of<It> value, Less &before) {
    ptrdiff_t hole = top;
    for (ptrdiff_t child; (child = 2 * hole + 1) < count; hole = child) {
        if (child + 1 < count && !before(first[child + 1], first[child])) child++;
        first[hole] = std::move(first[child]);
    }
    std::__sift_up(first, hole, top, value, before);
}

// Swaps the top of a heap for an element outside it.
template <class It, class Less> void __replace_top(It first, It last, It outside, Less &before) {
    __value_of<It> value = std::move(*outside);
    *outside = std::move(*first);
    std::__refill(first, 0, last - first, std::move(value), before);
}

template <class It, class Less = less<>> void push_heap(It first, It last, Less before = Less()) {
    __value_of<It> value = std::move(*(last - 1));
    std::__sift_up(first, last - first - 1, 0, value, before);
}

template <class It, class Less = less<>> void pop_heap(It first, It last, Less before = Less()) {
    if (last - first > 1) std::__replace_top(first, last - 1, last - 1, before);
}

template <class It, class Less = less<>> void make_heap(It first, It last, Less before = Less()) {
    for (ptrdiff_t top = (last - first) / 2; top-- > 0;)
        std::__refill(first, top, last - first, std::move(first[top]), before);
}

template <class It, class Less = less<>> void sort_heap(It first, It last, Less before = Less()) {
    for (; last - first > 1; --last) std::pop_heap(first, last, before);
}

template <class It, class Less = less<>> bool is_heap(It first, It last, Less before = Less()) {
    for (ptrdiff_t child = 1; child < last - first; child++)
        if (before(first[(child - 1) / 2], first[child])) return false;
    return true;
}

}
