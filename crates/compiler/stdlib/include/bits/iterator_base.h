#pragma once
#include <utility>

// The rest of an iterator's operators, given ++ and --, or given +=, a difference and *.
#define __SL_POSTFIX_STEPS(Self)                                        \
    Self operator++(int) { Self old = *this; ++*this; return old; }     \
    Self operator--(int) { Self old = *this; --*this; return old; }
#define __SL_JUMPS(Self)                                                                \
    __SL_POSTFIX_STEPS(Self)                                                            \
    Self &operator-=(ptrdiff_t n) { return *this += -n; }                               \
    Self operator+(ptrdiff_t n) const { Self moved = *this; return moved += n; }        \
    Self operator-(ptrdiff_t n) const { return *this + -n; }                            \
    reference operator[](ptrdiff_t n) const { return *(*this + n); }                    \
    friend Self operator+(ptrdiff_t n, const Self &at) { return at + n; }
#define __SL_ITERATOR_TYPES(Category, Value, Pointer, Reference)    \
    using iterator_category = Category;                             \
    using value_type = Value;                                       \
    using difference_type = ptrdiff_t;                              \
    using pointer = Pointer;                                        \
    using reference = Reference;

// What every container declares, given its two iterators, begin, end and size.
#define __SL_CONTAINER(Value)                                                           \
    using value_type = Value;                                                           \
    using size_type = size_t;                                                           \
    using difference_type = ptrdiff_t;                                                  \
    using reference = Value &;                                                          \
    using const_reference = const Value &;                                              \
    using pointer = Value *;                                                            \
    using const_pointer = const Value *;                                                \
    using reverse_iterator = std::reverse_iterator<iterator>;                           \
    using const_reverse_iterator = std::reverse_iterator<const_iterator>;               \
    const_iterator cbegin() const { return begin(); }                                   \
    const_iterator cend() const { return end(); }                                       \
    reverse_iterator rbegin() { return reverse_iterator(end()); }                       \
    reverse_iterator rend() { return reverse_iterator(begin()); }                       \
    const_reverse_iterator rbegin() const { return const_reverse_iterator(end()); }     \
    const_reverse_iterator rend() const { return const_reverse_iterator(begin()); }     \
    const_reverse_iterator crbegin() const { return rbegin(); }                         \
    const_reverse_iterator crend() const { return rend(); }                             \
    constexpr bool empty() const { return size() == 0; }

