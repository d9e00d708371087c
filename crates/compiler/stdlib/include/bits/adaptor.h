// What stack, queue and priority_queue have in common.
#pragma once
#include <deque>

namespace std {

template <class Container> class __adaptor {
protected:
    Container c;

public:
    using value_type = typename Container::value_type;
    using size_type = size_t;
    using container_type = Container;

    __adaptor() {}
    explicit __adaptor(Container elements) : c(std::move(elements)) {}
    bool empty() const { return c.empty(); }
    size_t size() const { return c.size(); }
    void push(const value_type &value) { c.push_back(value); }
    void push(value_type &&value) { c.push_back(std::move(value)); }
    template <class... Args> value_type &emplace(Args &&...args) { return c.emplace_back(std::forward<Args>(args)...); }
    void swap(__adaptor &other) { c.swap(other.c); }
    bool operator==(const __adaptor &other) const { return c == other.c; }
    bool operator!=(const __adaptor &other) const { return c != other.c; }
};

}
