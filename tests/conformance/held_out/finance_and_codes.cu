// Finance, number theory and cryptography.
#include "../kernels/timed.h"

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__device__ float uniform(unsigned &state) {
    state ^= state << 13, state ^= state >> 17, state ^= state << 5;
    return (state >> 8) * 5.96e-8f + 1e-8f;
}

__global__ void asian_option(float *payoff, int days) {
    unsigned state = scramble(THREAD + 1);
    float price = 100, sum = 0;
    for (int day = 0; day < days; day++) {
        float normal = sqrtf(-2 * logf(uniform(state))) * cosf(6.2832f * uniform(state));
        price *= expf(0.0001f + 0.01f * normal);
        sum += price;
    }
    payoff[THREAD] = fmaxf(sum / days - 100, 0);
}

__global__ void binomial_tree(const float *strike, float *value) {
    __shared__ float nodes[257];
    int t = threadIdx.x;
    nodes[t] = fmaxf(50 * expf(0.01f * (2 * t - 255)) - strike[blockIdx.x], 0);
    if (t == 0) nodes[256] = 0;
    for (int step = 255; step > 0; step--) {
        __syncthreads();
        float next = 0.499f * nodes[t] + 0.5f * nodes[t + 1];
        __syncthreads();
        if (t < step) nodes[t] = next;
    }
    if (t == 0) value[blockIdx.x] = nodes[0];
}

__global__ void bond_price(const double *rates, double *price, int years) {
    double rate = rates[THREAD] * 0.001, sum = 0;
    for (int year = 1; year <= years; year++) sum += 5 / pow(1 + rate, (double)year);
    price[THREAD] = sum;
}

__global__ void moving_average(const float *prices, float *out, int window) {
    int i = THREAD;
    float sum = 0;
    for (int k = 0; k < window; k++) sum += prices[i + k];
    out[i] = sum / window;
}

__global__ void covariance(const float *returns, float *out, int assets, int days) {
    int a = THREAD, b = blockIdx.y * blockDim.y + threadIdx.y;
    out[b * assets + a] = 0;
    for (int day = 0; day < days; day++) out[b * assets + a] += returns[day * assets + a] * returns[day * assets + b];
}

__global__ void collatz(int *lengths) {
    unsigned long long x = THREAD + 1;
    int steps = 0;
    for (; x != 1; steps++) x = x % 2 ? 3 * x + 1 : x / 2;
    lengths[THREAD] = steps;
}

__global__ void modular_power(unsigned *out, unsigned exponent, unsigned modulus) {
    unsigned long long base = THREAD + 2, result = 1;
    for (; exponent; exponent >>= 1) {
        if (exponent & 1) result = result * base % modulus;
        base = base * base % modulus;
    }
    out[THREAD] = result;
}

__global__ void encipher(uint2 *blocks, uint4 key) {
    uint2 v = blocks[THREAD];
    unsigned sum = 0;
    for (int round = 0; round < 32; round++) {
        sum += 0x9e3779b9;
        v.x += ((v.y << 4) + key.x) ^ (v.y + sum) ^ ((v.y >> 5) + key.y);
        v.y += ((v.x << 4) + key.z) ^ (v.x + sum) ^ ((v.x >> 5) + key.w);
    }
    blocks[THREAD] = v;
}

__global__ void checksum(const unsigned char *packets, const unsigned *table, unsigned *out, int length) {
    __shared__ unsigned near[256];
    near[threadIdx.x] = table[threadIdx.x];
    __syncthreads();
    unsigned sum = ~0u;
    for (int k = 0; k < length; k++) sum = near[(sum ^ packets[THREAD * length + k]) & 255] ^ (sum >> 8);
    out[THREAD] = ~sum;
}

__global__ void sieve(char *composite, int limit) {
    int factor = blockIdx.x + 2;
    for (int i = factor * (factor + threadIdx.x); i < limit; i += factor * blockDim.x) composite[i] = 1;
}

int main() {
    const int n = 1 << 20;
    float *prices = random_values<float>(n + 64), *out = empty<float>(2 * n);
    double *rates = random_values<double>(n / 16);
    unsigned *words = random_values<unsigned>(2 * n, ~0u);
    warm_up();
    timed("Asian option", [&] { asian_option<<<512, 128>>>(out, 64); });
    timed("binomial tree", [&] { binomial_tree<<<512, 256>>>(prices, out); });
    timed("bond prices", [&] { bond_price<<<256, 256>>>(rates, (double *)out, 30); });
    timed("moving average", [&] { moving_average<<<n / 256, 256>>>(prices, out, 50); });
    timed("covariance", [&] { covariance<<<dim3(16, 16), dim3(16, 16)>>>(prices, out, 256, 250); });
    timed("Collatz lengths", [&] { collatz<<<1024, 256>>>((int *)out); });
    timed("modular powers", [&] { modular_power<<<1024, 256>>>((unsigned *)out, 1000000005, 1000000007); });
    timed("checksums", [&] { checksum<<<128, 256>>>((unsigned char *)words, words, (unsigned *)out, 200); });
    timed("block cipher", [&] { encipher<<<n / 256, 256>>>((uint2 *)words, make_uint4(1, 2, 3, 4)); });
    timed("sieve", [&] { sieve<<<1000, 256>>>((char *)out, n); });
}
