__device__ void spin(long long cycles) {
    long long start = clock64();
    while (clock64() - start < cycles) {}
}

__global__ void first(long long cycles) { spin(cycles); }
__global__ void second(long long cycles) { spin(cycles); }

int main() {
    int kilohertz;
    cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0);
    long long tenMs = 10LL * kilohertz;
    cudaStream_t a, b;
    cudaStreamCreate(&a);
    cudaStreamCreate(&b);

    for (int round = 0; round < 2; round++) {
        first<<<1, 32, 0, a>>>(tenMs);
        second<<<1, 32, 0, b>>>(tenMs);
        cudaDeviceSynchronize();
    }
}
