// Everyday numerical kernels, on which the model's rules were worked out.
#include "../kernels/timed.h"

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define ROW (blockIdx.y * blockDim.y + threadIdx.y)

__global__ void mandelbrot(int *out, int n, int most) {
    float cx = THREAD * 3.0f / n - 2, cy = ROW * 3.0f / n - 1.5f, x = 0, y = 0;
    int k = 0;
    for (; k < most && x * x + y * y < 4; k++) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy, x = next;
    }
    out[ROW * n + THREAD] = k;
}

template <bool TILED> __global__ void bodies(const float4 *at, float4 *out, int n) {
    __shared__ float4 tile[256];
    float4 me = at[THREAD];
    float ax = 0, ay = 0, az = 0;
    for (int from = 0; from < n; from += 256) {
        if (TILED) tile[threadIdx.x] = at[from + threadIdx.x], __syncthreads();
        for (int k = 0; k < 256; k++) {
            float4 other = TILED ? tile[k] : at[from + k];
            float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
            float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f), pull = other.w * inverse * inverse * inverse;
            ax += dx * pull, ay += dy * pull, az += dz * pull;
        }
        if (TILED) __syncthreads();
    }
    out[THREAD] = make_float4(ax, ay, az, 0);
}

__device__ float normal_below(float d) {
    float k = 1 / (1 + 0.2316419f * fabsf(d));
    float tail = 0.39894f * expf(-0.5f * d * d) * k * (0.31938f + k * (-0.35656f + k * (1.78148f + k * (-1.82126f + k * 1.33027f))));
    return d > 0 ? 1 - tail : tail;
}

__global__ void black_scholes(const float *price, const float *strike, float *call, float *put) {
    int i = THREAD;
    float s = price[i] + 1, x = strike[i] + 1, t = 0.5f + s * 0.01f, root = sqrtf(t);
    float d1 = (logf(s / x) + 0.065f * t) / (0.3f * root), d2 = d1 - 0.3f * root, discount = x * expf(-0.02f * t);
    call[i] = s * normal_below(d1) - discount * normal_below(d2);
    put[i] = discount * (1 - normal_below(d2)) - s * (1 - normal_below(d1));
}

__global__ void sparse_rows(const float *values, const int *columns, const float *x, float *y, int each) {
    int row = THREAD;
    float sum = 0;
    for (int k = row * each; k < (row + 1) * each; k++) sum += values[k] * x[columns[k]];
    y[row] = sum;
}

__global__ void matrix_vector(const float *a, const float *x, float *y, int n) {
    int row = THREAD / 32;
    float sum = 0;
    for (int k = threadIdx.x % 32; k < n; k += 32) sum += a[row * n + k] * x[k];
    for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0u, sum, gap);
    if (threadIdx.x % 32 == 0) y[row] = sum;
}

__global__ void heat(const float *in, float *out, int n) {
    int x = THREAD, y = ROW, z = blockIdx.z * blockDim.z + threadIdx.z, i = (z * n + y) * n + x;
    if (x > 0 && y > 0 && z > 0 && x < n - 1 && y < n - 1 && z < n - 1)
        out[i] = 0.4f * in[i] + 0.1f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
}

__global__ void product_in_memory(const double *a, const double *b, double *c, int n) {
    for (int k = 0; k < n; k++) c[ROW * n + THREAD] += a[ROW * n + k] * b[k * n + THREAD];
}

