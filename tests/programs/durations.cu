// Arithmetic on durations, and clocks that agree with a sleep.
#include <chrono>
#include <iostream>
#include <sys/time.h>
#include <thread>
#include <unistd.h>

using Clock = std::chrono::high_resolution_clock;
using namespace std::chrono_literals;

class ScopedTimer {
    std::chrono::time_point<std::chrono::steady_clock> start = std::chrono::steady_clock::now();
    double &seconds;

public:
    explicit ScopedTimer(double &seconds) : seconds(seconds) {}
    ~ScopedTimer() { seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(); }
};

int main() {
    using namespace std::chrono;
    constexpr auto frame = 16ms + 667us;
    duration<float, std::milli> as_float = frame;
    std::cout << frame.count() << ' ' << as_float.count() << ' ' << duration_cast<milliseconds>(frame * 3).count() << ' '
              << round<milliseconds>(frame).count() << ' ' << 1s / frame << ' ' << (1.5s).count() << ' ' << (90min % 1h).count() << ' '
              << (frame < 1s) << (1000ms == 1s) << ' ' << duration_cast<duration<double, std::ratio<1, 30>>>(2s).count() << '\n';

    Clock::time_point before = Clock::now();
    struct timeval from, to, gap;
    struct timespec stamp;
    double inner;
    gettimeofday(&from, NULL);
    {
        ScopedTimer timer(inner);
        std::this_thread::sleep_for(20ms);
        usleep(10000);
    }
    gettimeofday(&to, NULL);
    timersub(&to, &from, &gap);
    clock_gettime(CLOCK_REALTIME, &stamp);
    nanoseconds total(0);
    total += Clock::now() - before;
    std::cout << (inner >= 0.03) << (total >= 30ms) << (gap.tv_sec * 1000000 + gap.tv_usec >= 30000) << (stamp.tv_sec >= to.tv_sec)
              << (system_clock::to_time_t(system_clock::now()) >= from.tv_sec) << '\n';
}
