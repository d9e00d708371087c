// The members of maps and sets, over an index that is a tree or a hash table.
#pragma once
#include <bits/chain.h>
#include <tuple>

namespace std {

// A set stores its keys, and a map stores pairs.
template <class Key, class Value> const Key &__key_of(const Value &value) {
    if constexpr (__is_same(Key, Value)) return value;
    else return value.first;
}

// An index has a `chain`, and locate, attach, detach, swap_index and reset.
template <class Index, bool Unique> class __keyed : public Index {
    using Key = typename Index::key_type;
    using Value = typename Index::stored_type;
    using Node = __node<typename Index::Link, Value>;

public:
    using iterator = typename Index::iterator;
    using const_iterator = typename Index::const_iterator;

    __keyed() {}
    explicit __keyed(const typename Index::Setting &setting) : Index(setting) {}
    __keyed(initializer_list<Value> values) { insert(values); }
    template <class It, class = __if_iterator<It>> __keyed(It first, It last) { insert(first, last); }
    __keyed(__keyed &&other) noexcept : Index(other) { swap(other); }
    ~__keyed() { clear(); }

    __keyed(const __keyed &other) : Index(other) {
        if constexpr (Index::inserts_in_front) insert(other.rbegin(), other.rend());
        else insert(other.begin(), other.end());
    }

    __keyed &operator=(const __keyed &other) { return *this = __keyed(other); }
    __keyed &operator=(__keyed &&other) noexcept {
        __keyed taken(std::move(other));
        return swap(taken), *this;
    }

    iterator begin() { return iterator(this->chain.ends.next); }
    iterator end() { return iterator(&this->chain.ends); }
    const_iterator begin() const { return const_iterator(this->chain.ends.next); }
    const_iterator end() const { return const_iterator(&this->chain.ends); }
    size_t size() const { return this->chain.length; }
    void swap(__keyed &other) { this->chain.swap(other.chain), this->swap_index(other); }
    iterator find(const Key &key) { return iterator(this->locate(key)); }
    const_iterator find(const Key &key) const { return const_iterator(this->locate(key)); }
    bool contains(const Key &key) const { return find(key) != end(); }

    pair<iterator, iterator> equal_range(const Key &key) const {
        iterator first(this->locate(key)), last = first;
        while (last != end() && this->same_key(key, std::__key_of<Key>(*last))) ++last;
        return pair<iterator, iterator>(first, last);
    }

    size_t count(const Key &key) const {
        pair<iterator, iterator> range = equal_range(key);
        return std::distance(range.first, range.second);
    }

    template <class... Args> auto emplace(Args &&...args) {
        Node *node = new Node(in_place, std::forward<Args>(args)...);
        if constexpr (Unique) {
            iterator found = find(std::__key_of<Key>(node->value));
            if (found == end()) return pair<iterator, bool>(iterator(this->attach(node)), true);
            delete node;
            return pair<iterator, bool>(found, false);
        } else {
            return iterator(this->attach(node));
        }
    }

    template <class... Args> iterator emplace_hint(const_iterator, Args &&...args) {
        if constexpr (Unique) return emplace(std::forward<Args>(args)...).first;
        else return emplace(std::forward<Args>(args)...);
    }

    auto insert(const Value &value) { return emplace(value); }
    auto insert(Value &&value) { return emplace(std::move(value)); }
    iterator insert(const_iterator hint, const Value &value) { return emplace_hint(hint, value); }
    void insert(initializer_list<Value> values) { insert(values.begin(), values.end()); }

    template <class It, class = __if_iterator<It>> void insert(It first, It last) {
        for (; first != last; ++first) emplace(*first);
    }

    iterator erase(const_iterator place) {
        iterator following(place.at->next);
        this->detach(static_cast<Node *>(place.at));
        delete static_cast<Node *>(this->chain.unlink(place.at));
        return following;
    }

    iterator erase(const_iterator first, const_iterator last) {
        while (first != last) first = erase(first);
        return iterator(last.at);
    }

    size_t erase(const Key &key) {
        size_t before = size();
        pair<iterator, iterator> range = equal_range(key);
        erase(range.first, range.second);
        return before - size();
    }

    void clear() {
        while (size()) delete static_cast<Node *>(this->chain.unlink(this->chain.ends.next));
        this->reset();
    }

    friend bool operator==(const __keyed &a, const __keyed &b) {
        if (a.size() != b.size()) return false;
        if constexpr (!Index::inserts_in_front) return std::equal(a.begin(), a.end(), b.begin());
        for (const Value &value : a) {
            pair<iterator, iterator> range = b.equal_range(std::__key_of<Key>(value));
            while (range.first != range.second && !(*range.first == value)) ++range.first;
            if (range.first == range.second) return false;
        }
        return true;
    }

    friend bool operator<(const __keyed &a, const __keyed &b) {
        return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end());
    }
    __SL_DERIVED_COMPARISONS(__keyed)
    __SL_CONTAINER(Value)
};

template <class Index, class Mapped> class __mapped : public __keyed<Index, true> {
    using Key = typename Index::key_type;
    using Inserted = pair<typename Index::iterator, bool>;

public:
    using mapped_type = Mapped;
    using __keyed<Index, true>::__keyed;

    Mapped &operator[](const Key &key) { return try_emplace(key).first->second; }
    const Mapped &at(const Key &key) const { return const_cast<__mapped *>(this)->at(key); }

    Mapped &at(const Key &key) {
        auto found = this->find(key);
        if (found == this->end()) throw out_of_range(Index::inserts_in_front ? "_Map_base::at" : "map::at");
        return found->second;
    }

    template <class... Args> Inserted try_emplace(const Key &key, Args &&...args) {
        auto found = this->find(key);
        if (found != this->end()) return Inserted(found, false);
        if constexpr (sizeof...(Args) == 0) return this->emplace(__key_only(), in_place, key);
        else return this->emplace(key, Mapped(std::forward<Args>(args)...));
    }

    template <class T> Inserted insert_or_assign(const Key &key, T &&value) {
        auto found = this->find(key);
        if (found == this->end()) return this->emplace(key, std::forward<T>(value));
        found->second = std::forward<T>(value);
        return Inserted(found, false);
    }
};

}
