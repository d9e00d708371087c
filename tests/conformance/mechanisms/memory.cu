// One mechanism of the memory system at a time.
#include "../kernels/timed.h"
#include <initializer_list>

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void nothing() {}

// A stride of 0 means scattered.
__device__ unsigned place(unsigned i, unsigned stride, unsigned words) { return (stride ? i * stride : scramble(i)) & (words - 1); }

__global__ void load(const float *data, float *out, unsigned stride, unsigned words, int trips) {
    float sum = 0;
    for (int k = 0; k < trips; k++) sum += data[place(THREAD + k * gridDim.x * blockDim.x, stride, words)];
    if (sum < 0) *out = sum;
}

__global__ void store(float *data, unsigned stride, unsigned words, int trips) {
    for (int k = 0; k < trips; k++) data[place(THREAD + k * gridDim.x * blockDim.x, stride, words)] = k;
}

__global__ void copy(const float *in, float *out) { out[THREAD] = in[THREAD]; }

template <typename T> __global__ void add(T *bins, unsigned stride, unsigned words, int trips) {
    for (int k = 0; k < trips; k++) atomicAdd(&bins[place(THREAD + k * gridDim.x * blockDim.x, stride, words)], (T)1);
}

template <typename T> __global__ void add_by_first_lane(T *total) {
    if (threadIdx.x % 32 == 0) atomicAdd(total, (T)1);
}

template <typename T> __global__ void add_shared(T *out, unsigned stride, unsigned words, int trips) {
    __shared__ T bins[1024];
    for (int k = threadIdx.x; k < 1024; k += blockDim.x) bins[k] = 0;
    __syncthreads();
    for (int k = 0; k < trips; k++) atomicAdd(&bins[place(threadIdx.x + k * 256, stride, words)], (T)(k + 1));
    __syncthreads();
    out[THREAD] = bins[threadIdx.x];
}

template <typename T> __global__ void load_shared(float *out, unsigned stride, int trips) {
    __shared__ T words[1024];
    for (int k = threadIdx.x; k < 1024; k += blockDim.x) words[k] = T{};
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < trips; k++) {
        T value = words[(threadIdx.x * stride + k) & 1023];
        for (int part = 0; part < sizeof(T) / 4; part++) sum += ((float *)&value)[part];
    }
    out[THREAD] = sum;
}

__global__ void chase(const unsigned *data, unsigned *out, unsigned words, int trips) {
    unsigned at = THREAD;
    for (int k = 0; k < trips; k++) at = (at + 4096 + 32 + data[at]) & (words - 1);
    *out = at;
}

char text[100];
#define LABEL(...) (snprintf(text, sizeof text, __VA_ARGS__), text)

int main() {
    const unsigned most = 1 << 26;
    float *data = empty<float>(most), *out = empty<float>(most / 4);
    cudaMemset(data, 0, most * sizeof(float));
    warm_up();
    timed("one empty block", [&] { nothing<<<1, 32>>>(); });
    for (int threads : {32, 256, 1024}) timed(LABEL("64K empty blocks of %d", threads), [&] { nothing<<<65536, threads>>>(); });
    for (unsigned words : {1u << 10, 1u << 20, most})
        for (int threads : {1, 32}) timed(LABEL("chase in %u KB by %d", words / 256, threads), [&] { chase<<<1, threads>>>((unsigned *)data, (unsigned *)out, words, words == most ? 16000 : 2000); });
    timed("chase in 256 MB by 132 blocks", [&] { chase<<<132, 128>>>((unsigned *)data, (unsigned *)out, most, 2000); });
    for (int megabytes : {4, 8, 12, 16, 20, 24, 32, 48}) {
        timed(LABEL("copy %d MB", megabytes), [&] { copy<<<megabytes * 256, 1024>>>(data, out); });
        timed(LABEL("load %d MB once", 2 * megabytes), [&] { load<<<1024, 256>>>(data, out, 1, most, 2 * megabytes); });
    }
    for (unsigned words : {1u << 12, 1u << 21, most})
        for (unsigned stride : {1, 2, 8, 16, 32, 33, 0}) {
            int trips = words < most ? 32 : stride ? 256 / stride : 8;
            if (trips > 64) trips = 64;
            timed(LABEL("load in %u KB, stride %u", words / 256, stride), [&] { load<<<1024, 256>>>(data, out, stride, words, trips); });
            if (words > 1 << 12) timed(LABEL("store in %u KB, stride %u", words / 256, stride), [&] { store<<<1024, 256>>>(data, stride, words, trips); });
        }
    for (unsigned words : {1u << 15, 1u << 16, 1u << 17, 1u << 23, 1u << 24})
        timed(LABEL("load in %u KB, stride 0", words / 256), [&] { load<<<1024, 256>>>(data, out, 0, words, 16); });
    for (unsigned stride : {1, 8, 32, 0}) {
        timed(LABEL("8 blocks load, stride %u", stride), [&] { load<<<8, 1024>>>(data, out, stride, 1 << 21, 128); });
        timed(LABEL("8 blocks store, stride %u", stride), [&] { store<<<8, 1024>>>(data, stride, 1 << 21, 128); });
    }
    for (unsigned words : {1, 8, 32, 64, 256, 1024, 4096, 16384, 1 << 20}) {
        timed(LABEL("integer atomics on %u", words), [&] { add<<<1024, 256>>>((int *)data, 0, words, 4); });
        timed(LABEL("float atomics on %u", words), [&] { add<<<1024, 256>>>(data, 0, words, 4); });
    }
    for (unsigned words : {32, 1024, 1 << 20}) timed(LABEL("float atomics in order on %u", words), [&] { add<<<1024, 256>>>(data, 1, words, 16); });
    timed("integer atomics on 8 lines", [&] { add<<<1024, 256>>>((int *)data, 32, 256, 4); });
    timed("double atomics on 1", [&] { add<<<1024, 256>>>((double *)data, 0, 1, 1); });
    timed("integer atomics by first lanes", [&] { add_by_first_lane<<<4096, 256>>>((int *)data); });
    timed("float atomics by first lanes", [&] { add_by_first_lane<<<4096, 256>>>(data); });
    for (unsigned words : {1, 16, 1024}) {
        timed(LABEL("shared integer atomics on %u", words), [&] { add_shared<<<1056, 256>>>((int *)out, 0, words, 32); });
        timed(LABEL("shared float atomics on %u", words), [&] { add_shared<<<1056, 256>>>(out, 0, words, 8); });
    }
    for (unsigned stride : {0, 1, 8}) {
        timed(LABEL("shared words, stride %u", stride), [&] { load_shared<float><<<1056, 256>>>(out, stride, 128); });
        timed(LABEL("shared float4, stride %u", stride), [&] { load_shared<float4><<<1056, 256>>>(out, stride, 64); });
    }
}
