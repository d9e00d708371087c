#pragma once
#include <stdio.h>
#include <stdlib.h>

void __sl_assert_failed(const char *expression, const char *file, int line, const char *function);

inline void __assert_fail(const char *expression, const char *file, int line, const char *function) {
    if constexpr (__builtin_is_device()) {
        __sl_assert_failed(expression, file, line, function);
    } else {
        char reason[512];
        snprintf(reason, sizeof reason, "%s:%d: %s: Assertion `%s' failed.", file, line, function, expression);
        fprintf(stderr, "%s\n", reason);
        __sl_abort(reason);
    }
}
