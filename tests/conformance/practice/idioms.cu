// Everyday kernels that each lean on one idiom of the language or the runtime's headers.
#include "../kernels/timed.h"
#include <cooperative_groups.h>
#include <cuda_fp16.h>

namespace cg = cooperative_groups;

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define ROW (blockIdx.y * blockDim.y + threadIdx.y)
#define STRIDE (gridDim.x * blockDim.x)

__constant__ float taps[4096];
__constant__ float4 stars[1024];
__constant__ unsigned char substitution[256];

__global__ void filter(const float *in, float *out, int count) {
    float sum = 0;
    for (int k = 0; k < count; k++) sum += taps[k] * in[THREAD + k];
    out[THREAD] = sum;
}

__global__ void sum_constants(float *out, int count) {
    float sum = threadIdx.x;
    for (int k = 0; k < count; k++) sum = sum * 0.5f + taps[k];
    out[THREAD] = sum;
}

__global__ void brightness(float *out, int count) {
    float x = THREAD * 0.01f, sum = 0;
    for (int k = 0; k < count; k++) {
        float dx = x - stars[k].x, dy = x - stars[k].y;
        sum += stars[k].w * rsqrtf(dx * dx + dy * dy + stars[k].z + 1);
    }
    out[THREAD] = sum;
}

__global__ void substitute(const unsigned char *in, unsigned char *out) { out[THREAD] = substitution[in[THREAD]]; }

__global__ void compact(const int *in, int *out, int *count, int n) {
    for (int i = THREAD; i < n; i += STRIDE)
        if (in[i] % 4 == 0) out[atomicAdd(count, 1) % n] = in[i];
}

__global__ void float_maximum(const float *in, float *result) {
    float value = in[THREAD];
    for (int gap = 16; gap > 0; gap /= 2) value = fmaxf(value, __shfl_down_sync(~0u, value, gap));
    if (threadIdx.x % 32) return;
    int *address = (int *)result, old = *address, assumed;
    do {
        assumed = old;
        if (__int_as_float(assumed) >= value) break;
        old = atomicCAS(address, assumed, __float_as_int(value));
    } while (assumed != old);
}

__global__ void tile_sum(const float *in, float *sums, int n) {
    auto tile = cg::tiled_partition<32>(cg::this_thread_block());
    float sum = 0;
    for (int i = THREAD; i < n; i += STRIDE) sum += in[i];
    for (int gap = 16; gap > 0; gap /= 2) sum += tile.shfl_down(sum, gap);
    if (tile.thread_rank() == 0) atomicAdd(sums, sum);
}

__global__ void half_axpy(const __half2 *x, __half2 *y) { y[THREAD] = __hfma2(__float2half2_rn(0.5f), x[THREAD], y[THREAD]); }

__global__ void triad(float4 *a, const float4 *b, const float4 *c) {
    float4 x = b[THREAD], y = c[THREAD];
    a[THREAD] = make_float4(x.x + 3 * y.x, x.y + 3 * y.y, x.z + 3 * y.z, x.w + 3 * y.w);
}

__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__global__ void recurse(int *out, int n) { out[THREAD] = fibonacci(n); }

__global__ void interpret(const int *codes, float *out, int steps) {
    float x = 1;
    for (int step = 0; step < steps; step++)
        switch ((codes[THREAD] >> step % 16) & 3) {
            case 0: x = x * 0.5f + 1; break;
            case 1: x = sqrtf(x + 2); break;
            case 2: x = __expf(-x); break;
            default: x = 1 / (x + 1);
        }
    out[THREAD] = x;
}

__global__ void own_histogram(const unsigned char *in, int *out, int each) {
    int bins[64] = {};
    for (int k = 0; k < each; k++) bins[in[k * STRIDE + THREAD] & 63]++;
    int most = 0;
    for (int k = 0; k < 64; k++) most = max(most, bins[k]);
    out[THREAD] = most;
}

__global__ void small_products(const float *in, float *out) {
    float a[4][4], power[4][4];
    for (int i = 0; i < 16; i++) a[i / 4][i % 4] = power[i / 4][i % 4] = in[i * STRIDE + THREAD] * 0.001f;
    for (int round = 0; round < 10; round++) {
        float next[4][4];
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < 4; j++) {
                next[i][j] = 0;
                for (int k = 0; k < 4; k++) next[i][j] += power[i][k] * a[k][j];
            }
        for (int i = 0; i < 16; i++) power[i / 4][i % 4] = next[i / 4][i % 4];
    }
    out[THREAD] = power[0][0] + power[1][1] + power[2][2] + power[3][3];
}

