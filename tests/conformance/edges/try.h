// Prints a call and the error that it gives, and whether that is also the last error.
#pragma once
#include "../probe.h"

#define TRY(...) show_call(#__VA_ARGS__, (__VA_ARGS__))

inline void show_call(const char *call, cudaError_t error) {
    bool is_last = cudaGetLastError() == error;
    printf("%s: %s%s\n", call, cudaGetErrorName(error), is_last ? "" : ", but another last error");
}
