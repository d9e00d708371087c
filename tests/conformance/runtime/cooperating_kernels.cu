// Kernels that share work while they run: joining late, claiming chunks, and mailboxes from the host.
#include "../probe.h"

#include <unistd.h>

const int N = 4096, THREADS = 64, CLOSED = 1 << 16;
__device__ int members, next_item, live, done_by[2], times_done[N];
__device__ volatile int team_size;

__device__ void work_on(int item, int kernel) {
    long long start = clock64();
    while (clock64() - start < 200000) {}
    atomicAdd(&times_done[item], 1);
    atomicAdd(&done_by[kernel], 1);
}

// The first kernel prepares, closes the team, and splits the work among those who have joined.
__global__ void split(int kernel, long long preparing) {
    __shared__ int rank;
    if (threadIdx.x == 0) {
        rank = atomicAdd(&members, 1);
        if (rank == 0) {
            long long start = clock64();
            while (clock64() - start < preparing) {}
            team_size = atomicAdd(&members, CLOSED);
        }
        while (team_size == 0) {}
    }
    __syncthreads();
    if (rank >= CLOSED) return;
    for (int i = rank * N / team_size + threadIdx.x; i < (rank + 1) * N / team_size; i += THREADS) work_on(i, kernel);
}

// Each round claims items from one counter: a fixed number, or fewer as more kernels are live.
__global__ void claim(int kernel, int most_each) {
    __shared__ int first, each;
    if (threadIdx.x == 0) atomicAdd(&live, 1);
    while (true) {
        if (threadIdx.x == 0) {
            each = max(1, most_each / atomicAdd(&live, 0));
            first = atomicAdd(&next_item, each * THREADS);
        }
        __syncthreads();
        if (first >= N) break;
        for (int i = first + threadIdx.x; i < min(N, first + each * THREADS); i += THREADS) work_on(i, kernel);
        __syncthreads();
    }
    if (threadIdx.x == 0) atomicSub(&live, 1);
}

__global__ void count_up(int own, volatile int *told, volatile int *result) {
    while (*told < 0) {}
    *result = max(own, 2 * *told);
}

template <typename Launch> void probe(const char *what, int delay_us, Launch launch) {
    static int zeros[N], times[N];
    cudaMemcpyToSymbol(members, zeros, 4), cudaMemcpyToSymbol(next_item, zeros, 4), cudaMemcpyToSymbol(team_size, zeros, 4);
    cudaMemcpyToSymbol(done_by, zeros, 8), cudaMemcpyToSymbol(times_done, zeros, sizeof zeros);
    cudaStream_t a = new_stream(), b = new_stream();
    cudaDeviceSynchronize();
    launch(0, a);
    usleep(delay_us);
    launch(1, b);
    int by[2], once = 0;
    cudaMemcpyFromSymbol(by, done_by, sizeof by), cudaMemcpyFromSymbol(times, times_done, sizeof times);
    for (int count : times) once += count == 1;
    printf("%s: %d items done once, the second kernel took %s\n", what, once, by[1] == 0 ? "none" : by[1] == by[0] ? "half" : "some");
}

int main() {
    warm_up();
    auto splitting = [](int kernel, cudaStream_t s) { split<<<1, THREADS, 0, s>>>(kernel, cycles_in(5)); };
    probe("joining in time", 1000, splitting);
    probe("joining too late", 8000, splitting);
    probe("claiming, late", 2000, [](int kernel, cudaStream_t s) { claim<<<1, THREADS, 0, s>>>(kernel, 1); });
    probe("claiming, too late", 20000, [](int kernel, cudaStream_t s) { claim<<<1, THREADS, 0, s>>>(kernel, 1); });
    probe("shrinking shares", 2000, [](int kernel, cudaStream_t s) { claim<<<1, THREADS, 0, s>>>(kernel, 6); });

    volatile int *told = (int *)pinned(12), *results = (int *)pinned(12);
    const int own[] = {5, 7, 30};
    cudaStream_t streams[] = {new_stream(), new_stream(), new_stream()};
    for (int k = 0; k < 3; k++) told[k] = -1;
    for (int k = 0; k < 3; k++) count_up<<<1, 1, 0, streams[k]>>>(own[k], told + k, results + k);
    for (int k = 0; k < 3; k++) {
        told[k] = k == 0 ? 0 : results[k - 1];
        cudaStreamSynchronize(streams[k]);
        printf("kernel %d reaches %d\n", k + 1, results[k]);
    }
}
