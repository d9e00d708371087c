// Refusal: stack
__device__ int next(int n) { return n < 0 ? 0 : next(n + 1) * next(n + 2); }
__global__ void start(int *result) { *result = next(0); }
int main() {
    int *result;
    cudaMalloc(&result, sizeof(int));
    start<<<1, 32>>>(result);
    return cudaDeviceSynchronize();
}
