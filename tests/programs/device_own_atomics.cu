// Atomics that a program builds itself, a lock, and the last block finishing a sum.
#include <cfloat>
#include <iostream>

__device__ float atomicMax(float *address, float value)
{
    int old = __float_as_int(*address);
    while (__int_as_float(old) < value) {
        int seen = atomicCAS(reinterpret_cast<int *>(address), old, __float_as_int(value));
        if (seen == old) break;
        old = seen;
    }
    return __int_as_float(old);
}

struct Totals {
    float largest = -FLT_MAX;
    double sum = 0;
    long long lowest = 0;
    unsigned countdown = 3, bits = ~0u, tickets = 0, highest = 0;
    int lock = 0, guarded = 0, partial[8] = {}, finished = 0;
};

__managed__ Totals totals;

__global__ void __launch_bounds__(64) gather()
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicMax(&totals.largest, i % 77 * 0.5f);
    atomicAdd(&totals.sum, i * 0.25);
    atomicMin(&totals.lowest, -3000000000LL * (i % 9));
    atomicDec(&totals.countdown, 10);
    atomicAnd_system(&totals.bits, ~(1u << i % 20));
    atomicMax(&totals.highest, 0x7fffff00u + i);
    if (threadIdx.x != 0) return;

    while (atomicCAS(&totals.lock, 0, 1) != 0) {}
    __threadfence();
    *(volatile int *)&totals.guarded += blockIdx.x;
    __threadfence();
    atomicExch(&totals.lock, 0);

    volatile int *partial = totals.partial;
    partial[blockIdx.x] = i;
    __threadfence();
    if (atomicInc(&totals.tickets, gridDim.x) == gridDim.x - 1)
        for (unsigned b = 0; b < gridDim.x; b++) totals.finished += partial[b];
}

int main()
{
    gather<<<8, 64>>>();
    cudaDeviceSynchronize();
    std::cout << totals.largest << ' ' << totals.sum << ' ' << totals.lowest << ' ' << totals.countdown << ' ' << totals.guarded << ' '
              << totals.finished << std::hex << ' ' << totals.bits << ' ' << totals.highest << std::endl;
}
