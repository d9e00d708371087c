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

/** On a GPU with one copy queue, the second upload is stuck behind the first stream's download. */
export const TWO_STREAMS = `__global__ void add(float *p) { p[threadIdx.x] += 1.5f; }
int main() {
    float *h, *a, *b;
    cudaStream_t s, t;
    cudaStreamCreate(&s); cudaStreamCreate(&t);
    cudaMallocHost(&h, 800); cudaMalloc(&a, 400); cudaMalloc(&b, 400);
    printf("before\\n");
    cudaMemcpyAsync(a, h, 400, cudaMemcpyHostToDevice, s);
    add<<<1, 100, 0, s>>>(a);
    cudaMemcpyAsync(h, a, 400, cudaMemcpyDeviceToHost, s);
    cudaMemcpyAsync(b, h + 100, 400, cudaMemcpyHostToDevice, t);
    cudaDeviceSynchronize();
    printf("after\\n");
}`;

/** A builder document with half as many buffers as steps: an upload, a kernel, a download and an event for each pair. */
export function manySteps(count: number) {
  const buffers = Array.from({ length: count / 2 }, (_, index) => ({
    id: index + 1,
    name: `b${index >> 1}`,
    memory: index % 2 ? "device" : "pinned",
    size: "1 MB",
  }));
  const steps = Array.from({ length: count }, (_, index) => {
    const pair = index >> 2;
    const [host, device] = [{ buffer: 2 * pair + 1 }, { buffer: 2 * pair + 2 }];
    const kernel = { body: { timed: { time: "100 us", reads: [device], writes: [device] } } };
    const event = pair % 2 ? { wait: { record: index - 3 } } : { record: {} };
    const actions = [{ copy: { from: host, to: device } }, { kernel }, { copy: { from: device, to: host } }, event];
    return { id: index + 1, in: { stream: (pair % 4) + 1 }, do: actions[index % 4] };
  });
  const streams = [1, 2, 3, 4].map((id) => ({ id, name: `Stream ${id}` }));
  return JSON.stringify({ streamlanes: 1, title: `${count}.json`, scenario: { streams, buffers, steps } });
}
