import { expect, test } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { Engine, readSpeed, report, SPEED, speedFiles, timeNative } from "./measure.ts";
import { LARGE, likeLaunches, LONG, manyOperations, THRUST, TRILLION, WRITTEN_BYTES } from "./programs.ts";

const KERNELS = ["gather", "histogram", "mandelbrot", "one_thread", "particles", "saxpy", "stencil", "tiled_matmul", "trigonometry"];

const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(0)} MB`;
const percent = (part: number) => `${(100 * part).toFixed(0)}%`;
const ratios = new Map<string, number>();

for (const name of [...KERNELS, "host_loops"]) {
  test(`${name} against g++`, async ({ browser, page }, info) => {
    const program = info.outputPath(name);
    execFileSync(process.env.CXX ?? "g++", ["-O2", "-x", "c++", join(SPEED, `${name}.cu`), "-o", program]);
    const engine = await Engine.open(browser, page);
    const { seconds, reply } = await engine.run(speedFiles(name));
    expect(reply).toContain(readSpeed(`${name}.out`));
    const native = timeNative(program);
    ratios.set(name, seconds / native);
    const figure = `${(seconds / native).toFixed(1)}x (${seconds.toFixed(2)} s against ${native.toFixed(2)} s)`;
    report(name, figure, name === "host_loops" ? "2x" : "2.5x");
    const [plain, checked] = await engine.inTurns(speedFiles(name), [{}, { races: true }]);
    report(`${name} with all checks, against without`, `${(checked.seconds / plain.seconds).toFixed(1)}x`, "3x");
  });
}

test("the mean of the kernels against g++", () => {
  const product = KERNELS.reduce((product, name) => product * (ratios.get(name) ?? NaN), 1);
  report(`Geometric mean of ${KERNELS.join(", ")}`, `${(product ** (1 / KERNELS.length)).toFixed(2)}x`, "1x");
});

test("counting for the kernel model", async ({ browser, page }) => {
  const engine = await Engine.open(browser, page);
  let product = 1;
  for (const name of KERNELS) {
    const [counted, uncounted] = await engine.inTurns(speedFiles(name), [{}, { counts: false }]);
    expect(uncounted.reply).toContain(readSpeed(`${name}.out`));
    product *= uncounted.seconds / counted.seconds;
    report(`The speed that counting takes from ${name}`, percent(1 - uncounted.seconds / counted.seconds), "20%");
  }
  report("The same in the geometric mean", percent(1 - product ** (1 / KERNELS.length)), "20%");
});

test("compiling", async ({ browser, page }) => {
  const { seconds } = await (await Engine.open(browser, page)).run({ "main.cu": LONG }, { repeats: 10 });
  report("Compile 400 lines with iostream and vector", `${(seconds * 1000).toFixed(0)} ms`, "100 ms");
});

test("compiling Thrust", async ({ browser, page }) => {
  const engine = await Engine.open(browser, page);
  const first = await engine.run({ "main.cu": THRUST }, { runs: 1 });
  const { seconds } = await engine.run({ "main.cu": THRUST }, { repeats: 5 });
  const figure = `${(seconds * 1000).toFixed(0)} ms (${(first.seconds * 1000).toFixed(0)} ms with the engine's start)`;
  report("Compile a program with five of Thrust's algorithms", figure, "300 ms");
});

for (const [what, before] of [
  ["like launches", ""],
  [
    "like launches with an upload and a memset before each",
    "cudaMemcpy(a, host, bytes, cudaMemcpyHostToDevice), cudaMemset(c, 0, bytes);",
  ],
] as const) {
  test(what, async ({ browser, page }) => {
    const engine = await Engine.open(browser, page);
    const one = await engine.run({ "main.cu": likeLaunches(1, before) });
    const many = await engine.run({ "main.cu": likeLaunches(100, before) });
    expect(many.reply).toContain(/corner \d+/.exec(one.reply)?.[0] ?? "a value");
    report(`100 ${what}, against one`, `${(many.seconds / one.seconds).toFixed(1)}x`, "2x");
  });
}

test("estimating", async ({ browser, page }) => {
  const engine = await Engine.open(browser, page);
  const { seconds } = await engine.run({ "main.cu": TRILLION }, { everything: false, runs: 1 });
  report("A timeline for 10^12 thread-trips", `${seconds.toFixed(1)} s`, "5 s");
});

test("many races", async ({ browser, page }) => {
  const engine = await Engine.open(browser, page);
  const check = async (stride: number) => {
    const launches = Array.from({ length: 200 }, (_, i) => `add<<<4, 64, 0, streams[${i}]>>>(data + ${i * stride});`);
    const text = `__global__ void add(int *data) { data[blockIdx.x * 64 + threadIdx.x] += 1; }
int main() {
    int *data;
    cudaMalloc(&data, 200 * 1024);
    cudaStream_t streams[200];
    for (cudaStream_t &stream : streams) cudaStreamCreate(&stream);
    ${launches.join("\n    ")}
    cudaDeviceSynchronize();
}`;
    return (await engine.run({ "main.cu": text }, { races: true, repeats: 5 })).seconds;
  };
  const [racing, raceFree] = [await check(0), await check(256)];
  report("Checking 200 racing kernels, against race-free ones", `${(racing / raceFree).toFixed(1)}x`, "10x");
});

test("many operations", async ({ browser, page }) => {
  const engine = await Engine.open(browser, page);
  const few = await engine.run({ "main.cu": manyOperations(10_000) });
  const many = await engine.run({ "main.cu": manyOperations(100_000) });
  report("100,000 operations", `${many.seconds.toFixed(2)} s, ${megabytes(many.heapBytes)}`, "2 s");
  const growth = [many.seconds / few.seconds, many.heapBytes / few.heapBytes].map((it) => `${it.toFixed(1)}x`);
  report("Time and memory for ten times the operations", growth.join(", "), "12x");
});

test("memory", async ({ browser, page }) => {
  const { heapBytes } = await (await Engine.open(browser, page)).run({ "main.cu": LARGE }, { runs: 1 });
  report(`Heap after writing ${megabytes(WRITTEN_BYTES)}`, megabytes(heapBytes), megabytes(1.2 * WRITTEN_BYTES + 1e8));
});
