// Files live in memory.
#pragma once
#include <stdarg.h>
#include <sys/types.h>

// A FILE pointer is a handle: its descriptor plus one.
typedef struct _IO_FILE FILE;
#define stdin ((FILE *)1)
#define stdout ((FILE *)2)
#define stderr ((FILE *)3)

#define EOF (-1)
#define BUFSIZ 8192
#define FILENAME_MAX 4096
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2

extern "C" {
int vprintf(const char *format, va_list list), vfprintf(FILE *file, const char *format, va_list list);
int fprintf(FILE *file, const char *format, ...);
int sprintf(char *text, const char *format, ...), vsprintf(char *text, const char *format, va_list list);
int snprintf(char *text, size_t size, const char *format, ...);
int vsnprintf(char *text, size_t size, const char *format, va_list list);
int asprintf(char **text, const char *format, ...);
int scanf(const char *format, ...), fscanf(FILE *file, const char *format, ...);
int sscanf(const char *text, const char *format, ...), vsscanf(const char *text, const char *format, va_list list);
FILE *fopen(const char *path, const char *mode), *freopen(const char *path, const char *mode, FILE *file), *tmpfile();
int fclose(FILE *file), feof(FILE *file), ferror(FILE *file);
int fgetc(FILE *file), ungetc(int c, FILE *file), fputc(int c, FILE *file);
int fputs(const char *text, FILE *file), puts(const char *text);
char *fgets(char *text, int size, FILE *file);
ssize_t getline(char **text, size_t *size, FILE *file);
size_t fread(void *to, size_t size, size_t count, FILE *file);
size_t fwrite(const void *from, size_t size, size_t count, FILE *file);
int fseek(FILE *file, long offset, int origin);
long ftell(FILE *file);
void clearerr(FILE *file), perror(const char *prefix);
int __sl_fflush(FILE *file), setvbuf(FILE *file, char *buffer, int mode, size_t size);
int remove(const char *path), rename(const char *from, const char *to);
}

int __sl_printf(const char *format, va_list list);

inline int printf(const char *format, ...) {
    va_list list;
    va_start(list, format);
    if constexpr (__builtin_is_device()) return __sl_printf(format, list);
    else return vprintf(format, list);
}

inline int putc(int c, FILE *file) { return fputc(c, file); }
inline int putchar(int c) { return fputc(c, stdout); }
inline int getc(FILE *file) { return fgetc(file); }
inline int getchar() { return fgetc(stdin); }
inline void rewind(FILE *file) { fseek(file, 0, SEEK_SET), clearerr(file); }
inline int fileno(FILE *file) { return (long)file - 1; }
inline FILE *fdopen(int descriptor, const char *) { return (FILE *)(descriptor + 1L); }

// The standard streams are not buffered.
inline int fflush(FILE *file) { return file == stdout || file == stderr ? 0 : __sl_fflush(file); }
inline void setbuf(FILE *file, char *buffer) { setvbuf(file, buffer, buffer ? _IOFBF : _IONBF, BUFSIZ); }

namespace std {
using ::FILE, ::printf, ::fprintf, ::sprintf, ::snprintf, ::vprintf, ::vfprintf, ::vsprintf, ::vsnprintf;
using ::scanf, ::fscanf, ::sscanf, ::fopen, ::freopen, ::tmpfile, ::fclose, ::fflush, ::feof, ::ferror;
using ::fgetc, ::getc, ::getchar, ::ungetc, ::fgets, ::fputc, ::putc, ::putchar, ::fputs, ::puts, ::fread;
using ::fwrite, ::fseek, ::ftell, ::rewind, ::clearerr, ::perror, ::remove, ::rename, ::setvbuf, ::setbuf;
}