__global__ void product_in_registers(const float *a, const float *b, float *c, int n) {
    __shared__ float left[16][64], right[16][64];
    float sums[4][4] = {};
    int t = threadIdx.y * 16 + threadIdx.x;
    for (int from = 0; from < n; from += 16) {
        for (int k = 0; k < 4; k++) {
            left[t % 16][t / 16 + 16 * k] = a[(blockIdx.y * 64 + t / 16 + 16 * k) * n + from + t % 16];
            right[t / 64 + 4 * k][t % 64] = b[(from + t / 64 + 4 * k) * n + blockIdx.x * 64 + t % 64];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) sums[i][j] += left[k][threadIdx.y * 4 + i] * right[k][threadIdx.x * 4 + j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) c[(ROW * 4 + i) * n + THREAD * 4 + j] = sums[i][j];
}

__global__ void eliminate(float *a, int n, int pivot) {
    if (THREAD > pivot && ROW > pivot) a[ROW * n + THREAD] -= a[ROW * n + pivot] * a[pivot * n + THREAD] * 1e-6f;
}

__global__ void integrate(double *out, int steps) {
    double sum = 0;
    for (int k = THREAD; k < steps; k += gridDim.x * blockDim.x) {
        double x = (k + 0.5) / steps;
        sum += 4 / (1 + x * x);
    }
    out[THREAD] = sum;
}

__global__ void darts(int *hits, int throws) {
    unsigned state = scramble(THREAD);
    int inside = 0;
    for (int k = 0; k < throws; k++) {
        float x = (state = state * 1664525 + 1013904223) / 4294967296.0f, y = (state = state * 1664525 + 1013904223) / 4294967296.0f;
        inside += x * x + y * y < 1;
    }
    atomicAdd(hits, inside);
}

__global__ void filter(const float *in, const float *taps, float *out) {
    __shared__ float near[256 + 32];
    near[threadIdx.x] = in[THREAD];
    if (threadIdx.x < 32) near[256 + threadIdx.x] = in[THREAD + 256];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 33; k++) sum += taps[k] * near[threadIdx.x + k];
    out[THREAD] = sum;
}

__global__ void dot(const double *a, const double *b, double *out, int n) {
    __shared__ double part[256];
    double sum = 0;
    for (int i = THREAD; i < n; i += gridDim.x * blockDim.x) sum += a[i] * b[i];
    part[threadIdx.x] = sum;
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0) atomicAdd(out, part[0]);
}

__global__ void polynomial(const float *x, const float *terms, float *out, int degree) {
    float sum = 0;
    for (int k = 0; k <= degree; k++) sum = sum * x[THREAD] * 0.01f + terms[k];
    out[THREAD] = sum;
}

int main() {
    const int n = 1 << 23;
    float *a = random_values<float>(n), *b = random_values<float>(n / 2), *c = empty<float>(n);
    double *d = random_values<double>(n / 2);
    int *columns = random_values<int>(n / 4, 1 << 17);
    dim3 tile(16, 16);
    warm_up();
    timed("Mandelbrot", [&] { mandelbrot<<<dim3(48, 48), tile>>>((int *)c, 768, 256); });
    timed("bodies", [&] { bodies<false><<<8, 256>>>((float4 *)a, (float4 *)c, 2048); });
    timed("bodies, tiled", [&] { bodies<true><<<8, 256>>>((float4 *)a, (float4 *)c, 2048); });
    timed("Black-Scholes", [&] { black_scholes<<<n / 4 / 256, 256>>>(a, b, c, c + n / 2); });
    timed("sparse rows", [&] { sparse_rows<<<512, 256>>>(a, columns, b, c, 16); });
    timed("matrix times vector", [&] { matrix_vector<<<2048 / 8, 256>>>(a, b, c, 2048); });
    timed("heat in a cube", [&] { heat<<<dim3(24, 24, 24), dim3(8, 8, 8)>>>(a, c, 192); });
    timed("product summed in memory", [&] { product_in_memory<<<dim3(16, 16), tile>>>(d, d + n / 8, d + n / 4, 256); });
    timed("product in registers", [&] { product_in_registers<<<dim3(8, 8), tile>>>(a, b, c, 512); });
    timed("integration", [&] { integrate<<<256, 256>>>((double *)c, n); });
    timed("darts", [&] { darts<<<512, 256>>>((int *)c, 200); });
    timed("filter", [&] { filter<<<n / 4 / 256, 256>>>(a, b, c); });
    timed("dot product", [&] { dot<<<128, 256>>>(d, d + n / 4, (double *)c, n / 4); });
    timed("polynomial", [&] { polynomial<<<n / 8 / 256, 256>>>(a, b, c, 40); });
    timed("elimination step", [&] { eliminate<<<dim3(128, 128), tile>>>(a, 2048, 10); });
}
