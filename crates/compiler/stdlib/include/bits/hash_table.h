// The index of the unordered containers. Each bucket is a stretch of the chain, and buckets grow
// and fill as in libstdc++, so that a walk usually meets the elements in its order.
#pragma once
#include <bits/keyed.h>

namespace std {

struct __hashed : __link {
    size_t code;
};

inline size_t __prime_from(size_t n) {
    for (size_t divisor = 2; divisor * divisor <= n; divisor++)
        if (n % divisor == 0) n++, divisor = 1;
    return n;
}

inline size_t __grown_bucket_count(size_t count) {
    static const size_t usual[] = {1, 13, 29, 59, 127, 257, 541, 1109, 2357, 5087, 10273, 20753, 42043, 85229, 172933};
    for (int i = 0; i < 14; i++)
        if (usual[i] == count) return usual[i + 1];
    return __prime_from(2 * count);
}

template <class Key, class Value, class Hash, class Same> class __hash_table {
public:
    using key_type = Key;
    using hasher = Hash;
    using stored_type = Value;
    using Link = __hashed;
    using Setting = size_t;
    using iterator = __link_iterator<__hashed, conditional_t<__is_same(Key, Value), const Value, Value>>;
    using const_iterator = __link_iterator<__hashed, const Value>;
    static constexpr bool inserts_in_front = true;

    size_t bucket_count() const { return count_of_buckets; }
    float load_factor() const { return (float)chain.length / count_of_buckets; }
    void rehash(size_t count) { reserve(count); }

    void reserve(size_t count) {
        if (count > count_of_buckets) spread(__prime_from(count));
    }

protected:
    __chain chain;
    __link **buckets = nullptr;
    size_t count_of_buckets = 1;

    explicit __hash_table(size_t count = 0) { reserve(count); }
    __hash_table(const __hash_table &other) : count_of_buckets(other.count_of_buckets) {}

    static const Key &key_at(const __link *node) { return std::__key_of<Key>(*const_iterator(node)); }
    bool same_key(const Key &a, const Key &b) const { return Same()(a, b); }
    size_t bucket_of(const __link *node) const { return static_cast<const __hashed *>(node)->code % count_of_buckets; }
    bool lies_in(size_t bucket, const __link *node) const {
        return node && node != &chain.ends && bucket_of(node) == bucket;
    }
    void swap_index(__hash_table &other) {
        std::swap(buckets, other.buckets), std::swap(count_of_buckets, other.count_of_buckets);
    }
    void reset() { delete[] std::exchange(buckets, nullptr); }

    const __link *locate(const Key &key) const {
        size_t bucket = Hash()(key) % count_of_buckets;
        for (const __link *node = buckets ? buckets[bucket] : nullptr; lies_in(bucket, node); node = node->next)
            if (same_key(key, key_at(node))) return node;
        return &chain.ends;
    }

    __link *put_first(__link *node) {
        __link *&first = buckets[bucket_of(node)];
        return first = chain.link_before(first ? first : chain.ends.next, node);
    }

    void spread(size_t count) {
        reset();
        buckets = new __link *[count_of_buckets = count]();
        __chain old;
        old.swap(chain);
        while (old.length) put_first(old.unlink(old.ends.next));
    }

    __link *attach(__hashed *node) {
        if (count_of_buckets == 1 || chain.length >= count_of_buckets) spread(__grown_bucket_count(count_of_buckets));
        else if (!buckets) spread(count_of_buckets);
        node->code = Hash()(key_at(node));
        __link *twin = const_cast<__link *>(locate(key_at(node)));
        return twin == &chain.ends || twin == buckets[bucket_of(node)] ? put_first(node)
                                                                       : chain.link_before(twin, node);
    }

    void detach(__hashed *node) {
        size_t bucket = bucket_of(node);
        if (buckets[bucket] == node) buckets[bucket] = lies_in(bucket, node->next) ? node->next : nullptr;
    }
};

}
