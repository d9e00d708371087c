#pragma once
#include <sys/stat.h>

#define O_RDONLY 0
#define O_WRONLY 1
#define O_RDWR 2
#define O_CREAT 0100
#define O_TRUNC 01000
#define O_APPEND 02000

inline int open(const char *path, int flags, mode_t = 0) {
    const char *mode = flags & O_TRUNC ? "w+" : flags & O_APPEND ? "a+" : flags & 3 ? "r+" : "r";
    FILE *file = fopen(path, mode);
    if (!file && (flags & O_CREAT)) file = fopen(path, "w+");
    return file ? fileno(file) : -1;
}
