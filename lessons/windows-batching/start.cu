#include <chrono>
#include <stdio.h>
#include <thread>

// Keeps one place on the GPU busy for a number of clock cycles.
__global__ void spin(long long cycles) {
    long long start = clock64();
    while (clock64() - start < cycles) {}
}

int main() {
    using namespace std::chrono;
    int cyclesPerMs;
    cudaDeviceGetAttribute(&cyclesPerMs, cudaDevAttrClockRate, 0);
    cudaStream_t stream;
    cudaStreamCreate(&stream);

    auto start = steady_clock::now();
    spin<<<1, 1, 0, stream>>>(2LL * cyclesPerMs);
    std::this_thread::sleep_for(milliseconds(3));
    cudaStreamSynchronize(stream);
    printf("about %.0f ms\n", duration<double, std::milli>(steady_clock::now() - start).count());
}
