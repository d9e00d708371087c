// Atomic changes to values of any type of up to 8 bytes, for which the executor has no operation.
#pragma once
#include <type_traits>

// Replaces the value by `change(old)`, and gives the old one. A narrow value is changed within its word.
template <class T, class Change> T __sl_atomic_update(T *address, Change change) {
    using Word = std::conditional_t<sizeof(T) <= 4, int, long long>;
    size_t place = sizeof(T) < 4 ? (size_t)address & 3 : 0;
    Word *word = (Word *)((char *)address - place), seen = *(volatile Word *)word;
    while (true) {
        Word wanted = seen;
        T *part = (T *)((char *)&wanted + place), old = *part;
        *part = change(old);
        Word found = __sl_atomic_cas(word, seen, wanted);
        if (found == seen) return old;
        seen = found;
    }
}
