#pragma once

inline int isdigit(int c) { return c >= '0' && c <= '9' ? 2048 : 0; }
inline int isupper(int c) { return c >= 'A' && c <= 'Z' ? 256 : 0; }
inline int islower(int c) { return c >= 'a' && c <= 'z' ? 512 : 0; }
inline int isalpha(int c) { return isupper(c) || islower(c) ? 1024 : 0; }
inline int isalnum(int c) { return isalpha(c) || isdigit(c) ? 8 : 0; }
inline int isxdigit(int c) { return isdigit(c) || ((c | 32) >= 'a' && (c | 32) <= 'f') ? 4096 : 0; }
inline int isblank(int c) { return c == ' ' || c == '\t'; }
inline int isspace(int c) { return c == ' ' || (c >= '\t' && c <= '\r') ? 8192 : 0; }
inline int isprint(int c) { return c >= ' ' && c <= '~' ? 16384 : 0; }
inline int isgraph(int c) { return c > ' ' && c <= '~' ? 32768 : 0; }
inline int ispunct(int c) { return isgraph(c) && !isalnum(c) ? 4 : 0; }
inline int iscntrl(int c) { return (c >= 0 && c < ' ') || c == 127 ? 2 : 0; }
inline int isascii(int c) { return c >= 0 && c < 128; }
inline int toupper(int c) { return islower(c) ? c - 32 : c; }
inline int tolower(int c) { return isupper(c) ? c + 32 : c; }

namespace std {
using ::isdigit, ::isupper, ::islower, ::isalpha, ::isalnum, ::isxdigit, ::isblank, ::isspace, ::isprint;
using ::isgraph, ::ispunct, ::iscntrl, ::toupper, ::tolower;
}
