// Every clock shows simulated time. The calendar is in UTC.
#pragma once
#include <sys/types.h>

#define CLOCKS_PER_SEC 1000000L
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define CLOCK_PROCESS_CPUTIME_ID 2
#define CLOCK_THREAD_CPUTIME_ID 3
#define CLOCK_MONOTONIC_RAW 4
#define TIME_UTC 1

// A run starts at the first instant of 2025.
#define __SL_START_OF_RUN 1735689600000000000LL

struct tm {
    int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
    long tm_gmtoff;
    const char *tm_zone;
};

long long __sl_clock();

// How long this thread has slept. It is a variable so that a spin on clock() makes no call, and can be skipped.
inline thread_local long long __sl_slept = 0;

extern "C" {
void __sl_host_sleep(long long nanoseconds, long long *total = &__sl_slept);
tm *gmtime_r(const time_t *seconds, tm *calendar);
time_t mktime(tm *calendar);
size_t strftime(char *text, size_t size, const char *format, const tm *calendar);
}

inline long long __sl_wall_clock() { return __SL_START_OF_RUN + __sl_clock(); }
inline long long __sl_nanoseconds(const timespec *t) { return t->tv_sec * 1000000000LL + t->tv_nsec; }

// A thread uses the processor whenever it is not asleep, even while it waits for the GPU.
inline clock_t clock() {
    if constexpr (__builtin_is_device()) return __sl_clock();
    else return (__sl_clock() - __sl_slept) / 1000;
}

inline time_t time(time_t *result) {
    time_t seconds = __sl_wall_clock() / 1000000000;
    if (result) *result = seconds;
    return seconds;
}

inline int clock_gettime(clockid_t id, timespec *now) {
    long long nanoseconds = id == CLOCK_REALTIME ? __sl_wall_clock() : __sl_clock();
    if (id == CLOCK_PROCESS_CPUTIME_ID || id == CLOCK_THREAD_CPUTIME_ID) nanoseconds -= __sl_slept;
    now->tv_sec = nanoseconds / 1000000000;
    now->tv_nsec = nanoseconds % 1000000000;
    return 0;
}

inline int clock_getres(clockid_t, timespec *step) { return step->tv_sec = 0, step->tv_nsec = 1, 0; }
inline int timespec_get(timespec *now, int base) { return clock_gettime(CLOCK_REALTIME, now), base; }
inline int nanosleep(const timespec *length, timespec *) { return __sl_host_sleep(__sl_nanoseconds(length)), 0; }
inline double difftime(time_t end, time_t start) { return end - start; }
inline tm *localtime_r(const time_t *seconds, tm *calendar) { return gmtime_r(seconds, calendar); }

inline tm *gmtime(const time_t *seconds) {
    static tm calendar;
    return gmtime_r(seconds, &calendar);
}

inline char *asctime(const tm *calendar) {
    static char text[40];
    strftime(text, sizeof text, "%c\n", calendar);
    return text;
}

inline tm *localtime(const time_t *seconds) { return gmtime(seconds); }
inline char *ctime(const time_t *seconds) { return asctime(gmtime(seconds)); }

namespace std {
using ::time_t, ::clock_t, ::tm, ::timespec, ::clock, ::time, ::difftime, ::gmtime, ::localtime, ::mktime;
using ::strftime, ::asctime, ::ctime;
}
