// What the compiler's own code calls. It follows the prelude in every unit.
#pragma once

// What typeid gives the address of. `accepted` lists the types that can catch or be cast from it.
struct __sl_type {
    const char *mangled_name;
    const char *name;
    long count;
    struct Accepted {
        const __sl_type *type;
        long offset;
    } accepted[1];
};

inline void *__sl_find_base(void *object, const void *actual, const void *wanted) {
    const __sl_type *type = (const __sl_type *)actual;
    for (long i = 0; i < type->count; i++) {
        if (type->accepted[i].type == wanted) return (char *)object + type->accepted[i].offset;
    }
    return nullptr;
}

// A virtual table is preceded by the offset of its subobject and the type of the whole object.
inline void *__sl_whole_object(const void *object) { return (char *)object - (*(long **)object)[-2]; }
inline const void *__sl_dynamic_type(const void *object) { return (*(const void ***)object)[-1]; }
inline void *__sl_dynamic_cast(const void *object, const void *wanted) {
    if (!object) return nullptr;
    void *whole = __sl_whole_object(object);
    return wanted ? __sl_find_base(whole, __sl_dynamic_type(object), wanted) : whole;
}

// Comes just before a thrown object.
struct alignas(16) __sl_exception {
    const __sl_type *type;
    void (*destroy)(void *);
    const char *(*what)(void *);
    long holders;
};

struct __sl_exception_link {
    __sl_exception *exception;
    __sl_exception_link *next;
};

// Generated code tests this after each call that may throw, in programs that have a try.
inline thread_local int __sl_unwinding;
inline thread_local int __sl_open_tries;
inline thread_local __sl_exception_link *__sl_in_flight, *__sl_caught;

inline __host__ void __sl_raise() {
    __sl_exception *exception = __sl_in_flight->exception;
    if (__sl_open_tries == 0) __sl_terminate(exception->type->name, exception->what(exception + 1));
    __sl_unwinding = 1;
}

inline __host__ void __sl_rethrow(void *held) {
    if (!held) __sl_terminate("no active exception", nullptr);
    __sl_exception_link *link = (__sl_exception_link *)malloc(sizeof *link);
    *link = {(__sl_exception *)held, __sl_in_flight};
    link->exception->holders++;
    __sl_in_flight = link;
    __sl_raise();
}

inline __host__ void __sl_throw_again() { __sl_rethrow(__sl_caught ? __sl_caught->exception : nullptr); }

template <class T> auto __sl_what(T *object, int) -> decltype(static_cast<const char *>(object->what())) {
    return object->what();
}
template <class T> const char *__sl_what(T *, long) { return nullptr; }

inline __host__ void *__sl_allocate_exception(unsigned long bytes) {
    return (__sl_exception *)malloc(sizeof(__sl_exception) + bytes) + 1;
}

template <class T> __host__ void __sl_throw(T *object, const void *type) {
    __sl_exception *exception = (__sl_exception *)object - 1;
    exception->type = (const __sl_type *)type;
    exception->destroy = [](void *thrown) { ((T *)thrown)->~T(); };
    exception->what = [](void *thrown) { return __sl_what((T *)thrown, 0); };
    exception->holders = 0;
    __sl_rethrow(exception);
}

inline __host__ void __sl_enter_try() { __sl_open_tries++; }
inline __host__ void __sl_leave_try() { __sl_open_tries--; }

// Gives the object in flight if it is a `wanted`, or anything when that is null.
inline __host__ void *__sl_catch(const void *wanted) {
    __sl_exception_link *link = __sl_in_flight;
    void *object = link->exception + 1;
    if (wanted) object = __sl_find_base(object, link->exception->type, wanted);
    if (object) {
        __sl_in_flight = link->next;
        link->next = __sl_caught;
        __sl_caught = link;
    }
    return object;
}

inline __host__ void __sl_end_catch() {
    __sl_exception_link *link = __sl_caught;
    __sl_caught = link->next;
    if (--link->exception->holders == 0) {
        link->exception->destroy(link->exception + 1);
        free(link->exception);
    }
    free(link);
}

// The exception stays alive for good, since an exception_ptr does not count its copies.
inline __host__ void *__sl_current_exception() {
    if (!__sl_caught) return nullptr;
    __sl_caught->exception->holders++;
    return __sl_caught->exception;
}

inline __host__ int __sl_uncaught_exceptions() {
    int count = 0;
    for (__sl_exception_link *link = __sl_in_flight; link; link = link->next) count++;
    return count;
}
