#include <chrono>
#include <unistd.h>
const size_t M = 1 << 20;
int khz, sms;
__global__ void spin(long long cycles, char *data) {
    if (data) WRITES(data, 64 * M);
    long long start = clock64();
    while (clock64() - start < cycles) {}
}
__global__ void sum(char *data, size_t bytes) { READS(data, bytes); }
__global__ void clear(char *data, size_t bytes) { WRITES(data, bytes); }
void busy(cudaStream_t stream, char *data = 0) { spin<<<1, 256, 0, stream>>>(khz, data); }
void fill(cudaStream_t stream) { spin<<<sms * 8, 256, 0, stream>>>(khz, 0); }
void work(void *) { usleep(1000); }
double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }
#define UP(at, s) cudaMemcpyAsync(d + (at) * 64 * M, h + (at) * 64 * M, 64 * M, cudaMemcpyHostToDevice, s)
#define DOWN(at, s) cudaMemcpyAsync(h + (at) * 64 * M, d + (at) * 64 * M, 64 * M, cudaMemcpyDeviceToHost, s)
#define EACH for (int i = 0; i < 4; i++)
int main() {
    cudaStream_t s[4];
    cudaEvent_t e[4];
    EACH cudaStreamCreate(&s[i]);
    EACH cudaEventCreate(&e[i]);
    char *d, *other, *h;
    float ms;
    cudaMalloc(&d, 256 * M);
    cudaMalloc(&other, 256 * M);
    cudaMallocHost(&h, 256 * M);
    cudaDeviceGetAttribute(&khz, cudaDevAttrClockRate, 0);
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
