#pragma once

typedef unsigned long size_t;
typedef long ptrdiff_t;
typedef decltype(nullptr) nullptr_t;
struct alignas(16) max_align_t {
    char bytes[32];
};

#define NULL 0L
#define offsetof(type, member) __builtin_offsetof(type, member)
#define _Bool bool

namespace std {
using ::size_t, ::ptrdiff_t, ::nullptr_t, ::max_align_t;
}
