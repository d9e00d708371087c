// Everyday kernels on integers, on which the model's rules were worked out.
#include "../kernels/timed.h"

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define ROW (blockIdx.y * blockDim.y + threadIdx.y)

__global__ void life(const char *in, char *out, int n) {
    int x = THREAD, y = ROW, around = 0;
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++)
            if (i || j) around += in[(y + j + n) % n * n + (x + i + n) % n];
    out[y * n + x] = around == 3 || (around == 2 && in[y * n + x]);
}

__global__ void count_up(int *sorted) { sorted[THREAD] = 3 * THREAD; }

__global__ void search(const int *sorted, int n, const int *keys, int *out) {
    int low = 0, high = n, key = keys[THREAD];
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key) low = middle + 1;
        else high = middle;
    }
    out[THREAD] = low;
}

__global__ void bitonic(const int *in, int *out, int gap, int run) {
    int i = THREAD, other = i ^ gap;
    if (other > i && (in[i] > in[other]) == ((i & run) == 0)) out[i] = in[other], out[other] = in[i];
}

__global__ void scan(const int *in, int *out) {
    __shared__ int sums[512];
    int t = threadIdx.x;
    sums[t] = in[THREAD];
    for (int gap = 1; gap < 512; gap *= 2) {
        __syncthreads();
        int earlier = t >= gap ? sums[t - gap] : 0;
        __syncthreads();
        sums[t] += earlier;
    }
    out[THREAD] = sums[t];
}

__global__ void sort_own(const int *in, int *out, int length) {
    int own[32];
    for (int k = 0; k < length; k++) {
        int value = in[k * gridDim.x * blockDim.x + THREAD], at = k;
        for (; at > 0 && own[at - 1] > value; at--) own[at] = own[at - 1];
        own[at] = value;
    }
    out[THREAD] = own[length / 2];
}

__global__ void is_prime(char *out) {
    int n = 2 * THREAD + 3;
    bool prime = true;
    for (int d = 3; d * d <= n; d += 2)
        if (n % d == 0) {
            prime = false;
            break;
        }
    out[THREAD] = prime;
}

__global__ void mix(unsigned *out, int rounds) {
    unsigned a = THREAD, b = 1, c = 2, d = 3;
    for (int k = 0; k < rounds; k++) {
        a += b, d ^= a, d = d << 16 | d >> 16, c += d, b ^= c, b = b << 12 | b >> 20;
        a += b, d ^= a, d = d << 8 | d >> 24, c += d, b ^= c, b = b << 7 | b >> 25;
    }
    out[THREAD] = a ^ b ^ c ^ d;
}

__global__ void rank_of(const int *in, int *out, int n) {
    int mine = in[THREAD], rank = 0;
    for (int k = 0; k < n; k++)
        if (in[k] < mine || (in[k] == mine && k < THREAD)) rank++;
    out[rank] = mine;
}

__global__ void scatter(const int *where, int *out) { out[where[THREAD]] = THREAD; }

__global__ void box_blur(const unsigned char *in, unsigned char *out, int n, int radius) {
    int x = THREAD, y = ROW, sum = 0, count = 0;
    for (int j = y - radius; j <= y + radius; j++)
        for (int i = x - radius; i <= x + radius; i++)
            if (i >= 0 && j >= 0 && i < n && j < n) sum += in[j * n + i], count++;
    out[y * n + x] = sum / count;
}

__global__ void chunks(const int *in, int *out, int each) {
    for (int k = THREAD * each; k < (THREAD + 1) * each; k++) out[k] = in[k] + 1;
}

__global__ void largest(const int *in, int *out) {
    __shared__ int most;
    if (threadIdx.x == 0) most = 0;
    __syncthreads();
    atomicMax(&most, in[THREAD]);
    __syncthreads();
    if (threadIdx.x == 0) atomicMax(out, most);
}

__global__ void automaton(const char *text, const int *next, int *out, int length) {
    int state = 0;
    for (int k = 0; k < length; k++) state = next[state * 2 + text[k * gridDim.x * blockDim.x + THREAD]] & 1023;
    out[THREAD] = state;
}

__global__ void divisor(const int *in, int *out) {
    int a = in[2 * THREAD] + 1, b = in[2 * THREAD + 1] + 1;
    while (b) {
        int rest = a % b;
        a = b, b = rest;
    }
    out[THREAD] = a;
}

int main() {
    const int n = 1 << 22;
    int *in = random_values<int>(n, n), *out = empty<int>(n), *sorted = empty<int>(n / 4);
    char *cells = random_values<char>(n, 2);
    count_up<<<n / 4 / 256, 256>>>(sorted);
    dim3 tile(16, 16);
    warm_up();
    timed("game of life", [&] { life<<<dim3(96, 96), tile>>>(cells, (char *)out, 1536); });
    timed("binary search", [&] { search<<<2048, 256>>>(sorted, n / 4, in, out); });
    timed("bitonic step", [&] { bitonic<<<n / 256, 256>>>(in, out, 4, 64); });
    timed("scan", [&] { scan<<<n / 2 / 512, 512>>>(in, out); });
    timed("insertion sorts", [&] { sort_own<<<256, 128>>>(in, out, 32); });
    timed("trial division", [&] { is_prime<<<512, 256>>>((char *)out); });
    timed("mixing rounds", [&] { mix<<<1024, 256>>>((unsigned *)out, 100); });
    timed("ranks", [&] { rank_of<<<16, 256>>>(in, out, 4096); });
    timed("scatter", [&] { scatter<<<n / 2 / 256, 256>>>(in, out); });
    timed("box blur", [&] { box_blur<<<dim3(64, 64), tile>>>((unsigned char *)cells, (unsigned char *)out, 1024, 2); });
    timed("a chunk for each thread", [&] { chunks<<<256, 256>>>(in, out, 64); });
    timed("largest", [&] { largest<<<n / 256, 256>>>(in, out); });
    timed("automaton", [&] { automaton<<<64, 128>>>(cells, in, out, 512); });
    timed("common divisors", [&] { divisor<<<n / 4 / 256, 256>>>(in, out); });
}
