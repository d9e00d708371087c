// Bases for a program's own iterators, which supply `dereference` and its kin.
#pragma once

namespace thrust {

class iterator_core_access {};

template <class Derived, class Value, class System, class Traversal, class Reference, class Difference = ptrdiff_t>
class iterator_facade {
    Derived &self() { return static_cast<Derived &>(*this); }
    const Derived &self() const { return static_cast<const Derived &>(*this); }

public:
    using __system = System;
    __SL_ITERATOR_TYPES(std::random_access_iterator_tag, std::remove_cv_t<Value>, void, Reference)

    reference operator*() const { return self().dereference(); }
    reference operator[](ptrdiff_t i) const { return *(*this + i); }
    Derived &operator+=(ptrdiff_t n) { return self().advance(n), self(); }
    Derived &operator-=(ptrdiff_t n) { return *this += -n; }
    Derived &operator++() { return *this += 1; }
    Derived &operator--() { return *this += -1; }
    Derived operator++(int) { Derived old = self(); return ++*this, old; }
    Derived operator--(int) { Derived old = self(); return --*this, old; }
    Derived operator+(ptrdiff_t n) const { Derived moved = self(); return moved += n; }
    Derived operator-(ptrdiff_t n) const { return *this + -n; }
    friend ptrdiff_t operator-(const Derived &a, const Derived &b) { return b.distance_to(a); }
    friend bool operator==(const Derived &a, const Derived &b) { return a - b == 0; }
    friend bool operator<(const Derived &a, const Derived &b) { return a - b < 0; }
    __SL_DERIVED_COMPARISONS(Derived)
};

template <class Derived, class Base, class Value = use_default, class System = use_default,
          class Traversal = use_default, class Reference = use_default, class Difference = use_default>
class iterator_adaptor
    : public iterator_facade<Derived, detail::unless_default<Value, detail::value_of<Base>>,
                             detail::unless_default<System, iterator_system_t<Base>>, Traversal,
                             detail::unless_default<Reference, detail::reference_of<Base>>> {
    Base at;

public:
    using base_type = Base;
    iterator_adaptor() = default;
    explicit iterator_adaptor(const Base &at) : at(at) {}
    const Base &base() const { return at; }
    Base &base_reference() { return at; }
    const Base &base_reference() const { return at; }
    decltype(auto) dereference() const { return *at; }
    void advance(ptrdiff_t n) { at += n; }
    ptrdiff_t distance_to(const Derived &other) const { return other.base() - at; }
};

}
