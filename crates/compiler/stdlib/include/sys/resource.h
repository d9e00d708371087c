// All simulated time counts as user time, as it does for a host that spins while it waits.
#pragma once
#include <sys/time.h>

#define RUSAGE_SELF 0

struct rusage {
    timeval ru_utime, ru_stime;
};

inline int getrusage(int, rusage *usage) {
    long microseconds = clock();
    *usage = {{microseconds / 1000000, microseconds % 1000000}, {0, 0}};
    return 0;
}
