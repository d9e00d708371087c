#pragma once
#include <pthread.h>

struct sem_t {
    __sl_monitor monitor;
    unsigned value;
};

inline int sem_init(sem_t *semaphore, int, unsigned value) { return semaphore->value = value, 0; }
inline int sem_destroy(sem_t *) { return 0; }

inline int sem_post(sem_t *semaphore) {
    __sl_monitor::held held(semaphore->monitor);
    semaphore->value++;
    semaphore->monitor.notify();
    return 0;
}

inline int sem_wait(sem_t *semaphore) {
    __sl_monitor::held held(semaphore->monitor);
    while (semaphore->value == 0) semaphore->monitor.wait();
    semaphore->value--;
    return 0;
}

inline int sem_trywait(sem_t *semaphore) {
    __sl_monitor::held held(semaphore->monitor);
    if (semaphore->value == 0) return *__errno_location() = EAGAIN, -1;
    semaphore->value--;
    return 0;
}

inline int sem_getvalue(sem_t *semaphore, int *value) {
    __sl_monitor::held held(semaphore->monitor);
    return *value = semaphore->value, 0;
}
