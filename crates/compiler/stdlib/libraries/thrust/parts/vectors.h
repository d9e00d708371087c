// Vectors. One in memory of the device system does all of its work in the default stream, and waits for it.
#pragma once

namespace thrust {

struct default_init_t {};
struct no_init_t {};
inline constexpr default_init_t default_init{};
inline constexpr no_init_t no_init{};

namespace detail {

template <class T, class Allocator> class vector_base;

// Whether a vector can be made from it: any kind of vector.
template <class T, class Allocator> std::true_type is_vector_test(const std::vector<T, Allocator> *);
template <class T, class Allocator> std::true_type is_vector_test(const vector_base<T, Allocator> *);
std::false_type is_vector_test(const void *);
template <class V> using if_vector = std::enable_if_t<decltype(detail::is_vector_test((V *)nullptr))::value, int>;
template <class Allocator> using pointer_of = decltype(std::declval<Allocator &>().allocate(1));

// An allocator of bare pointers is taken to give memory of the device.
template <class T, class Allocator>
constexpr bool is_universal = __is_same(pointer_of<Allocator>, universal_ptr<T>);

template <class T, class Allocator> class vector_base {
public:
    using iterator = std::conditional_t<is_universal<T, Allocator>, universal_ptr<T>, device_ptr<T>>;
    using const_iterator = std::conditional_t<is_universal<T, Allocator>, universal_ptr<const T>, device_ptr<const T>>;
    using pointer = iterator;
    using const_pointer = const_iterator;
    using reference = typename iterator::reference;
    using const_reference = typename const_iterator::reference;
    using reverse_iterator = std::reverse_iterator<iterator>;
    using const_reverse_iterator = std::reverse_iterator<const_iterator>;
    using value_type = T;
    using size_type = size_t;
    using difference_type = ptrdiff_t;
    using allocator_type = Allocator;

private:
    iterator elements;
    size_t used = 0, reserved = 0;
    Allocator source;

    struct shown : __sl_library_call {
        shown()
            : __sl_library_call(__sl_thrust_container,
                                is_universal<T, Allocator> ? "thrust::universal_vector" : "thrust::device_vector") {}
    };

    iterator allocate(size_t count) {
        return count ? iterator(thrust::raw_pointer_cast(source.allocate(count))) : iterator();
    }

    void adopt(iterator fresh, size_t fresh_reserved) {
        if (elements) source.deallocate(pointer_of<Allocator>(elements.get()), reserved);
        elements = fresh;
        reserved = fresh_reserved;
    }

    void reallocate(size_t count) {
        iterator fresh = allocate(count);
        algorithms::copy_anywhere(elements, used, fresh);
        adopt(fresh, count);
    }

    // Opens a gap of `count` elements, and lets `fill` set them while the old ones are still there.
    template <class Fill> iterator splice(const_iterator where, size_t count, Fill fill) {
        shown call;
        size_t place = where - cbegin(), behind = used - place;
        if (count > 0 && (used + count > reserved || behind > 0)) {
            size_t fresh_reserved = used + count > reserved ? std::max(used + std::max(used, count), 2 * reserved) : reserved;
            iterator fresh = allocate(fresh_reserved);
            algorithms::copy_anywhere(elements, place, fresh);
            fill(fresh + place);
            algorithms::copy_anywhere(elements + place, behind, fresh + place + count);
            adopt(fresh, fresh_reserved);
        } else if (count > 0) {
            fill(end());
        }
        used += count;
        return elements + place;
    }

public:
    vector_base() {}
    explicit vector_base(const Allocator &source) : source(source) {}
    explicit vector_base(size_t count, const Allocator &source = Allocator()) : source(source) { resize(count); }
    vector_base(size_t count, const T &value, const Allocator &source = Allocator()) : source(source) {
        resize(count, value);
    }
    vector_base(size_t count, no_init_t) { resize(count, no_init); }
    vector_base(size_t count, default_init_t) { resize(count, default_init); }
    template <class It, class = std::enable_if_t<is_iterator<It>>>
    vector_base(It first, It last, const Allocator &source = Allocator()) : source(source) {
        if constexpr (std::__is_kind<It, std::random_access_iterator_tag>) assign(first, last);
        else for (; first != last; ++first) push_back(*first);
    }
    vector_base(std::initializer_list<T> values) { assign(values.begin(), values.end()); }
    vector_base(const vector_base &other) : source(other.source) { assign(other.begin(), other.end()); }
    vector_base(vector_base &&other) : source(other.source) { swap(other); }
    template <class V, if_vector<V> = 0> vector_base(const V &other) { assign(other.begin(), other.end()); }

    ~vector_base() {
        if (!elements) return;
        shown call;
        adopt(iterator(), 0);
    }

    vector_base &operator=(const vector_base &other) {
        if (this != &other) assign(other.begin(), other.end());
        return *this;
    }
    vector_base &operator=(vector_base &&other) { return vector_base(std::move(other)).swap(*this), *this; }
    vector_base &operator=(std::initializer_list<T> values) { return assign(values.begin(), values.end()), *this; }
    template <class V, if_vector<V> = 0> vector_base &operator=(const V &other) {
        return assign(other.begin(), other.end()), *this;
    }

    template <class It, class = std::enable_if_t<is_iterator<It>>> void assign(It first, It last) {
        clear();
        insert(end(), first, last);
    }
    void assign(size_t count, const T &value) {
        clear();
        resize(count, value);
    }

    template <class It, class = std::enable_if_t<is_iterator<It>>>
    iterator insert(const_iterator where, It first, It last) {
        long count = detail::length(first, last);
        return splice(where, count, [&](iterator gap) { algorithms::copy_anywhere(first, count, gap); });
    }
    iterator insert(const_iterator where, size_t count, const T &value) {
        return splice(where, count, [&](iterator gap) { algorithms::fill_n(parallel(), gap, count, value); });
    }
    iterator insert(const_iterator where, const T &value) { return insert(where, 1, value); }
    void push_back(const T &value) { insert(end(), 1, value); }
    void pop_back() { used--; }
    void clear() { used = 0; }

    iterator erase(const_iterator first, const_iterator last) {
        iterator gap = elements + (first - cbegin());
        if (long behind = cend() - last; behind > 0) {
            shown call;
            parallel run;
            algorithms::snapshot<const_iterator, parallel> kept(run, last, behind);
            algorithms::copy_n(run, kept.elements, behind, gap);
        }
        used -= last - first;
        return gap;
    }
    iterator erase(const_iterator at) { return erase(at, at + 1); }

    void resize(size_t count) { resize(count, T()); }
    void resize(size_t count, const T &value) {
        if (count > used) insert(end(), count - used, value);
        used = count;
    }
    void resize(size_t count, no_init_t) {
        if (count > used) splice(end(), count - used, [](iterator) {});
        used = count;
    }
    void resize(size_t count, default_init_t) {
        if constexpr (std::is_trivial<T>::value) resize(count, no_init);
        else resize(count);
    }
    void reserve(size_t count) {
        shown call;
        if (count > reserved) reallocate(count);
    }
    void shrink_to_fit() {
        shown call;
        if (used < reserved) reallocate(used);
    }

    void swap(vector_base &other) {
        std::swap(elements, other.elements);
        std::swap(used, other.used);
        std::swap(reserved, other.reserved);
        std::swap(source, other.source);
    }

    size_t size() const { return used; }
    size_t capacity() const { return reserved; }
    size_t max_size() const { return ~0UL / sizeof(T); }
    bool empty() const { return used == 0; }
    Allocator get_allocator() const { return source; }
    pointer data() { return elements; }
    const_pointer data() const { return elements; }
    iterator begin() { return elements; }
    iterator end() { return elements + used; }
    const_iterator begin() const { return elements; }
    const_iterator end() const { return elements + used; }
    const_iterator cbegin() const { return begin(); }
    const_iterator cend() const { return end(); }
    reverse_iterator rbegin() { return reverse_iterator(end()); }
    reverse_iterator rend() { return reverse_iterator(begin()); }
    const_reverse_iterator rbegin() const { return const_reverse_iterator(end()); }
    const_reverse_iterator rend() const { return const_reverse_iterator(begin()); }
    const_reverse_iterator crbegin() const { return rbegin(); }
    const_reverse_iterator crend() const { return rend(); }
    reference operator[](size_t i) { return elements[i]; }
    const_reference operator[](size_t i) const { return begin()[i]; }
    reference front() { return elements[0]; }
    const_reference front() const { return begin()[0]; }
    reference back() { return elements[used - 1]; }
    const_reference back() const { return begin()[used - 1]; }
};

// A standard vector that can also be filled from the device.
template <class T, class Allocator> class plain_vector : public std::vector<T, Allocator> {
    using Standard = std::vector<T, Allocator>;

public:
    plain_vector() {}
    explicit plain_vector(const Allocator &source) : Standard(source) {}
    explicit plain_vector(size_t count) : Standard(count) {}
    plain_vector(size_t count, const T &value) : Standard(count, value) {}
    plain_vector(size_t count, no_init_t) : Standard(count) {}
    plain_vector(size_t count, default_init_t) : Standard(count) {}
    plain_vector(std::initializer_list<T> values) : Standard(values) {}
    template <class It, class = std::enable_if_t<is_iterator<It>>> plain_vector(It first, It last) { assign(first, last); }
    template <class V, if_vector<V> = 0> plain_vector(const V &other) { assign(other.begin(), other.end()); }
    template <class V, if_vector<V> = 0> plain_vector &operator=(const V &other) {
        return assign(other.begin(), other.end()), *this;
    }

    void assign(size_t count, const T &value) { Standard::assign(count, value); }
    template <class It, class = std::enable_if_t<is_iterator<It>>> void assign(It first, It last) {
        if constexpr (is_on_device<It>) {
            __sl_library_call call(__sl_thrust, "thrust::host_vector");
            this->resize(last - first);
            algorithms::copy_anywhere(first, last - first, this->data());
        } else {
            Standard::assign(first, last);
        }
    }
};

template <class T, class Allocator>
using host_base = std::conditional_t<std::is_pointer<pointer_of<Allocator>>::value, plain_vector<T, Allocator>,
                                     vector_base<T, Allocator>>;

template <class A, class B> bool have_equal_elements(const A &a, const B &b) {
    if (a.size() != b.size()) return false;
    if constexpr (is_on_device<decltype(a.begin())> && is_on_device<decltype(b.begin())>)
        return thrust::equal(a.begin(), a.end(), b.begin());
    else return host_vector<typename A::value_type>(a) == host_vector<typename A::value_type>(b);
}

template <class T, class Allocator, class V, if_vector<V> = 0>
bool operator==(const vector_base<T, Allocator> &a, const V &b) { return detail::have_equal_elements(a, b); }
template <class T, class Allocator, class U, class Other>
bool operator==(const std::vector<U, Other> &a, const vector_base<T, Allocator> &b) { return b == a; }
template <class T, class Allocator, class V, if_vector<V> = 0>
bool operator!=(const vector_base<T, Allocator> &a, const V &b) { return !(a == b); }
template <class T, class Allocator, class U, class Other>
bool operator!=(const std::vector<U, Other> &a, const vector_base<T, Allocator> &b) { return !(b == a); }

}

template <class T, class Allocator = device_allocator<T>> class device_vector : public detail::vector_base<T, Allocator> {
    using Base = detail::vector_base<T, Allocator>;

public:
    using Base::Base;
    using Base::operator=;
};

template <class T, class Allocator = std::allocator<T>> class host_vector : public detail::host_base<T, Allocator> {
    using Base = detail::host_base<T, Allocator>;

public:
    using Base::Base;
    using Base::operator=;
};

template <class T, class Allocator = universal_allocator<T>> using universal_vector = detail::vector_base<T, Allocator>;
template <class T> using universal_host_pinned_vector = detail::vector_base<T, universal_host_pinned_allocator<T>>;

namespace cuda_cub {
template <class T, class Allocator = device_allocator<T>> using vector = detail::vector_base<T, Allocator>;
using thrust::universal_vector, thrust::universal_host_pinned_vector;
}

}
