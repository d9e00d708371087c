// The members that vector, deque and list have in common.
#pragma once
#include <bits/algorithm_base.h>
#include <bits/allocator.h>
#include <bits/errors.h>

// Given emplace_back, clear, swap and the three forms of insert.
#define __SL_SEQUENCE(Self)                                                                             \
    __SL_CONTAINER(T)                                                                                   \
    __SL_COMPARE_ELEMENTS(Self)                                                                         \
    T &front() { return *begin(); }                                                                     \
    const T &front() const { return *begin(); }                                                         \
    T &back() { return *--end(); }                                                                      \
    const T &back() const { return *--end(); }                                                          \
    void push_back(const T &value) { emplace_back(value); }                                             \
    void push_back(T &&value) { emplace_back(std::move(value)); }                                       \
    iterator insert(const_iterator at, const T &value) { return emplace(at, value); }                   \
    iterator insert(const_iterator at, T &&value) { return emplace(at, std::move(value)); }             \
    iterator insert(const_iterator at, initializer_list<T> values) { return insert(at, values.begin(), values.end()); } \
    void assign(size_t count, const T &value) { T kept = value; clear(), resize(count, kept); }         \
    void assign(initializer_list<T> values) { assign(values.begin(), values.end()); }                   \
    template <class It, class = __if_iterator<It>> void assign(It first, It last) { clear(), insert(end(), first, last); } \
    Self &operator=(initializer_list<T> values) { return assign(values), *this; }                       \
    Self &operator=(const Self &other) { return this == &other ? *this : (assign(other.begin(), other.end()), *this); } \
    Self &operator=(Self &&other) noexcept { Self taken(std::move(other)); return swap(taken), *this; } \
    Self(Self &&other) noexcept { swap(other); }                                                        \
    Self(initializer_list<T> values) { insert(end(), values); }                                         \
    template <class It, class = __if_iterator<It>> Self(It first, It last) { insert(end(), first, last); }

// For vector and deque, given operator[], resize, __append and __truncate.
#define __SL_INDEXED_SEQUENCE(Self, range_message)                                                      \
    __SL_SEQUENCE(Self)                                                                                 \
    T &at(size_t index) { return __check_range(index < size(), range_message, index, size()), (*this)[index]; } \
    const T &at(size_t index) const { return const_cast<Self *>(this)->at(index); }                     \
    void pop_back() { __truncate(size() - 1); }                                                         \
    void clear() { __truncate(0); }                                                                     \
    iterator erase(const_iterator at) { return erase(at, at + 1); }                                     \
    iterator erase(const_iterator first, const_iterator last) {                                         \
        iterator hole = begin() + (first - cbegin());                                                   \
        if (first != last) __truncate(std::move(hole + (last - first), end(), hole) - begin());         \
        return hole;                                                                                    \
    }                                                                                                   \
    template <class... Args> iterator emplace(const_iterator at, Args &&...args) {                      \
        size_t index = at - cbegin();                                                                   \
        emplace_back(std::forward<Args>(args)...);                                                      \
        if (index + 1 == size()) return begin() + index;                                                \
        T value = std::move(back());                                                                    \
        *--std::move_backward(begin() + index, end() - 1, end()) = std::move(value);                    \
        return begin() + index;                                                                         \
    }                                                                                                   \
    iterator insert(const_iterator at, size_t count, const T &value) {                                  \
        size_t index = at - cbegin(), old_size = size();                                                \
        return resize(old_size + count, value), __move_tail_to(index, old_size);                        \
    }                                                                                                   \
    template <class It, class = __if_iterator<It>> iterator insert(const_iterator at, It first, It last) { \
        size_t index = at - cbegin(), old_size = size();                                                \
        return __append(first, last), __move_tail_to(index, old_size);                                  \
    }                                                                                                   \
    iterator __move_tail_to(size_t index, size_t tail) {                                                \
        if constexpr (__is_assignable(T &, T &&)) {                                                     \
            if (index != tail) std::__rotate(begin() + index, begin() + tail, end());                   \
        }                                                                                               \
        return begin() + index;                                                                         \
    }
