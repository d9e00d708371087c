#pragma once
#include <stdio.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define alloca(bytes) __builtin_alloca(bytes)

// How many processors the simulated host claims to have.
#define __SL_HOST_CORES 8

extern "C" {
void *__sl_host_malloc(size_t bytes), __sl_host_free(void *address);
void *calloc(size_t count, size_t size), *realloc(void *address, size_t bytes);
void *aligned_alloc(size_t alignment, size_t bytes);
long strtol(const char *text, char **end, int base);
unsigned long strtoul(const char *text, char **end, int base);
double strtod(const char *text, char **end);
float strtof(const char *text, char **end);
int rand(), rand_r(unsigned *seed);
void srand(unsigned seed), srand48(long seed);
double drand48();
long lrand48();
char *getenv(const char *name);
int setenv(const char *name, const char *value, int overwrite), unsetenv(const char *name), putenv(char *setting);
void __sl_exit(int status), __sl_abort(const char *reason);
}

void *__sl_device_malloc(size_t bytes);
void __sl_device_free(void *address);
void __sl_trap();

inline void *malloc(size_t bytes) {
    if constexpr (__builtin_is_device()) return __sl_device_malloc(bytes);
    else return __sl_host_malloc(bytes);
}

inline void free(void *address) {
    if constexpr (__builtin_is_device()) __sl_device_free(address);
    else __sl_host_free(address);
}

inline void *memalign(size_t alignment, size_t bytes) { return aligned_alloc(alignment, bytes); }
inline void *valloc(size_t bytes) { return aligned_alloc(4096, bytes); }

inline int posix_memalign(void **result, size_t alignment, size_t bytes) {
    const int invalid = 22, no_memory = 12;
    if (alignment < sizeof(void *) || (alignment & (alignment - 1))) return invalid;
    return (*result = aligned_alloc(alignment, bytes)) ? 0 : no_memory;
}

struct __sl_exit_handler {
    void (*run)();
    __sl_exit_handler *next;
    // A pointer, so that a program with no handlers need not compile the loop.
    void (*run_all)(__sl_exit_handler *&);
};
inline __sl_exit_handler *__sl_exit_handlers = nullptr;

inline thread_local __sl_exit_handler *__sl_thread_exit_handlers = nullptr;

inline void __sl_run_all(__sl_exit_handler *&list) {
    while (__sl_exit_handler *handler = list) {
        list = handler->next;
        handler->run();
    }
}

inline int __sl_add_handler(__sl_exit_handler *&list, void (*run)()) {
    __sl_exit_handler *handler = (__sl_exit_handler *)malloc(sizeof(__sl_exit_handler));
    handler->run = run;
    handler->next = list;
    handler->run_all = __sl_run_all;
    list = handler;
    return 0;
}

inline void __sl_run_handlers(__sl_exit_handler *&list) {
    if (list) list->run_all(list);
}

inline int atexit(void (*run)()) { return __sl_add_handler(__sl_exit_handlers, run); }
inline int __sl_at_thread_exit(void (*run)()) { return __sl_add_handler(__sl_thread_exit_handlers, run); }

inline void exit(int status) {
    __sl_run_handlers(__sl_thread_exit_handlers);
    __sl_run_handlers(__sl_exit_handlers);
    __sl_exit(status);
}

inline void _Exit(int status) { __sl_exit(status); }
inline void quick_exit(int status) { __sl_exit(status); }

inline void abort() {
    if constexpr (__builtin_is_device()) __sl_trap();
    else __sl_abort("the program called abort()");
}

// Where an exception that nothing catches ends up.
inline void __sl_terminate(const char *type, const char *what) {
    char reason[512];
    snprintf(reason, sizeof reason, "terminate called after throwing an instance of '%s'%s%s", type,
             what ? "\n  what():  " : "", what ? what : "");
    fprintf(stderr, "%s\n", reason);
    __sl_abort(reason);
}

// There is no shell, so every command is one that was not found. Programs mostly ask for "pause".
inline int system(const char *command) {
    if (command) fprintf(stderr, "sh: %s: not found\n", command);
    return command ? 127 << 8 : 0;
}

inline long long strtoll(const char *text, char **end, int base) { return strtol(text, end, base); }
inline unsigned long long strtoull(const char *text, char **end, int base) { return strtoul(text, end, base); }
inline double strtold(const char *text, char **end) { return strtod(text, end); }
inline int atoi(const char *text) { return strtol(text, nullptr, 10); }
inline long atol(const char *text) { return strtol(text, nullptr, 10); }
inline long long atoll(const char *text) { return strtol(text, nullptr, 10); }
inline double atof(const char *text) { return strtod(text, nullptr); }
inline long random() { return rand(); }
inline void srandom(unsigned seed) { srand(seed); }

struct div_t {
    int quot, rem;
};
struct ldiv_t {
    long quot, rem;
};
inline div_t div(int a, int b) { return {a / b, a % b}; }
inline ldiv_t ldiv(long a, long b) { return {a / b, a % b}; }

typedef int (*__compar_fn_t)(const void *, const void *);

// A merge sort, as in glibc, so that equal elements end up in the same order.
inline void __sl_merge_sort(char *first, size_t count, size_t size, __compar_fn_t compare, char *scratch) {
    if (count < 2) return;
    char *middle = first + count / 2 * size, *last = first + count * size;
    __sl_merge_sort(first, count / 2, size, compare, scratch);
    __sl_merge_sort(middle, count - count / 2, size, compare, scratch);
    char *left = first, *right = middle, *out = scratch;
    for (; left < middle; out += size) {
        if (right == last || compare(left, right) <= 0) __builtin_memcpy(out, left, size), left += size;
        else __builtin_memcpy(out, right, size), right += size;
    }
    __builtin_memcpy(first, scratch, out - scratch);
}

inline void qsort(void *first, size_t count, size_t size, __compar_fn_t compare) {
    char *scratch = (char *)malloc(count * size);
    __sl_merge_sort((char *)first, count, size, compare, scratch);
    free(scratch);
}

inline void *bsearch(const void *key, const void *first, size_t count, size_t size, __compar_fn_t compare) {
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = (low + high) / 2;
        char *element = (char *)first + middle * size;
        int order = compare(key, element);
        if (order == 0) return element;
        if (order < 0) high = middle;
        else low = middle + 1;
    }
    return nullptr;
}

namespace std {
using ::malloc, ::calloc, ::realloc, ::aligned_alloc, ::free, ::strtol, ::strtoul, ::strtoll, ::strtoull;
using ::strtod, ::strtof, ::strtold, ::atoi, ::atol, ::atoll, ::atof, ::rand, ::srand, ::getenv, ::system;
using ::atexit, ::exit, ::_Exit, ::quick_exit, ::abort, ::div_t, ::ldiv_t, ::div, ::ldiv, ::qsort, ::bsearch;
}
