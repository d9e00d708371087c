#pragma once
#include <stddef.h>

extern "C" {
size_t strlen(const char *text), strnlen(const char *text, size_t most);
size_t strspn(const char *text, const char *accepted), strcspn(const char *text, const char *rejected);
int strcmp(const char *a, const char *b), strncmp(const char *a, const char *b, size_t most);
int strcasecmp(const char *a, const char *b), strncasecmp(const char *a, const char *b, size_t most);
int memcmp(const void *a, const void *b, size_t bytes);
char *strcpy(char *to, const char *from), *strncpy(char *to, const char *from, size_t size);
char *strcat(char *to, const char *from), *strncat(char *to, const char *from, size_t most);
char *strchr(const char *text, int c), *strrchr(const char *text, int c);
char *strstr(const char *text, const char *part), *strndup(const char *text, size_t most), *strerror(int number);
void *memchr(const void *from, int c, size_t bytes);
}

inline void *memcpy(void *to, const void *from, size_t bytes) { return __builtin_memcpy(to, from, bytes), to; }
inline void *memmove(void *to, const void *from, size_t bytes) { return __builtin_memmove(to, from, bytes), to; }
inline void *memset(void *to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes), to; }
inline void bzero(void *to, size_t bytes) { __builtin_memset(to, 0, bytes); }
inline char *strdup(const char *text) { return strndup(text, -1); }
inline int strcoll(const char *a, const char *b) { return strcmp(a, b); }

inline char *strpbrk(const char *text, const char *wanted) {
    text += strcspn(text, wanted);
    return *text ? (char *)text : nullptr;
}

inline char *strsep(char **rest, const char *separators) {
    char *token = *rest;
    if (token && (*rest = strpbrk(token, separators))) *(*rest)++ = 0;
    return token;
}

inline char *strtok_r(char *text, const char *separators, char **rest) {
    if (text) *rest = text;
    if (*rest) *rest += strspn(*rest, separators);
    return *rest && **rest ? strsep(rest, separators) : nullptr;
}

inline char *strtok(char *text, const char *separators) {
    static char *rest;
    return strtok_r(text, separators, &rest);
}

namespace std {
using ::strlen, ::strspn, ::strcspn, ::strcmp, ::strncmp, ::strcoll, ::strcpy, ::strncpy, ::strcat, ::strncat;
using ::strchr, ::strrchr, ::strstr, ::strpbrk, ::strtok, ::strerror;
using ::memcmp, ::memchr, ::memcpy, ::memmove, ::memset;
}
