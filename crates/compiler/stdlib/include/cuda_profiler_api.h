// Every run is recorded from start to end, so there is no profiler to switch.
#pragma once

inline cudaError_t cudaProfilerStart() { return cudaSuccess; }
inline cudaError_t cudaProfilerStop() { return cudaSuccess; }
