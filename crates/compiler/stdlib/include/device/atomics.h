// These are templates so that a program's own overloads, such as atomicMax for float, are preferred.
#pragma once

#define __SL_INTEGER_ATOMICS(T)                                                                        \
    T __sl_atomic_add(T *, T), __sl_atomic_exchange(T *, T), __sl_atomic_cas(T *, T, T);               \
    T __sl_atomic_and(T *, T), __sl_atomic_or(T *, T), __sl_atomic_xor(T *, T);                        \
    T __sl_atomic_min(T *, T), __sl_atomic_max(T *, T), __sl_atomic_umin(T *, T), __sl_atomic_umax(T *, T);
__SL_INTEGER_ATOMICS(int) __SL_INTEGER_ATOMICS(long long)
int __sl_atomic_inc(int *, int), __sl_atomic_dec(int *, int);
float __sl_atomic_add(float *, float), __sl_atomic_exchange(float *, float);
double __sl_atomic_add(double *, double), __sl_atomic_exchange(double *, double);
void __sl_fence();

// `number`, `integer` and `ordered` say which operations a type has; `word` is what the executor works on.
template <class T> struct __sl_atomic {};
template <> struct __sl_atomic<int> { typedef int number, integer, ordered, word; };
template <> struct __sl_atomic<unsigned> { typedef unsigned number, integer, ordered; typedef int word; };
template <> struct __sl_atomic<long long> { typedef long long ordered, word; };
template <> struct __sl_atomic<unsigned long long> {
    typedef unsigned long long number, integer, ordered;
    typedef long long word;
};
template <> struct __sl_atomic<float> { typedef float number, word; };
template <> struct __sl_atomic<double> { typedef double number, word; };

#define __SL_ATOMIC(name, kind, result)                                                                \
    template <class T> __device__ T name(T *address, typename __sl_atomic<T>::kind value) {            \
        typedef typename __sl_atomic<T>::word Word;                                                    \
        Word *word = (Word *)address, operand = value;                                                 \
        return result;                                                                                 \
    }
__SL_ATOMIC(atomicAdd, number, __sl_atomic_add(word, operand))
__SL_ATOMIC(atomicSub, integer, __sl_atomic_add(word, -operand))
__SL_ATOMIC(atomicExch, number, __sl_atomic_exchange(word, operand))
__SL_ATOMIC(atomicAnd, ordered, __sl_atomic_and(word, operand))
__SL_ATOMIC(atomicOr, ordered, __sl_atomic_or(word, operand))
__SL_ATOMIC(atomicXor, ordered, __sl_atomic_xor(word, operand))
__SL_ATOMIC(atomicMin, ordered, (T)-1 < 0 ? __sl_atomic_min(word, operand) : __sl_atomic_umin(word, operand))
__SL_ATOMIC(atomicMax, ordered, (T)-1 < 0 ? __sl_atomic_max(word, operand) : __sl_atomic_umax(word, operand))

template <class T>
__device__ T atomicCAS(T *address, typename __sl_atomic<T>::integer expected, typename __sl_atomic<T>::integer value) {
    typedef typename __sl_atomic<T>::word Word;
    return __sl_atomic_cas((Word *)address, (Word)expected, (Word)value);
}

inline __device__ unsigned atomicInc(unsigned *address, unsigned limit) {
    return __sl_atomic_inc((int *)address, limit);
}
inline __device__ unsigned atomicDec(unsigned *address, unsigned limit) {
    return __sl_atomic_dec((int *)address, limit);
}

// Simulated memory is coherent, so every scope is the widest.
#define atomicAdd_block atomicAdd
#define atomicSub_block atomicSub
#define atomicExch_block atomicExch
#define atomicAnd_block atomicAnd
#define atomicOr_block atomicOr
#define atomicXor_block atomicXor
#define atomicMin_block atomicMin
#define atomicMax_block atomicMax
#define atomicCAS_block atomicCAS
#define atomicInc_block atomicInc
#define atomicDec_block atomicDec
#define atomicAdd_system atomicAdd
#define atomicSub_system atomicSub
#define atomicExch_system atomicExch
#define atomicAnd_system atomicAnd
#define atomicOr_system atomicOr
#define atomicXor_system atomicXor
#define atomicMin_system atomicMin
#define atomicMax_system atomicMax
#define atomicCAS_system atomicCAS
#define atomicInc_system atomicInc
#define atomicDec_system atomicDec
inline __device__ void __threadfence() { __sl_fence(); }
inline __device__ void __threadfence_block() { __sl_fence(); }
inline __device__ void __threadfence_system() { __sl_fence(); }

// The host compiler's atomics, on integers and pointers of 4 or 8 bytes.
template <int Bytes> struct __sl_word;
template <> struct __sl_word<4> { typedef int type; };
template <> struct __sl_word<8> { typedef long long type; };

#define __SL_HOST_ATOMIC(name, result)                                                                 \
    template <class T, class U> T name(volatile T *address, U value) {                                 \
        typedef typename __sl_word<sizeof(T)>::type Word;                                              \
        Word *word = (Word *)address, operand = (Word)value;                                           \
        return (T)(result);                                                                            \
    }
__SL_HOST_ATOMIC(__sync_fetch_and_add, __sl_atomic_add(word, operand))
__SL_HOST_ATOMIC(__sync_fetch_and_sub, __sl_atomic_add(word, -operand))
__SL_HOST_ATOMIC(__sync_add_and_fetch, __sl_atomic_add(word, operand) + operand)
__SL_HOST_ATOMIC(__sync_sub_and_fetch, __sl_atomic_add(word, -operand) - operand)
__SL_HOST_ATOMIC(__sync_fetch_and_and, __sl_atomic_and(word, operand))
__SL_HOST_ATOMIC(__sync_fetch_and_or, __sl_atomic_or(word, operand))
__SL_HOST_ATOMIC(__sync_fetch_and_xor, __sl_atomic_xor(word, operand))
__SL_HOST_ATOMIC(__sync_lock_test_and_set, __sl_atomic_exchange(word, operand))

template <class T, class U, class V> T __sync_val_compare_and_swap(volatile T *address, U expected, V value) {
    typedef typename __sl_word<sizeof(T)>::type Word;
    return (T)__sl_atomic_cas((Word *)address, (Word)expected, (Word)value);
}

template <class T, class U, class V> bool __sync_bool_compare_and_swap(volatile T *address, U expected, V value) {
    return __sync_val_compare_and_swap(address, expected, value) == (T)expected;
}

#define __sync_lock_release(address) ((void)__sync_lock_test_and_set(address, 0))
#define __sync_synchronize() __sl_fence()

enum { __ATOMIC_RELAXED, __ATOMIC_CONSUME, __ATOMIC_ACQUIRE, __ATOMIC_RELEASE, __ATOMIC_ACQ_REL, __ATOMIC_SEQ_CST };
template <class T> T __atomic_load_n(const volatile T *address, int) { return *address; }
template <class T, class U> void __atomic_store_n(volatile T *address, U value, int) { *address = value; }
#define __atomic_exchange_n(address, value, order) __sync_lock_test_and_set(address, value)
#define __atomic_fetch_add(address, value, order) __sync_fetch_and_add(address, value)
#define __atomic_fetch_sub(address, value, order) __sync_fetch_and_sub(address, value)
#define __atomic_add_fetch(address, value, order) __sync_add_and_fetch(address, value)
#define __atomic_sub_fetch(address, value, order) __sync_sub_and_fetch(address, value)
#define __atomic_thread_fence(order) __sl_fence()
