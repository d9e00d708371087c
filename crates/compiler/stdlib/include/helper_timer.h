// The stopwatch of NVIDIA's samples, in milliseconds of simulated time.
#pragma once
#include <sys/time.h>

#define EXIT_WAIVED 2

class StopWatchInterface {
    long long started = 0, total = 0;
    int laps = 0;
    bool running = false;

public:
    void start() { started = __sl_clock(), running = true; }
    void stop() { total += __sl_clock() - started, running = false, laps++; }
    void reset() { started = __sl_clock(), total = laps = 0; }
    float getTime() { return (total + (running ? __sl_clock() - started : 0)) * 1e-6; }
    float getAverageTime() { return laps ? total * 1e-6 / laps : 0; }
};
typedef StopWatchInterface StopWatchLinux;

inline bool sdkCreateTimer(StopWatchInterface **timer) { return *timer = new StopWatchInterface; }
inline bool sdkDeleteTimer(StopWatchInterface **timer) { return delete *timer, *timer = nullptr, true; }
inline bool sdkStartTimer(StopWatchInterface **timer) { return !*timer || ((*timer)->start(), true); }
inline bool sdkStopTimer(StopWatchInterface **timer) { return !*timer || ((*timer)->stop(), true); }
inline bool sdkResetTimer(StopWatchInterface **timer) { return !*timer || ((*timer)->reset(), true); }
inline float sdkGetTimerValue(StopWatchInterface **timer) { return *timer ? (*timer)->getTime() : 0; }
inline float sdkGetAverageTimerValue(StopWatchInterface **timer) { return *timer ? (*timer)->getAverageTime() : 0; }
