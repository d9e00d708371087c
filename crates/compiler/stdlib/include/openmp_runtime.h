// What the front end turns `#pragma omp` into.
#pragma once
#include <pthread.h>
#include <stdlib.h>

struct __sl_omp_team {
    int size, singles_taken;
    pthread_barrier_t barrier;
    void (*run)(void *body);
    void *body;
    void **broadcast;
};

struct __sl_omp_member {
    __sl_omp_team *team;
    int number, singles_seen;
    pthread_t thread;
};

inline thread_local __sl_omp_member *__sl_omp_self = nullptr;
inline int __sl_omp_requested = 0;
// It serves every critical section, and those may nest.
inline pthread_mutex_t __sl_omp_mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

inline int omp_get_thread_num() { return __sl_omp_self ? __sl_omp_self->number : 0; }
inline int omp_get_num_threads() { return __sl_omp_self ? __sl_omp_self->team->size : 1; }

inline int omp_get_max_threads() {
    if (__sl_omp_requested > 0) return __sl_omp_requested;
    const char *setting = getenv("OMP_NUM_THREADS");
    return setting && atoi(setting) > 0 ? atoi(setting) : __SL_HOST_CORES;
}

inline void __sl_omp_lock() { pthread_mutex_lock(&__sl_omp_mutex); }
inline void __sl_omp_unlock() { pthread_mutex_unlock(&__sl_omp_mutex); }

inline void __sl_omp_barrier() {
    if (__sl_omp_self) pthread_barrier_wait(&__sl_omp_self->team->barrier);
}

// True for the first thread of the team to reach each `single`.
inline bool __sl_omp_single() {
    __sl_omp_member *self = __sl_omp_self;
    if (!self) return true;
    int seen = self->singles_seen++;
    return __sync_bool_compare_and_swap(&self->team->singles_taken, seen, seen + 1);
}

// Gives every thread the addresses that the one which ran a `single` has brought.
inline void **__sl_omp_broadcast(bool is_source, void **addresses) {
    if (!__sl_omp_self) return addresses;
    if (is_source) __sl_omp_self->team->broadcast = addresses;
    __sl_omp_barrier();
    return __sl_omp_self->team->broadcast;
}

inline void *__sl_omp_take_part(void *member) {
    __sl_omp_member *outer = __sl_omp_self;
    __sl_omp_self = (__sl_omp_member *)member;
    __sl_omp_self->team->run(__sl_omp_self->team->body);
    __sl_omp_self = outer;
    return nullptr;
}

inline void __sl_omp_run_team(int threads, void (*run)(void *), void *body) {
    int size = omp_get_num_threads() > 1 ? 1 : threads > 0 ? threads : omp_get_max_threads();
    __sl_omp_team team = {size, 0, {}, run, body};
    pthread_barrier_init(&team.barrier, nullptr, size);
    __sl_omp_member *members = (__sl_omp_member *)calloc(size, sizeof(__sl_omp_member));
    for (int i = 0; i < size; i++) {
        members[i].team = &team;
        members[i].number = i;
        if (i > 0 && pthread_create(&members[i].thread, nullptr, __sl_omp_take_part, &members[i]))
            __sl_abort("OpenMP could not start as many threads as were asked for");
    }
    __sl_omp_take_part(&members[0]);
    for (int i = 1; i < size; i++) pthread_join(members[i].thread, nullptr);
    free(members);
}

// Each thread has its own copy of whatever the body holds by value.
template <class Body> void __sl_omp_call(void *body) {
    Body own = *(Body *)body;
    own();
}
template <class Body> void __sl_omp_parallel(int threads, Body body) {
    __sl_omp_run_team(threads, __sl_omp_call<Body>, &body);
}
