// The index of map and set: a treap, whose priorities come from a fixed sequence.
#pragma once
#include <bits/keyed.h>

namespace std {

struct __branch : __link {
    __branch *parent = nullptr, *child[2] = {nullptr, nullptr};
    unsigned long priority = 0;
};

struct __treap {
    __branch *root = nullptr;
    unsigned long last_priority = 0;

    __branch *&pointer_to(__branch *node) {
        return node->parent ? node->parent->child[node->parent->child[1] == node] : root;
    }

    void rotate_up(__branch *node) {
        __branch *parent = node->parent;
        bool side = parent->child[1] == node;
        pointer_to(parent) = node;
        node->parent = parent->parent;
        if ((parent->child[side] = node->child[!side])) parent->child[side]->parent = parent;
        node->child[!side] = parent;
        parent->parent = node;
    }

    void add_leaf(__branch *parent, bool side, __branch *node) {
        node->parent = parent;
        node->priority = last_priority = last_priority * 6364136223846793005 + 1442695040888963407;
        (parent ? parent->child[side] : root) = node;
        while (node->parent && node->parent->priority < node->priority) rotate_up(node);
    }

    void remove(__branch *node) {
        while (node->child[0] && node->child[1])
            rotate_up(node->child[node->child[0]->priority < node->child[1]->priority]);
        __branch *only = node->child[!node->child[0]];
        pointer_to(node) = only;
        if (only) only->parent = node->parent;
    }
};

template <class Key, class Value, class Less> class __tree {
public:
    using key_type = Key;
    using key_compare = Less;
    using stored_type = Value;
    using Link = __branch;
    using Setting = Less;
    using iterator = __link_iterator<__branch, conditional_t<__is_same(Key, Value), const Value, Value>>;
    using const_iterator = __link_iterator<__branch, const Value>;
    static constexpr bool inserts_in_front = false;

    iterator lower_bound(const Key &key) const { return iterator(first_after(key, false)); }
    iterator upper_bound(const Key &key) const { return iterator(first_after(key, true)); }
    Less key_comp() const { return before; }

protected:
    __chain chain;
    __treap treap;
    mutable Less before;

    explicit __tree(const Less &before = Less()) : before(before) {}
    __tree(const __tree &other) : before(other.before) {}

    static const Key &key_at(const __link *node) { return std::__key_of<Key>(*const_iterator(node)); }
    bool same_key(const Key &key, const Key &not_smaller) const { return !before(key, not_smaller); }
    void detach(__branch *node) { treap.remove(node); }
    void reset() { treap.root = nullptr; }

    void swap_index(__tree &other) {
        std::swap(treap, other.treap);
        if constexpr (__is_assignable(Less &, Less &&)) std::swap(before, other.before);
    }

    const __link *first_after(const Key &key, bool strictly) const {
        const __link *best = &chain.ends;
        for (__branch *node = treap.root; node;) {
            bool after = strictly ? before(key, key_at(node)) : !before(key_at(node), key);
            if (after) best = node;
            node = node->child[!after];
        }
        return best;
    }

    const __link *locate(const Key &key) const {
        const __link *found = first_after(key, false);
        return found != &chain.ends && same_key(key, key_at(found)) ? found : &chain.ends;
    }

    __link *attach(__branch *node) {
        __branch *parent = nullptr;
        bool side = false;
        for (__branch *next = treap.root; next; next = parent->child[side]) {
            parent = next;
            side = !before(key_at(node), key_at(parent));
        }
        treap.add_leaf(parent, side, node);
        return chain.link_before(!parent ? &chain.ends : side ? parent->next : parent, node);
    }
};

}