namespace std {

struct input_iterator_tag {};
struct output_iterator_tag {};
struct forward_iterator_tag : input_iterator_tag {};
struct bidirectional_iterator_tag : forward_iterator_tag {};
struct random_access_iterator_tag : bidirectional_iterator_tag {};

template <class Category, class T, class Distance = ptrdiff_t, class Pointer = T *, class Reference = T &>
struct iterator {
    __SL_ITERATOR_TYPES(Category, T, Pointer, Reference)
};

template <class It> struct iterator_traits {
    __SL_ITERATOR_TYPES(typename It::iterator_category, typename It::value_type, typename It::pointer, typename It::reference)
};
template <class T> struct iterator_traits<T *> {
    __SL_ITERATOR_TYPES(random_access_iterator_tag, remove_cv_t<T>, T *, T &)
};
template <class It> using __value_of = typename iterator_traits<It>::value_type;
template <class It, class Tag>
inline constexpr bool __is_kind = __is_base_of(Tag, typename iterator_traits<It>::iterator_category);
// Keeps a constructor from a range away from a count and a value.
template <class It> using __if_iterator = enable_if_t<!is_arithmetic<It>::value && !__is_enum(It)>;

template <class It> constexpr ptrdiff_t distance(It first, It last) {
    if constexpr (__is_kind<It, random_access_iterator_tag>) {
        return last - first;
    } else {
        ptrdiff_t count = 0;
        for (; first != last; ++first) count++;
        return count;
    }
}

template <class It> constexpr void advance(It &at, ptrdiff_t steps) {
    if constexpr (__is_kind<It, random_access_iterator_tag>) {
        at += steps;
    } else {
        for (; steps > 0; steps--) ++at;
        if constexpr (__is_kind<It, bidirectional_iterator_tag>) {
            for (; steps < 0; steps++) --at;
        }
    }
}

template <class It> constexpr It next(It at, ptrdiff_t steps = 1) { return std::advance(at, steps), at; }
template <class It> constexpr It prev(It at, ptrdiff_t steps = 1) { return std::advance(at, -steps), at; }

// The iterator of vector and string. A bare pointer would make calls such as erase(0) ambiguous.
template <class T> class __array_iterator {
    T *at;

public:
    __SL_ITERATOR_TYPES(random_access_iterator_tag, remove_cv_t<T>, T *, T &)
    __array_iterator() : at(nullptr) {}
    explicit __array_iterator(T *at) : at(at) {}
    template <class U, class = enable_if_t<__is_same(const U, T)>>
    __array_iterator(__array_iterator<U> other) : at(other.base()) {
    }

    T *base() const { return at; }
    T &operator*() const { return *at; }
    T *operator->() const { return at; }
    __array_iterator &operator++() { return ++at, *this; }
    __array_iterator &operator--() { return --at, *this; }
    __array_iterator &operator+=(ptrdiff_t n) { return at += n, *this; }
    __SL_JUMPS(__array_iterator)
#define __SL_COMPARE(op) template <class U> auto operator op(const __array_iterator<U> &other) const { return at op other.base(); }
    __SL_EACH_COMPARISON(__SL_COMPARE) __SL_COMPARE(-)
#undef __SL_COMPARE
};

template <class It> class reverse_iterator {
    It after;

public:
    __SL_ITERATOR_TYPES(typename iterator_traits<It>::iterator_category, __value_of<It>,
                        typename iterator_traits<It>::pointer, typename iterator_traits<It>::reference)
    reverse_iterator() : after() {}
    explicit reverse_iterator(It after) : after(after) {}
    template <class Other> reverse_iterator(const reverse_iterator<Other> &other) : after(other.base()) {}

    It base() const { return after; }
    reference operator*() const { It at = after; return *--at; }
    pointer operator->() const { return &**this; }
    reverse_iterator &operator++() { return --after, *this; }
    reverse_iterator &operator--() { return ++after, *this; }
    reverse_iterator &operator+=(ptrdiff_t n) { return after -= n, *this; }
    __SL_JUMPS(reverse_iterator)
#define __SL_COMPARE(op) template <class U> auto operator op(const reverse_iterator<U> &other) const { return other.base() op after; }
    __SL_EACH_COMPARISON(__SL_COMPARE) __SL_COMPARE(-)
#undef __SL_COMPARE
};
template <class It> reverse_iterator<It> make_reverse_iterator(It after) { return reverse_iterator<It>(after); }

template <class It> class move_iterator {
    It at;

public:
    __SL_ITERATOR_TYPES(input_iterator_tag, __value_of<It>, It, __value_of<It> &&)
    explicit move_iterator(It at) : at(at) {}
    reference operator*() const { return std::move(*at); }
    move_iterator &operator++() { return ++at, *this; }
    bool operator==(const move_iterator &other) const { return at == other.at; }
    bool operator!=(const move_iterator &other) const { return at != other.at; }
};
template <class It> move_iterator<It> make_move_iterator(It at) { return move_iterator<It>(at); }

#define __SL_OUTPUT_ITERATOR(Self)                                  \
    __SL_ITERATOR_TYPES(output_iterator_tag, void, void, void)      \
    Self &operator*() { return *this; }                             \
    Self &operator++() { return *this; }                            \
    Self &operator++(int) { return *this; }

template <class Container> struct back_insert_iterator {
    Container *container;
    __SL_OUTPUT_ITERATOR(back_insert_iterator)
    back_insert_iterator &operator=(typename Container::value_type value) { return container->push_back(std::move(value)), *this; }
};
template <class Container> struct front_insert_iterator {
    Container *container;
    __SL_OUTPUT_ITERATOR(front_insert_iterator)
    front_insert_iterator &operator=(typename Container::value_type value) { return container->push_front(std::move(value)), *this; }
};
template <class Container> struct insert_iterator {
    Container *container;
    typename Container::iterator at;
    __SL_OUTPUT_ITERATOR(insert_iterator)
    insert_iterator &operator=(typename Container::value_type value) { return at = ++container->insert(at, std::move(value)), *this; }
};
template <class Container> back_insert_iterator<Container> back_inserter(Container &container) { return {&container}; }
template <class Container> front_insert_iterator<Container> front_inserter(Container &container) {
    return {&container};
}
template <class Container> insert_iterator<Container> inserter(Container &container, typename Container::iterator at) {
    return {&container, at};
}

#define __SL_MEMBER_CALL(name)                                                                          \
    template <class C> constexpr auto name(C &container) -> decltype(container.name()) { return container.name(); } \
    template <class C> constexpr auto name(const C &container) -> decltype(container.name()) { return container.name(); }
__SL_MEMBER_CALL(begin) __SL_MEMBER_CALL(end) __SL_MEMBER_CALL(rbegin) __SL_MEMBER_CALL(rend)
__SL_MEMBER_CALL(size) __SL_MEMBER_CALL(empty) __SL_MEMBER_CALL(data)
template <class T, size_t N> constexpr T *begin(T (&elements)[N]) { return elements; }
template <class T, size_t N> constexpr T *end(T (&elements)[N]) { return elements + N; }
template <class T, size_t N> constexpr T *data(T (&elements)[N]) { return elements; }
template <class T, size_t N> constexpr size_t size(const T (&)[N]) { return N; }
template <class T, size_t N> reverse_iterator<T *> rbegin(T (&elements)[N]) {
    return reverse_iterator<T *>(elements + N);
}
template <class T, size_t N> reverse_iterator<T *> rend(T (&elements)[N]) { return reverse_iterator<T *>(elements); }
template <class C> constexpr auto cbegin(const C &container) { return std::begin(container); }
template <class C> constexpr auto cend(const C &container) { return std::end(container); }

}
