// Files live in memory under their whole path, so a folder needs no making.
#pragma once
#include <stdio.h>

#define S_IFREG 0100000
#define S_ISREG(mode) (((mode) & 0170000) == S_IFREG)
#define S_ISDIR(mode) (((mode) & 0170000) == 0040000)
#define S_IRUSR 0400
#define S_IWUSR 0200
#define S_IRWXU 0700
#define S_IRGRP 040
#define S_IRWXG 070
#define S_IROTH 04
#define S_IXOTH 01
#define S_IRWXO 07

struct stat {
    mode_t st_mode;
    off_t st_size;
};

inline int stat(const char *path, struct stat *status) {
    FILE *file = fopen(path, "r");
    if (!file) return -1;
    fseek(file, 0, SEEK_END);
    *status = {S_IFREG | 0644, ftell(file)};
    return fclose(file);
}

inline int mkdir(const char *, mode_t) { return 0; }
