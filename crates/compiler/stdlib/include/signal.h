// No signal arrives from outside, so a handler runs only when the program raises one.
#pragma once
#include <stdlib.h>

#define SIGINT 2
#define SIGILL 4
#define SIGTRAP 5
#define SIGABRT 6
#define SIGFPE 8
#define SIGKILL 9
#define SIGUSR1 10
#define SIGSEGV 11
#define SIGUSR2 12
#define SIGPIPE 13
#define SIGALRM 14
#define SIGTERM 15

typedef int sig_atomic_t;
typedef void (*sighandler_t)(int);
#define SIG_DFL ((sighandler_t)0)
#define SIG_IGN ((sighandler_t)1)
#define SIG_ERR ((sighandler_t)-1)

inline sighandler_t __sl_signal_handlers[32];

inline sighandler_t signal(int number, sighandler_t handler) {
    if (number <= 0 || number >= 32) return SIG_ERR;
    sighandler_t before = __sl_signal_handlers[number];
    __sl_signal_handlers[number] = handler;
    return before;
}

inline int raise(int number) {
    if (number <= 0 || number >= 32) return -1;
    sighandler_t handler = __sl_signal_handlers[number];
    if (handler == SIG_DFL) __sl_abort("the program raised a signal that it does not handle");
    if (handler != SIG_IGN) handler(number);
    return 0;
}

namespace std {
using ::sig_atomic_t, ::signal, ::raise;
}
