// Pointers that say which system their memory belongs to.
#pragma once

// The rest of an iterator, given `__move(n)`, `__since(other)` and `operator[]`.
#define __SL_RANDOM_ACCESS(Self)                                                            \
    using iterator_category = std::random_access_iterator_tag;                              \
    using difference_type = ptrdiff_t;                                                      \
    decltype(auto) operator*() const { return (*this)[0]; }                                 \
    Self &operator+=(ptrdiff_t n) { return __move(n), *this; }                              \
    Self &operator-=(ptrdiff_t n) { return __move(-n), *this; }                             \
    Self &operator++() { return __move(1), *this; }                                         \
    Self &operator--() { return __move(-1), *this; }                                        \
    __SL_POSTFIX_STEPS(Self)                                                                \
    Self operator+(ptrdiff_t n) const { Self moved = *this; return moved += n; }            \
    Self operator-(ptrdiff_t n) const { return *this + -n; }                                \
    friend Self operator+(ptrdiff_t n, const Self &at) { return at + n; }                   \
    friend ptrdiff_t operator-(const Self &a, const Self &b) { return a.__since(b); }       \
    friend bool operator==(const Self &a, const Self &b) { return a.__since(b) == 0; }      \
    friend bool operator<(const Self &a, const Self &b) { return a.__since(b) < 0; }        \
    __SL_DERIVED_COMPARISONS(Self)

#define __SL_TAGGED_POINTER(Self)                                                           \
    using __system = device_system_tag;                                                     \
    using value_type = std::remove_cv_t<T>;                                                 \
    using element_type = T;                                                                 \
    using pointer = Self;                                                                   \
    T *address;                                                                             \
    Self(std::nullptr_t = nullptr) : address(nullptr) {}                                    \
    template <class U> explicit Self(U *address) : address((T *)address) {}                 \
    template <class U, std::enable_if_t<__is_convertible(U *, T *), int> = 0>               \
    Self(const Self<U> &other) : address(other.address) {}                                  \
    T *get() const { return address; }                                                      \
    T *__raw() const { return address; }                                                    \
    T *operator->() const { return address; }                                               \
    Self base() const { return *this; }                                                     \
    explicit operator bool() const { return address; }                                      \
    void __move(ptrdiff_t n) { address += n; }                                              \
    ptrdiff_t __since(const Self &other) const {                                            \
        if constexpr (std::is_void<T>::value) return (char *)address - (char *)other.address; \
        else return address - other.address;                                                \
    }                                                                                       \
    friend std::ostream &operator<<(std::ostream &out, const Self &p) { return out << (const void *)p.address; } \
    __SL_RANDOM_ACCESS(Self)

namespace thrust {

template <class T> struct device_ptr;

// An element in device memory. On the host, each use of it is a copy that waits for the default stream.
template <class T> struct device_reference {
    using value_type = std::remove_cv_t<T>;
    T *address;

    explicit device_reference(const device_ptr<T> &at) : address(at.get()) {}
    device_reference(const device_reference &) = default;
    template <class U, std::enable_if_t<__is_same(const U, T), int> = 0>
    device_reference(const device_reference<U> &other) : address(other.address) {}
    device_ptr<T> operator&() const { return device_ptr<T>(address); }

    operator value_type() const {
        if constexpr (__builtin_is_device()) {
            return *address;
        } else {
            __sl_library_call call(__sl_thrust, "thrust::device_reference");
            __sl_parallel::raw_storage<value_type, 1> value;
            detail::copy_and_wait(value.bytes, address, sizeof(T));
            return value[0];
        }
    }

    const device_reference &copy_from(const value_type *from) const {
        if constexpr (__builtin_is_device()) {
            *address = *from;
        } else {
            __sl_library_call call(__sl_thrust, "thrust::device_reference");
            detail::copy_and_wait(address, from, sizeof(T));
        }
        return *this;
    }

    const device_reference &operator=(const value_type &value) const { return copy_from(std::addressof(value)); }
    const device_reference &operator=(const device_reference &other) const { return copy_from(other.address); }
#define __SL_UPDATE(op)                                                         \
    template <class U> const device_reference &operator op(const U &other) const {  \
        value_type value = *this;                                               \
        value op other;                                                         \
        return *this = value;                                                   \
    }
    __SL_UPDATE(+=) __SL_UPDATE(-=) __SL_UPDATE(*=) __SL_UPDATE(/=) __SL_UPDATE(%=)
    __SL_UPDATE(&=) __SL_UPDATE(|=) __SL_UPDATE(^=) __SL_UPDATE(<<=) __SL_UPDATE(>>=)
    const device_reference &operator++() const { return *this += 1; }
    const device_reference &operator--() const { return *this -= 1; }
    value_type operator++(int) const { value_type old = *this; return *this = old + 1, old; }
    value_type operator--(int) const { value_type old = *this; return *this = old - 1, old; }
};

template <class T> std::ostream &operator<<(std::ostream &out, const device_reference<T> &element) {
    return out << (std::remove_cv_t<T>)element;
}

template <class T> void swap(device_reference<T> a, device_reference<T> b) {
    T held = a;
    a = b;
    b = held;
}

template <class T> struct device_ptr {
    using reference = device_reference<T>;
    reference operator[](ptrdiff_t i) const { return reference(*this + i); }
    __SL_TAGGED_POINTER(device_ptr)
};

// To memory that both sides can reach.
template <class T> struct universal_ptr {
    using reference = std::add_lvalue_reference_t<T>;
    reference operator[](ptrdiff_t i) const { return address[i]; }
    __SL_TAGGED_POINTER(universal_ptr)
};

template <class T> device_ptr<T> device_pointer_cast(T *address) { return device_ptr<T>(address); }
template <class T> device_ptr<T> device_pointer_cast(device_ptr<T> pointer) { return pointer; }
template <class T> T *raw_pointer_cast(T *address) { return address; }
template <class T> T *raw_pointer_cast(device_ptr<T> pointer) { return pointer.get(); }
template <class T> T *raw_pointer_cast(universal_ptr<T> pointer) { return pointer.get(); }
template <class T> T &raw_reference_cast(T &element) { return element; }
template <class T> T &raw_reference_cast(device_reference<T> element) { return *element.address; }

namespace cuda_cub {
template <class T> using pointer = device_ptr<T>;
template <class T> using reference = device_reference<T>;
template <class T> using universal_pointer = universal_ptr<T>;
}

}
