// More kernels of different character: doubles, shared memory, stencils, gathers and one lone thread.
#include "../probe.h"

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void large_angles(float *y) { float x = INDEX, s = sinf(x), c = cosf(x); y[INDEX] += sqrtf(s * s + c * c); }

__global__ void doubles(double *y, int steps) {
    double v = y[INDEX];
    for (int k = 0; k < steps; k++) v = v * 0.999 + 0.5;
    y[INDEX] = v;
}

__global__ void reduce(float *out, const float *in) {
    __shared__ float part[256];
    part[threadIdx.x] = in[INDEX];
    for (int half = 128; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
    }
    if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}

__global__ void stencil(float *out, const float *in, int width) {
    int i = INDEX + width;
    out[i] = in[i - width] + in[i - 1] + in[i + 1] + in[i + width] - 4 * in[i];
}

__global__ void gather(float *out, const float *in, unsigned mask) { out[INDEX] = in[INDEX * 2654435761u & mask]; }

__global__ void lone_sum(float *out, const float *in, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++) sum += in[i];
    *out = sum;
}

__global__ void divisions(int *y, int steps) {
    int v = y[INDEX] + INDEX;
    for (int k = 1; k <= steps; k++) v += 1000003 % (k + (v & 15));
    y[INDEX] = v;
}

template <typename Launch> void time(const char *what, Launch launch) {
    cudaEvent_t start = new_event(), stop = new_event();
    wall_ms([&] { busy(1, 0); cudaEventRecord(start); launch(); cudaEventRecord(stop); });
    printf("~~ %s: %.4f ms\n", what, between(start, stop));
}

int main() {
    const int n = 1 << 22;
    float *x = (float *)on_device(n * 8), *y = (float *)on_device(n * 8);
    cudaMemset(x, 0, n * 8);
    cudaMemset(y, 0, n * 8);
    warm_up();
    time("sines of large angles, 4M", [&] { large_angles<<<n / 256, 256>>>(y); });
    time("doubles, full device", [&] { doubles<<<1056, 256>>>((double *)x, 500); });
    time("reduction, 4M", [&] { reduce<<<n / 256, 256>>>(y, x); });
    time("stencil, 4M", [&] { stencil<<<n / 256, 256>>>(y, x, 2048); });
    time("gather, 4M", [&] { gather<<<n / 256, 256>>>(y, x, n - 1); });
    time("one thread sums 100K", [&] { lone_sum<<<1, 1>>>(y, x, 100000); });
    time("divisions, full device", [&] { divisions<<<1056, 256>>>((int *)y, 100); });
}
