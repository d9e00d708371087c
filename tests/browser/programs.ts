// Small programs that the tests open.

export const HELLO = `#include <cstdio>
__global__ void hello() { printf("thread %d\\n", threadIdx.x); }
int main() {
    hello<<<1, 2>>>();
    cudaDeviceSynchronize();
}
`;

/** A program whose main() is `body`, after a kernel spin(cycles) that only takes time. */
export function withSpin(body: string) {
  return `#include <cstdio>
__global__ void spin(long long cycles) { long long start = clock64(); while (clock64() - start < cycles) {} }
int main(int argc, char **argv) {
${body}
}
`;
}

/** Never ends, and cannot be skipped over as a wait or be estimated. */
export const ENDLESS = withSpin(`    printf("started\\n");
    for (;;) {
        spin<<<1, 1>>>(1000);
        cudaDeviceSynchronize();
        for (int i = 0; i < 20000; i++) srand(rand());
    }`);

/** Far more arithmetic than a browser does in a few seconds. */
export const HEAVY = `#include <cstdio>
__global__ void churn(float *values) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = i;
    for (int k = 0; k < 20000; k++) x = x * 0.999f + 1;
    values[i] = x;
}
int main() {
    float *values, last;
    cudaMalloc(&values, 4 << 24);
    churn<<<1 << 16, 256>>>(values);
    cudaMemcpy(&last, values + (1 << 24) - 1, 4, cudaMemcpyDeviceToHost);
    printf("%g\\n", last);
}
`;
