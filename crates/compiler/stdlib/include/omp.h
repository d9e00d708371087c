#pragma once
#include <openmp_runtime.h>

inline void omp_set_num_threads(int count) { __sl_omp_requested = count; }
inline int omp_get_num_procs() { return __SL_HOST_CORES; }
inline int omp_in_parallel() { return omp_get_num_threads() > 1; }
inline double omp_get_wtime() { return __sl_clock() * 1e-9; }
inline double omp_get_wtick() { return 1e-9; }

// Teams always have the size asked for, and a region inside another runs on one thread.
inline void omp_set_dynamic(int) {}
inline int omp_get_dynamic() { return 0; }
inline int omp_get_nested() { return 0; }
inline void omp_set_nested(int) {}

typedef pthread_mutex_t omp_lock_t;
inline void omp_init_lock(omp_lock_t *lock) { pthread_mutex_init(lock, nullptr); }
inline void omp_destroy_lock(omp_lock_t *) {}
inline void omp_set_lock(omp_lock_t *lock) { pthread_mutex_lock(lock); }
inline void omp_unset_lock(omp_lock_t *lock) { pthread_mutex_unlock(lock); }
inline int omp_test_lock(omp_lock_t *lock) { return pthread_mutex_trylock(lock) == 0; }