__global__ void register_tiles(const float *a, const float *b, float *c, int n) {
    __shared__ float left[16][64], right[16][64];
    float sum[4][4] = {};
    int x = threadIdx.x, y = threadIdx.y;
    for (int start = 0; start < n; start += 16) {
        for (int i = 0; i < 4; i++) {
            left[x][y * 4 + i] = a[(blockIdx.y * 64 + y * 4 + i) * n + start + x];
            right[y][x * 4 + i] = b[(start + y) * n + blockIdx.x * 64 + x * 4 + i];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < 16; k++)
#pragma unroll
            for (int i = 0; i < 4; i++)
#pragma unroll
                for (int j = 0; j < 4; j++) sum[i][j] += left[k][y * 4 + i] * right[k][x * 4 + j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) c[(blockIdx.y * 64 + y * 4 + i) * n + blockIdx.x * 64 + x * 4 + j] = sum[i][j];
}

__global__ void rolled(const float *in, float *out, int count) {
    float sum = 0;
#pragma unroll 1
    for (int k = 0; k < count; k++) sum += in[k * STRIDE + THREAD];
    out[THREAD] = sum;
}

__global__ void serial_sum(const float *in, float *out, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++) sum += in[i];
    *out = sum;
}

__global__ void one_block(const float *x, float *y, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) y[i] += x[i];
}

struct Body { double x, y, z, mass; int kind; };
__global__ void shift_bodies(Body *bodies) { bodies[THREAD].x += bodies[THREAD].mass; }

__global__ void warp_for_row(const float *matrix, const float *vector, float *out, int n) {
    int row = THREAD / 32;
    float sum = 0;
    for (int k = threadIdx.x % 32; k < n; k += 32) sum += __ldg(matrix + row * n + k) * vector[k];
    for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(~0u, sum, gap);
    if (threadIdx.x % 32 == 0) out[row] = sum;
}

__global__ void last_warp(const float *in, float *out) {
    __shared__ float partial[256];
    int t = threadIdx.x;
    partial[t] = in[THREAD];
    __syncthreads();
    for (int gap = 128; gap > 32; gap /= 2) {
        if (t < gap) partial[t] += partial[t + gap];
        __syncthreads();
    }
    volatile float *near = partial;
    if (t < 32)
        for (int gap = 32; gap > 0; gap /= 2) {
            float sum = near[t] + near[t + gap];
            __syncwarp();
            near[t] = sum;
            __syncwarp();
        }
    if (t == 0) out[blockIdx.x] = partial[0];
}

__global__ void newton(float *out, int most) {
    double x = 1 + THREAD, target = x * 3;
    for (int step = 0; step < most && fabs(x * x - target) > 1e-9; step++) x -= (x * x - target) / (2 * x);
    out[THREAD] = x;
}

__global__ void upper_case(const char *in, char *out, int each) {
    for (int k = THREAD * each; k < (THREAD + 1) * each; k++) out[k] = in[k] >= 'a' && in[k] <= 'z' ? in[k] - 32 : in[k];
}

__global__ void swap_axes(const float *in, float *out, int n) {
    int x = THREAD, y = ROW, z = blockIdx.z;
    out[(x * n + y) * n + z] = in[(z * n + y) * n + x];
}

__global__ void hamming(const unsigned long long *codes, int *out, int count) {
    unsigned long long own = codes[THREAD] * 0x9e3779b97f4a7c15ull;
    int best = 64;
    for (int k = 0; k < count; k++) best = min(best, __popcll(own ^ codes[k]));
    out[THREAD] = best;
}

__global__ void waves(float *data) {
    float x = THREAD, s = sinf(x), c = cosf(x);
    data[THREAD] += sqrtf(s * s + c * c);
}

__global__ void busy_work(double *data, int rounds) {
    double sum = 0;
    for (int round = 0; round < rounds; round++) sum += tan(0.1 * data[THREAD]) * pow(1.01, round);
    data[THREAD] = fmod(sum, 10.0);
}

__global__ void sort_block(const int *in, int *out) {
    __shared__ int keys[512];
    int t = threadIdx.x;
    keys[t] = in[THREAD];
    for (int run = 2; run <= 512; run *= 2)
        for (int gap = run / 2; gap > 0; gap /= 2) {
            __syncthreads();
            int other = t ^ gap, a = keys[t], b = keys[other];
            __syncthreads();
            keys[t] = (other > t) == ((t & run) == 0) ? min(a, b) : max(a, b);
        }
    out[THREAD] = keys[t];
}

