// Only the "C" locale exists.
#pragma once

#define LC_CTYPE 0
#define LC_NUMERIC 1
#define LC_TIME 2
#define LC_ALL 6

inline char *setlocale(int, const char *name) {
    bool known = !name || !name[0] || (name[0] == 'C' && !name[1]);
    return known ? (char *)"C" : nullptr;
}

namespace std {
using ::setlocale;
}
