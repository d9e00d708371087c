#pragma once
#include <time.h>

struct timezone {
    int tz_minuteswest, tz_dsttime;
};

inline int gettimeofday(timeval *now, void *zone) {
    long long nanoseconds = __sl_wall_clock();
    now->tv_sec = nanoseconds / 1000000000;
    now->tv_usec = nanoseconds / 1000 % 1000000;
    if (zone) *(struct timezone *)zone = {0, 0};
    return 0;
}

inline void __sl_combine_times(const timeval *a, int sign, const timeval *b, timeval *result) {
    long total = (a->tv_sec + sign * b->tv_sec) * 1000000 + a->tv_usec + sign * b->tv_usec;
    result->tv_usec = (total % 1000000 + 1000000) % 1000000;
    result->tv_sec = (total - result->tv_usec) / 1000000;
}

#define timeradd(a, b, result) __sl_combine_times(a, 1, b, result)
#define timersub(a, b, result) __sl_combine_times(a, -1, b, result)
#define timerclear(t) ((t)->tv_sec = (t)->tv_usec = 0)
#define timercmp(a, b, is) ((a)->tv_sec == (b)->tv_sec ? (a)->tv_usec is(b)->tv_usec : (a)->tv_sec is(b)->tv_sec)
