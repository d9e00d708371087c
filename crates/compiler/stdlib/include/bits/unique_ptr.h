#pragma once
#include <bits/allocator.h>
#include <tuple>

// What both smart pointers declare, given get().
#define __SL_SMART_POINTER(Self)                                                                \
    add_lvalue_reference_t<element_type> operator*() const { return *get(); }                   \
    add_lvalue_reference_t<element_type> operator[](size_t index) const { return get()[index]; } \
    auto operator->() const { return get(); }                                                   \
    explicit operator bool() const { return get() != nullptr; }                                 \
    Self &operator=(nullptr_t) { return reset(), *this; }                                       \
    friend bool operator==(const Self &a, const Self &b) { return a.get() == b.get(); }         \
    friend bool operator<(const Self &a, const Self &b) { return a.get() < b.get(); }           \
    __SL_DERIVED_COMPARISONS(Self)                                                              \
    friend bool operator==(const Self &a, nullptr_t) { return !a; }                             \
    friend bool operator==(nullptr_t, const Self &a) { return !a; }                             \
    friend bool operator!=(const Self &a, nullptr_t) { return (bool)a; }                        \
    friend bool operator!=(nullptr_t, const Self &a) { return (bool)a; }

namespace std {

template <class T> struct default_delete {
    default_delete() {}
    template <class U> default_delete(const default_delete<U> &) {}

    void operator()(remove_extent_t<T> *object) const {
        if constexpr (is_array<T>::value) delete[] object;
        else delete object;
    }
};

// A deleter may name the type of its handle, as those for streams and events do.
template <class T, class Deleter, class = void> struct __pointer_for { using type = T *; };
template <class T, class Deleter> struct __pointer_for<T, Deleter, void_t<typename Deleter::pointer>> {
    using type = typename Deleter::pointer;
};

template <class T, class Deleter = default_delete<T>> class unique_ptr {
public:
    using element_type = remove_extent_t<T>;
    using deleter_type = Deleter;
    using pointer = typename __pointer_for<element_type, Deleter>::type;

    unique_ptr() : owned(), deleter() {}
    unique_ptr(nullptr_t) : owned(), deleter() {}
    explicit unique_ptr(pointer object) : owned(object), deleter() {}
    unique_ptr(pointer object, Deleter deleter) : owned(object), deleter(std::forward<Deleter>(deleter)) {}
    unique_ptr(unique_ptr &&other) noexcept : owned(other.release()), deleter(std::forward<Deleter>(other.deleter)) {}
    template <class U, class Other, class = enable_if_t<__is_convertible(U *, T *)>>
    unique_ptr(unique_ptr<U, Other> &&other) : owned(other.release()), deleter(std::move(other.get_deleter())) {}
    ~unique_ptr() { reset(); }

    unique_ptr &operator=(unique_ptr &&other) noexcept {
        reset(other.release());
        deleter = std::forward<Deleter>(other.deleter);
        return *this;
    }

    void reset(pointer object = pointer()) {
        pointer old = std::exchange(owned, object);
        if (old != nullptr) deleter(old);
    }

    pointer get() const { return owned; }
    pointer release() { return std::exchange(owned, pointer()); }
    Deleter &get_deleter() { return deleter; }
    void swap(unique_ptr &other) { std::swap(*this, other); }
    __SL_SMART_POINTER(unique_ptr)

private:
    pointer owned;
    Deleter deleter;
};

template <class T, class... Args> unique_ptr<T> make_unique(Args &&...args) {
    if constexpr (is_array<T>::value) return unique_ptr<T>(new remove_extent_t<T>[size_t(args...)]());
    else return unique_ptr<T>(new T(std::forward<Args>(args)...));
}

}
