// Kernels with and without a defect. What compute-sanitizer (racecheck and initcheck) says of each is in kernels.tsv.
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>

const int N = 128;
#define KERNEL(name) __global__ void name(const int *in, int *out, int *fresh)
#define SHARED __shared__ int s[N + 2]; int t = threadIdx.x;

KERNEL(reverse) { SHARED s[t] = in[t]; __syncthreads(); out[t] = s[N - 1 - t]; }
KERNEL(reverse_without_barrier) { SHARED s[t] = in[t]; out[t] = s[N - 1 - t]; }
KERNEL(tree_sum) {
    SHARED s[t] = in[t];
    for (int step = N / 2; step > 0; step /= 2) {
        __syncthreads();
        if (t < step) s[t] += s[t + step];
    }
    if (t == 0) *out = *s;
}
KERNEL(tree_sum_with_one_barrier) {
    SHARED s[t] = in[t];
    __syncthreads();
    for (int step = N / 2; step > 0; step /= 2)
        if (t < step) s[t] += s[t + step];
    if (t == 0) *out = *s;
}
KERNEL(warp_sum_through_volatile) {
    SHARED s[t] = in[t];
    __syncthreads();
    volatile int *v = s;
    if (t < 32) v[t] += v[t + 32], v[t] += v[t + 16], v[t] += v[t + 8];
    if (t == 0) *out = *v;
}
KERNEL(warp_sum_with_syncwarp) {
    SHARED s[t] = in[t];
    __syncthreads();
    for (int step = 32; t < 32 && step > 0; step /= 2) {
        int sum = s[t] + s[t + step];
        __syncwarp();
        s[t] = sum;
        __syncwarp();
    }
    if (t == 0) *out = *s;
}
KERNEL(volatile_across_warps) { SHARED volatile int *v = s; v[t] = in[t]; out[t] = v[(t + 64) % N]; }
KERNEL(scan_in_place) {
    SHARED s[t] = in[t];
    for (int step = 1; step < N; step *= 2) {
        __syncthreads();
        if (t >= step) s[t] += s[t - step];
    }
    out[t] = s[t];
}
KERNEL(scan_with_two_barriers) {
    SHARED s[t] = in[t];
    for (int step = 1; step < N; step *= 2) {
        __syncthreads();
        int left = t >= step ? s[t - step] : 0;
        __syncthreads();
        s[t] += left;
    }
    out[t] = s[t];
}
KERNEL(tiles) {
    SHARED int sum = 0;
    for (int tile = 0; tile < in[3]; tile++) {
        s[t] = in[t] + tile;
        __syncthreads();
        for (int k = 0; k < N; k++) sum += s[k];
        __syncthreads();
    }
    out[t] = sum;
}
KERNEL(tiles_without_second_barrier) {
    SHARED int sum = 0;
    for (int tile = 0; tile < in[3]; tile++) {
        s[t] = in[t] + tile;
        __syncthreads();
        for (int k = 0; k < N; k++) sum += s[k];
    }
    out[t] = sum;
}
KERNEL(histogram) { SHARED s[t] = 0; __syncthreads(); atomicAdd(&s[in[t] % 7], 1); __syncthreads(); out[t] = s[t]; }
KERNEL(histogram_without_atomics) { SHARED s[t] = 0; __syncthreads(); s[in[t] % 7]++; __syncthreads(); out[t] = s[t]; }
KERNEL(broadcast_without_barrier) { SHARED if (t == 0) *s = atomicAdd(out + N, 1) + 5; out[t] = *s; }
KERNEL(exchange_beside_a_ticket) { SHARED s[t] = in[t]; out[atomicAdd(out + N, 1)] = s[N - 1 - t]; }
KERNEL(tile_of_a_warp) {
    SHARED s[t] = in[t];
    cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block()).sync();
    out[t] = s[t ^ 7];
}
KERNEL(tile_that_is_too_small) {
    SHARED s[t] = in[t];
    cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block()).sync();
    out[t] = s[t ^ 33];
}
KERNEL(halo_after_the_barrier) {
    SHARED s[t + 1] = in[t];
    __syncthreads();
    if (t == 0) s[0] = s[N + 1] = 0;
    out[t] = s[t] + s[t + 2];
}
KERNEL(unzeroed_total) { atomicAdd(fresh, in[threadIdx.x]); }
KERNEL(unzeroed_accumulator) { fresh[threadIdx.x] += in[threadIdx.x]; }
KERNEL(written_first) { fresh[threadIdx.x] = 1; __syncthreads(); out[threadIdx.x] = fresh[N - 1 - threadIdx.x] + 1; }
KERNEL(one_past_what_is_written) { fresh[threadIdx.x] = 1; __syncthreads(); out[threadIdx.x] = fresh[threadIdx.x + 1] + 1; }
KERNEL(unwritten_index) { out[threadIdx.x] = in[fresh[threadIdx.x] & 63]; }
KERNEL(unwritten_condition) { if (fresh[threadIdx.x] > 3) out[threadIdx.x] = 1; }
KERNEL(spare_room_is_left_alone) { if (threadIdx.x < 50) fresh[threadIdx.x] = 2 * in[threadIdx.x]; }

#define ALL(X) X(reverse) X(reverse_without_barrier) X(tree_sum) X(tree_sum_with_one_barrier) X(warp_sum_through_volatile) \
    X(warp_sum_with_syncwarp) X(volatile_across_warps) X(scan_in_place) X(scan_with_two_barriers) X(tiles)               \
    X(tiles_without_second_barrier) X(histogram) X(histogram_without_atomics) X(broadcast_without_barrier)               \
    X(exchange_beside_a_ticket) X(tile_of_a_warp) X(tile_that_is_too_small) X(halo_after_the_barrier) X(unzeroed_total)  \
    X(unzeroed_accumulator) X(written_first) X(one_past_what_is_written) X(unwritten_index) X(unwritten_condition)       \
    X(spare_room_is_left_alone)

template <class Kernel> void run(Kernel kernel) {
    int *in, *out, *fresh, values[N];
    for (int i = 0; i < N; i++) values[i] = i;
    for (int **buffer : {&in, &out, &fresh}) cudaMalloc(buffer, 2 * sizeof values);
    cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
    cudaMemset(out, 0, 2 * sizeof values);
    kernel<<<1, N>>>(in, out, fresh);
    cudaDeviceSynchronize();
}

int main() {
#define RUN(name) run(name);
    ALL(RUN)
}
