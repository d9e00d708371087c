#pragma once
#include <new>
#include <utility>

namespace std {

template <class T> struct allocator {
    using value_type = T;
    using size_type = size_t;
    using pointer = T *;
    using const_pointer = const T *;
    template <class U> struct rebind { using other = allocator<U>; };

    allocator() {}
    template <class U> allocator(const allocator<U> &) {}
    T *allocate(size_t count) { return (T *)operator new(count * sizeof(T)); }
    void deallocate(T *elements, size_t) { operator delete((void *)elements); }
    bool operator==(const allocator &) const { return true; }
    bool operator!=(const allocator &) const { return false; }
};

template <class T> void destroy_at(T *object) { object->~T(); }

template <class It> void destroy(It first, It last) {
    if constexpr (!__is_trivially_destructible(remove_reference_t<decltype(*first)>)) {
        for (; first != last; ++first) std::destroy_at(__builtin_addressof(*first));
    }
}

}
