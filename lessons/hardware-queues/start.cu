const int STREAMS = 4;

__global__ void first(int *out) { *out = 1; }
__global__ void second(int *out) { *out += 2; }
__global__ void third(int *out) { *out *= 3; }

int main() {
    int *out;
    cudaMalloc(&out, STREAMS * sizeof(int));
    cudaStream_t streams[STREAMS];
    for (int i = 0; i < STREAMS; i++) cudaStreamCreate(&streams[i]);

    for (int i = 0; i < STREAMS; i++) {
        first<<<1, 1, 0, streams[i]>>>(out + i);
        second<<<1, 1, 0, streams[i]>>>(out + i);
        third<<<1, 1, 0, streams[i]>>>(out + i);
    }
    cudaDeviceSynchronize();
}
