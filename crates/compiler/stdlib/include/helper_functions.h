// Timers, options and result checks with the names that NVIDIA's samples use.
#pragma once
#include <algorithm>
#include <helper_string.h>
#include <helper_timer.h>
#include <iostream>
#include <stdexcept>
#include <vector>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// Whether all values, or all but the fraction `threshold` of them, are within `epsilon`.
template <class T, class Tolerance>
bool compareData(const T *reference, const T *data, unsigned count, Tolerance epsilon, float threshold) {
    unsigned wrong = 0;
    for (unsigned i = 0; i < count; i++) wrong += !(fabsf((float)reference[i] - (float)data[i]) <= epsilon);
    return threshold == 0 ? wrong == 0 : wrong < count * threshold;
}

inline bool sdkCompareL2fe(const float *reference, const float *data, unsigned count, float epsilon) {
    float error = 0, size = 0;
    for (unsigned i = 0; i < count; i++) {
        error += (reference[i] - data[i]) * (reference[i] - data[i]);
        size += reference[i] * reference[i];
    }
    return size >= 1e-7f && sqrtf(error) / sqrtf(size) < epsilon;
}

template <class T, class Tolerance>
bool sdkWriteFile(const char *path, const T *data, unsigned count, Tolerance epsilon, bool, bool append = false) {
    std::ofstream file(path, append ? std::ios::app : std::ios::out);
    file << "# " << epsilon << '\n';
    for (unsigned i = 0; i < count; i++) file << data[i] << ' ';
    return (bool)(file << '\n');
}

__SL_UNAVAILABLE("the image helpers of NVIDIA's samples") bool sdkLoadPGM(...), sdkSavePGM(...), sdkLoadPPM4(...),
    sdkLoadPPM4ub(...), sdkSavePPM4ub(...), sdkComparePPM(...), sdkComparePGM(...);
