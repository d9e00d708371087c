// The circular list of nodes that list, and every map and set, is walked by.
#pragma once
#include <bits/sequence.h>

namespace std {

struct __link {
    __link *previous, *next;
};

// `Link` is __link, or a class derived from it that adds what an index needs.
template <class Link, class T> struct __node : Link {
    T value;
    template <class... Args> __node(in_place_t, Args &&...args) : value(std::forward<Args>(args)...) {}
};

template <class Link, class T> class __link_iterator {
public:
    __link *at = nullptr;

    __SL_ITERATOR_TYPES(bidirectional_iterator_tag, remove_const_t<T>, T *, T &)
    __link_iterator() {}
    explicit __link_iterator(const __link *at) : at(const_cast<__link *>(at)) {}
    template <class U, class = enable_if_t<__is_same(const U, T)>>
    __link_iterator(__link_iterator<Link, U> other) : at(other.at) {
    }
    T &operator*() const { return static_cast<__node<Link, remove_const_t<T>> *>(at)->value; }
    T *operator->() const { return __builtin_addressof(**this); }
    __link_iterator &operator++() { return at = at->next, *this; }
    __link_iterator &operator--() { return at = at->previous, *this; }
    __SL_POSTFIX_STEPS(__link_iterator)
    template <class U> bool operator==(const __link_iterator<Link, U> &other) const { return at == other.at; }
    template <class U> bool operator!=(const __link_iterator<Link, U> &other) const { return at != other.at; }
};

struct __chain {
    __link ends;
    size_t length = 0;

    __chain() { ends.previous = ends.next = &ends; }
    __chain(const __chain &) = delete;

    __link *link_before(__link *place, __link *node) {
        node->previous = place->previous;
        node->next = place;
        length++;
        return place->previous = place->previous->next = node;
    }

    __link *unlink(__link *node) {
        node->previous->next = node->next;
        node->next->previous = node->previous;
        length--;
        return node;
    }

    void swap(__chain &other) {
        std::swap(ends, other.ends);
        std::swap(length, other.length);
        close_ring();
        other.close_ring();
    }

    void close_ring() {
        if (length == 0) ends.previous = ends.next = &ends;
        else ends.previous->next = ends.next->previous = &ends;
    }
};

}
