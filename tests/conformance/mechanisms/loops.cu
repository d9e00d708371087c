// What the compiler makes of a loop: each is run by few warps, so that its loads in flight decide its time.
#include "../kernels/timed.h"

#define LOOP(name, qualifier, loop) \
    __global__ void name(const float *qualifier in, float *qualifier out, int n, int step) { \
        int t = threadIdx.x; \
        float sum = 0; \
        loop; \
        out[t] = sum; \
    }

LOOP(counted, , for (int k = 0; k < n; k++) sum += in[k * step + t])
LOOP(two_loads, , for (int k = 0; k < n; k++) sum += in[k * step + t] * in[(k + n) * step + t])
LOOP(fixed_step, , for (int k = t; k < n * 32; k += 32) sum += in[k])
LOOP(given_step, , for (int k = t; k < n * 32; k += step) sum += in[k])
LOOP(block_step, , for (int k = t; k < n * 32; k += blockDim.x) sum += in[k])
LOOP(with_store, , for (int k = 0; k < n; k++) out[k * step + t] = in[k * step + t])
LOOP(restricted, __restrict__, for (int k = 0; k < n; k++) out[k * step + t] = in[k * step + t])
LOOP(in_memory, , for (int k = 0; k < n; k++) out[t + 32] += in[k * step + t])
LOOP(in_place, , for (int k = 0; k < n; k++) out[k * step + t] += 1)
LOOP(after_store, , for (int k = 0; k < n; k++) out[(k + 1) * step + t] = out[k * step + (t ^ 1)] + 1)
LOOP(with_exp, , for (int k = 0; k < n; k++) sum += expf(-in[k * step + t]))
LOOP(with_division, , for (int k = 0; k < n; k++) sum += 3 / (in[k * step + t] + 1))
LOOP(with_sine, , for (int k = 0; k < n; k++) sum += sinf(in[k * step + t]))
LOOP(with_branch, , for (int k = 0; k < n; k++) if ((k + t) % 3) sum += in[k * step + t])
LOOP(with_exit, , for (int k = 0; k < n && sum >= 0; k++) sum += in[k * step + t])
LOOP(indirect, , for (int k = 0; k < n; k++) sum += in[(int)in[k * step + t] + (k + n) * step])
LOOP(along_rows, , for (int k = 0; k < n; k++) sum += in[t * (n + 1) + k])
LOOP(same_place, , for (int k = 0; k < n; k++) sum += in[k])
LOOP(short_inner, , for (int k = 0; k < n; k++) for (int j = 0; j < step / 10; j++) sum += in[k + j])
LOOP(with_atomic, , for (int k = 0; k < n; k++) sum += atomicAdd(&out[32 + t + (sum < 0)], 1))

#define RUN(name) timed(#name, [&] { name<<<1, 32>>>(in, out, 4096, 32); })

int main() {
    float *in = random_values<float>(1 << 19, 30), *out = random_values<float>(1 << 19);
    warm_up();
    RUN(counted), RUN(two_loads), RUN(fixed_step), RUN(given_step), RUN(block_step), RUN(with_store), RUN(restricted);
    RUN(in_memory), RUN(in_place), RUN(after_store), RUN(with_exp), RUN(with_division), RUN(with_sine), RUN(with_branch);
    RUN(with_exit), RUN(indirect), RUN(along_rows), RUN(same_place), RUN(short_inner), RUN(with_atomic);
}
