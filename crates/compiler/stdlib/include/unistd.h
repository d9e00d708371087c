#pragma once
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define F_OK 0
#define W_OK 2
#define R_OK 4
#define _SC_CLK_TCK 2
#define _SC_PAGESIZE 30
#define _SC_PAGE_SIZE _SC_PAGESIZE
#define _SC_NPROCESSORS_CONF 83
#define _SC_NPROCESSORS_ONLN 84

inline int usleep(useconds_t microseconds) {
    __sl_host_sleep(microseconds * 1000LL);
    return 0;
}

inline unsigned sleep(unsigned seconds) {
    __sl_host_sleep(seconds * 1000000000LL);
    return 0;
}

inline int getpagesize() { return 4096; }
inline pid_t getpid() { return 4242; }
inline int isatty(int) { return 0; }
inline void _exit(int status) { __sl_exit(status); }

inline long sysconf(int name) {
    if (name == _SC_PAGESIZE) return getpagesize();
    if (name == _SC_NPROCESSORS_CONF || name == _SC_NPROCESSORS_ONLN) return __SL_HOST_CORES;
    return name == _SC_CLK_TCK ? 100 : -1;
}

inline int gethostname(char *name, size_t size) { return snprintf(name, size, "streamlanes") < size ? 0 : -1; }
inline char *getcwd(char *path, size_t size) { return snprintf(path, size, "/") < size ? path : nullptr; }

inline ssize_t read(int descriptor, void *to, size_t bytes) {
    return descriptor < 0 ? -1 : fread(to, 1, bytes, fdopen(descriptor, "r"));
}

inline ssize_t write(int descriptor, const void *from, size_t bytes) {
    if (descriptor < 0) return -1;
    FILE *file = fdopen(descriptor, "w");
    size_t written = fwrite(from, 1, bytes, file);
    return fflush(file), written;
}

inline off_t lseek(int descriptor, off_t offset, int origin) {
    FILE *file = fdopen(descriptor, "r");
    return descriptor < 0 || fseek(file, offset, origin) ? -1 : ftell(file);
}

inline int close(int descriptor) { return descriptor < 0 ? -1 : fclose(fdopen(descriptor, "r")); }
inline int unlink(const char *path) { return remove(path); }

inline int access(const char *path, int) {
    FILE *file = fopen(path, "r");
    return file ? fclose(file) : -1;
}

__attribute__((unavailable("running other processes"))) int fork(), execl(...), execv(...), execvp(...);
