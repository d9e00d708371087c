// The programs that are measured besides those in tests/speed.

import { withSpin } from "../browser/programs.ts";

/** Copies and kernels, in turn, in eight streams. */
export function manyOperations(count: number) {
  return withSpin(`    cudaStream_t streams[8];
    char *host, *device;
    cudaMallocHost(&host, 1 << 20);
    cudaMalloc(&device, 1 << 20);
    for (auto &stream : streams) cudaStreamCreate(&stream);
    for (int i = 0; i < ${count / 2}; i++) {
        int slice = i % 8 * 65536;
        cudaMemcpyAsync(device + slice, host + slice, 65536, cudaMemcpyHostToDevice, streams[i % 8]);
        spin<<<4, 128, 0, streams[i % 8]>>>(20000);
    }
    cudaDeviceSynchronize();`);
}

/** About 400 lines, all of which are compiled and few of which run. */
export const LONG = `#include <iostream>
#include <vector>
${Array.from(
  { length: 28 },
  (_, n) => `__global__ void scale${n}(float *values, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) values[i] = values[i] * ${n} + sinf(i);
}
void stage${n}(std::vector<float> &values) {
    float *device;
    size_t bytes = values.size() * sizeof(float);
    cudaMalloc(&device, bytes);
    cudaMemcpy(device, values.data(), bytes, cudaMemcpyHostToDevice);
    scale${n}<<<1, 32>>>(device, values.size());
    cudaMemcpy(values.data(), device, bytes, cudaMemcpyDeviceToHost);
    values.push_back(${n});
    std::cout << "stage " << ${n} << ": " << values.front() << std::endl;
}`,
).join("\n")}
int main(int argc, char **) {
    std::vector<float> values(4);
    if (argc > 1) { ${Array.from({ length: 28 }, (_, n) => `stage${n}(values);`).join(" ")} }
}
`;

export const WRITTEN_BYTES = 2 ** 29;

/** Writes half its bytes on the GPU and half on the host, in buffers that are four times as large. */
export const LARGE = `__global__ void fill(int *values) { int i = blockIdx.x * 256 + threadIdx.x; values[i] = i; }
int main() {
    const int count = ${WRITTEN_BYTES / 8};
    int *device, *host = (int *)malloc(16L * count);
    cudaMalloc(&device, 16L * count);
    fill<<<count / 256, 256>>>(device);
    cudaMemcpy(host, device, 4L * count, cudaMemcpyDeviceToHost);
    for (int i = 0; i < count; i++) host[i]++;
    printf("%d\\n", host[count - 1]);
}
`;

/** 2^20 blocks of 256 threads, with 4096 trips each. */
export const TRILLION = `__global__ void churn(float *values) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = values[i];
    for (int k = 0; k < 4096; k++) x = x * 0.999f + threadIdx.x;
    values[i] = x;
}
int main() {
    float *values;
    cudaMalloc(&values, 1 << 30);
    churn<<<1 << 20, 256>>>(values);
    cudaDeviceSynchronize();
}
`;

/** A builder document of 51 operations on buffers of 1 GB. */
export const FIFTY_STEPS = JSON.stringify({
  streamlanes: 1,
  title: "fifty.json",
  scenario: {
    streams: [1, 2, 3].map((id) => ({ id, name: `Stream ${id}` })),
    buffers: [1, 2, 3, 4, 5, 6].map((id) => ({ id, name: `b${id}`, memory: id > 3 ? "device" : "pinned", size: "1 GB" })),
    steps: Array.from({ length: 51 }, (_, index) => {
      const stream = (Math.floor(index / 3) % 3) + 1;
      const [host, device] = [{ buffer: stream }, { buffer: stream + 3 }];
      const kernel = { body: { timed: { time: "8 ms", reads: [device], writes: [device] } } };
      const actions = [{ copy: { from: host, to: device } }, { kernel }, { copy: { from: device, to: host } }];
      return { id: index + 1, in: { stream }, do: actions[index % 3] };
    }),
  },
});

/** A timing loop around a product of two matrices, with `before` ahead of each launch. */
export function likeLaunches(count: number, before = "") {
  return `const int N = 768;
__global__ void multiply(const float *a, const float *b, float *c) {
    int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < N; k++) sum += a[row * N + k] * b[k * N + column];
    c[row * N + column] = sum;
}
int main() {
    const size_t bytes = N * N * sizeof(float);
    float *host = (float *)malloc(bytes), *a, *b, *c;
    for (int i = 0; i < N * N; i++) host[i] = i % 7;
    cudaMalloc(&a, bytes), cudaMalloc(&b, bytes), cudaMalloc(&c, bytes);
    cudaMemcpy(a, host, bytes, cudaMemcpyHostToDevice), cudaMemcpy(b, host, bytes, cudaMemcpyHostToDevice);
    for (int i = 0; i < ${count}; i++) {
        ${before}
        multiply<<<dim3(N / 16, N / 16), dim3(16, 16)>>>(a, b, c);
    }
    cudaMemcpy(host, c, bytes, cudaMemcpyDeviceToHost);
    printf("corner %g\\n", host[0]);
}
`;
}

/** Everyday Thrust. All of it is compiled, and none of it runs. */
export const THRUST = `#include <iostream>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
int main(int argc, char **) {
    if (argc == 1) return 0;
    thrust::device_vector<float> x(1000), y(1000, 2);
    thrust::sequence(x.begin(), x.end());
    thrust::transform(x.begin(), x.end(), y.begin(), y.begin(), [] __device__(float a, float b) { return 2 * a + b; });
    thrust::sort(y.begin(), y.end());
    thrust::inclusive_scan(y.begin(), y.end(), x.begin());
    thrust::host_vector<float> host = x;
    std::cout << host.back() << " " << thrust::reduce(y.begin(), y.end()) << std::endl;
}
`;
