// Programmatic dependent launch, as kernels see it. The runtime keeps these variables for whichever kernel is running.
#pragma once

inline __device__ volatile long long __sl_primary_runs;
// How many blocks have triggered, and the latest cycle at which one did.
inline __device__ unsigned long long __sl_triggers[2];

inline __device__ void cudaGridDependencySynchronize() {
    while (__sl_primary_runs) {}
}

// The first thread stands for its block.
inline __device__ void cudaTriggerProgrammaticLaunchCompletion() {
    if (threadIdx.x | threadIdx.y | threadIdx.z) return;
    atomicMax(&__sl_triggers[1], (unsigned long long)clock64());
    atomicAdd(&__sl_triggers[0], 1ULL);
}