__global__ void strike_out(char *marks, int n) {
    int step = 64 + blockIdx.x;
    for (int i = step * (threadIdx.x + 2); i < n; i += step * blockDim.x) marks[i] = 1;
}

__global__ void random_walks(int *out, int steps) {
    unsigned long long state = THREAD * 2654435761ull + 1;
    int place = 0;
    for (int step = 0; step < steps; step++) {
        state = state * 6364136223846793005ull + 1442695040888963407ull;
        if (state >> 63) place++;
        else if (place > 0) place--;
    }
    out[THREAD] = place;
}

int main() {
    const int n = 1 << 22;
    float *in = random_values<float>(4 * n), *other = random_values<float>(4 * n), *out = random_values<float>(4 * n);
    int *keys = random_values<int>(n, 1 << 30), *found = empty<int>(n), *count = random_values<int>(1, 1);
    unsigned char *text = random_values<unsigned char>(4 * n, 256);
    double *reals = random_values<double>(1 << 16, 10);
    warm_up();
    timed("filter of 64 constants", [&] { filter<<<1024, 256>>>(in, out, 64); });
    for (int length : {256, 512, 1024, 4096}) {
        char label[40];
        snprintf(label, sizeof label, "chain over %d constants", length);
        timed(label, [&] { sum_constants<<<(1 << 18) / length, 256>>>(out, length); });
    }
    timed("100 constant stars", [&] { brightness<<<1024, 256>>>(out, 100); });
    timed("1000 constant stars", [&] { brightness<<<256, 256>>>(out, 1000); });
    timed("substitution by constants", [&] { substitute<<<n / 4 / 256, 256>>>(text, (unsigned char *)out); });
    timed("compaction", [&] { compact<<<1024, 256>>>(keys, found, count, n / 2); });
    timed("maximum by compare and swap", [&] { float_maximum<<<n / 256, 256>>>(in, (float *)count); });
    timed("sum by tiles", [&] { tile_sum<<<512, 256>>>(in, out, 4 * n); });
    timed("axpy in halves", [&] { half_axpy<<<n / 256, 256>>>((__half2 *)in, (__half2 *)out); });
    timed("triad in fours", [&] { triad<<<n / 256, 256>>>((float4 *)out, (float4 *)in, (float4 *)other); });
    timed("recursion", [&] { recurse<<<256, 128>>>(found, 12); });
    timed("divergent switch", [&] { interpret<<<1024, 256>>>(keys, out, 32); });
    timed("a histogram for each thread", [&] { own_histogram<<<256, 256>>>(text, found, 128); });
    timed("products of 4 by 4", [&] { small_products<<<1024, 256>>>(in, out); });
    timed("register tiles", [&] { register_tiles<<<dim3(12, 12), dim3(16, 16)>>>(in, other, out, 768); });
    timed("a loop kept rolled", [&] { rolled<<<64, 128>>>(in, out, 256); });
    timed("serial sum", [&] { serial_sum<<<1, 1>>>(in, out, 20000); });
    timed("one block", [&] { one_block<<<1, 256>>>(in, out, 1 << 17); });
    timed("two fields of a struct", [&] { shift_bodies<<<n / 4 / 256, 256>>>((Body *)out); });
    timed("a warp for each row", [&] { warp_for_row<<<4096 / 8, 256>>>(in, other, out, 4096); });
    timed("last warp unrolled", [&] { last_warp<<<n / 256, 256>>>(in, out); });
    timed("Newton's method", [&] { newton<<<2048, 256>>>(out, 50); });
    timed("upper case", [&] { upper_case<<<256, 256>>>((char *)text, (char *)out, 64); });
    timed("swapping axes", [&] { swap_axes<<<dim3(5, 20, 160), dim3(32, 8)>>>(in, out, 160); });
    timed("Hamming distances", [&] { hamming<<<256, 256>>>((unsigned long long *)keys, found, 512); });
    timed("sines and cosines", [&] { waves<<<n / 256, 256>>>(out); });
    timed("tangents and powers", [&] { busy_work<<<256, 256>>>(reals, 20); });
    timed("sorting a block", [&] { sort_block<<<1024, 512>>>(keys, found); });
    timed("striking out multiples", [&] { strike_out<<<512, 256>>>((char *)out, n); });
    timed("random walks", [&] { random_walks<<<1024, 256>>>(found, 200); });
}
