#include <stdio.h>

const int N = 1024;

__global__ void add(const float *a, volatile float *sum, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int repeat = 0; repeat < n; repeat++) sum[i] += a[i];
}

// Every element of a is 1, so the sums count the additions.
double additions(int streamCount) {
    static float host[N];
    float *a, *sum;
    cudaMalloc(&a, sizeof host);
    cudaMalloc(&sum, sizeof host);
    for (float &value : host) value = 1;
    cudaMemcpy(a, host, sizeof host, cudaMemcpyHostToDevice);
    cudaMemset(sum, 0, sizeof host);

    int n = N / streamCount;
    for (int i = 0; i < streamCount; i++) {
        cudaStream_t stream;
        cudaStreamCreate(&stream);
        add<<<n / 128, 128, 0, stream>>>(a + i * n, sum + i * n, n);
        cudaStreamDestroy(stream);
    }

    cudaMemcpy(host, sum, sizeof host, cudaMemcpyDeviceToHost);
    double total = 0;
    for (float value : host) total += value;
    return total;
}

int main() {
    double whole = additions(1);
    printf("four streams did %.0f%% of the work\n", 100 * additions(4) / whole);
}
