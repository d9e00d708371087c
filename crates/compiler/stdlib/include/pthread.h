// The runtime supplies threads, mutexes and condition variables; the rest is made of those.
#pragma once
#include <errno.h>
#include <stdlib.h>
#include <time.h>

typedef unsigned long pthread_t;
struct pthread_attr_t { int detach_state; };
struct pthread_mutex_t { long type, unused[4]; };
struct pthread_cond_t { long unused[6]; };
struct pthread_mutexattr_t { int type; };
struct pthread_condattr_t { int unused; };
struct pthread_barrierattr_t { int unused; };
struct pthread_rwlockattr_t { int unused; };

#define PTHREAD_MUTEX_INITIALIZER {}
#define PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP {PTHREAD_MUTEX_RECURSIVE}
#define PTHREAD_COND_INITIALIZER {{0}}
#define PTHREAD_RWLOCK_INITIALIZER {}
#define PTHREAD_ONCE_INIT {}
#define PTHREAD_CREATE_JOINABLE 0
#define PTHREAD_CREATE_DETACHED 1
#define PTHREAD_MUTEX_NORMAL 0
#define PTHREAD_MUTEX_RECURSIVE 1
#define PTHREAD_MUTEX_ERRORCHECK 2
#define PTHREAD_PROCESS_PRIVATE 0
#define PTHREAD_BARRIER_SERIAL_THREAD (-1)

extern "C" {
int __sl_pthread_create(pthread_t *, const pthread_attr_t *, void *start, void *(*run)(void *), void *argument);
int pthread_join(pthread_t thread, void **result), pthread_detach(pthread_t thread), sched_yield();
int pthread_cancel(pthread_t thread);
pthread_t pthread_self();
void __sl_pthread_exit(void *result);
int pthread_mutex_lock(pthread_mutex_t *mutex), pthread_mutex_trylock(pthread_mutex_t *mutex);
int pthread_mutex_unlock(pthread_mutex_t *mutex);
int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex);
int pthread_cond_signal(pthread_cond_t *condition), pthread_cond_broadcast(pthread_cond_t *condition);
// The deadline is a reading of __sl_clock(). Gives 0 or ETIMEDOUT.
int __sl_cond_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, long long deadline);
}

inline void pthread_exit(void *result) {
    __sl_run_handlers(__sl_thread_exit_handlers);
    __sl_pthread_exit(result);
}

// Destroys the thread's thread_local objects once its function has returned.
inline void *__sl_run_thread(void *(*run)(void *), void *argument) {
    void *result = run(argument);
    __sl_run_handlers(__sl_thread_exit_handlers);
    return result;
}

inline int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
    return __sl_pthread_create(thread, attributes, (void *)__sl_run_thread, run, argument);
}

inline int pthread_equal(pthread_t a, pthread_t b) { return a == b; }
inline int pthread_yield() { return sched_yield(); }

inline int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const timespec *deadline) {
    return __sl_cond_wait_until(condition, mutex, __sl_nanoseconds(deadline) - __SL_START_OF_RUN);
}

// The runtime knows mutexes and conditions by their address, and reads only a mutex's type.
inline int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) {
    return mutex->type = attributes ? attributes->type : PTHREAD_MUTEX_NORMAL, 0;
}
inline int pthread_mutex_destroy(pthread_mutex_t *) { return 0; }
inline int pthread_cond_init(pthread_cond_t *, const pthread_condattr_t *) { return 0; }
inline int pthread_cond_destroy(pthread_cond_t *) { return 0; }
inline int pthread_mutexattr_init(pthread_mutexattr_t *attributes) { return attributes->type = 0; }
inline int pthread_mutexattr_settype(pthread_mutexattr_t *attributes, int type) { return attributes->type = type, 0; }
inline int pthread_mutexattr_destroy(pthread_mutexattr_t *) { return 0; }
inline int pthread_attr_init(pthread_attr_t *attributes) { return attributes->detach_state = 0; }
inline int pthread_attr_setdetachstate(pthread_attr_t *attributes, int state) {
    return attributes->detach_state = state, 0;
}
inline int pthread_attr_setstacksize(pthread_attr_t *, size_t) { return 0; }
inline int pthread_attr_destroy(pthread_attr_t *) { return 0; }

// A mutex and a condition, held for the life of a `held`.
struct __sl_monitor {
    pthread_mutex_t mutex;
    pthread_cond_t changed;

    void wait() { pthread_cond_wait(&changed, &mutex); }
    bool wait_until(long long deadline) { return __sl_cond_wait_until(&changed, &mutex, deadline) == 0; }
    void notify() { pthread_cond_broadcast(&changed); }

    struct held {
        pthread_mutex_t *mutex;
        held(__sl_monitor &monitor) : mutex(&monitor.mutex) { pthread_mutex_lock(mutex); }
        ~held() { pthread_mutex_unlock(mutex); }
    };
};

struct pthread_barrier_t {
    __sl_monitor monitor;
    unsigned count, arrived, round;
};

inline int pthread_barrier_init(pthread_barrier_t *barrier, const pthread_barrierattr_t *, unsigned count) {
    barrier->count = count;
    barrier->arrived = barrier->round = 0;
    return count ? 0 : EINVAL;
}

inline int pthread_barrier_wait(pthread_barrier_t *barrier) {
    __sl_monitor::held held(barrier->monitor);
    if (++barrier->arrived < barrier->count) {
        for (unsigned round = barrier->round; round == barrier->round;) barrier->monitor.wait();
        return 0;
    }
    barrier->arrived = 0;
    barrier->round++;
    barrier->monitor.notify();
    return PTHREAD_BARRIER_SERIAL_THREAD;
}

inline int pthread_barrier_destroy(pthread_barrier_t *) { return 0; }

struct pthread_once_t {
    __sl_monitor monitor;
    bool done;
};

inline int pthread_once(pthread_once_t *once, void (*run)()) {
    __sl_monitor::held held(once->monitor);
    if (!once->done) run();
    once->done = true;
    return 0;
}

struct pthread_rwlock_t {
    __sl_monitor monitor;
    int holders;  // -1 for a writer
};

inline int pthread_rwlock_init(pthread_rwlock_t *lock, const pthread_rwlockattr_t *) { return lock->holders = 0; }
inline int pthread_rwlock_destroy(pthread_rwlock_t *) { return 0; }

inline int pthread_rwlock_rdlock(pthread_rwlock_t *lock) {
    __sl_monitor::held held(lock->monitor);
    while (lock->holders < 0) lock->monitor.wait();
    lock->holders++;
    return 0;
}

inline int pthread_rwlock_wrlock(pthread_rwlock_t *lock) {
    __sl_monitor::held held(lock->monitor);
    while (lock->holders != 0) lock->monitor.wait();
    lock->holders = -1;
    return 0;
}

inline int pthread_rwlock_unlock(pthread_rwlock_t *lock) {
    __sl_monitor::held held(lock->monitor);
    lock->holders = lock->holders < 0 ? 0 : lock->holders - 1;
    lock->monitor.notify();
    return 0;
}
