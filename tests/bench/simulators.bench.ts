// Other ways to run a kernel without a GPU, where they are installed. They get smaller sizes than
// tests/speed has, so all are compared by the time for one step: a thread of saxpy, or a
// multiplication of the tiled product.

import { test } from "@playwright/test";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Engine, report, speedFiles, timeNative } from "./measure.ts";

const FOLDER = join(import.meta.dirname, "simulators");
const PYTHON = process.env.PYTHON ?? "python3";

const floats = (count: number) => `<size=${4 * count} float fill=1>`;

const KERNELS = [
  {
    name: "saxpy",
    file: "saxpy",
    steps: (size: number) => size,
    ourSteps: 100 * 2 ** 22,
    numbaSize: 2 ** 13,
    oclgrindSize: 2 ** 20,
    launch: (n: number) => [`${n} 1 1`, "256 1 1", floats(n), floats(n), floats(1), `<size=4 int fill=${n}>`],
  },
  {
    name: "matmul",
    file: "tiled_matmul",
    steps: (size: number) => size ** 3,
    ourSteps: 768 ** 3,
    numbaSize: 48,
    oclgrindSize: 128,
    launch: (n: number) => [`${n} ${n} 1`, "16 16 1", ...[n, n, n].map(() => floats(n * n)), `<size=4 int fill=${n}>`],
  },
];

function reportStep(what: string, seconds: number, steps: number) {
  report(what, `${Number(((seconds / steps) * 1e9).toPrecision(2))} ns a step`, "none");
}

for (const kernel of KERNELS) {
  test(`${kernel.name} in Streamlanes`, async ({ browser, page }) => {
    const { seconds } = await (await Engine.open(browser, page)).run(speedFiles(kernel.file), { runs: 2 });
    reportStep(`${kernel.file} in Streamlanes`, seconds, kernel.ourSteps);
  });

  test(`${kernel.name} in Numba`, () => {
    test.skip(spawnSync(PYTHON, ["-c", "import numba"]).status !== 0, "Numba is not installed");
    const script = [join(FOLDER, "kernels.py"), kernel.name, String(kernel.numbaSize)];
    const run = spawnSync(PYTHON, script, { encoding: "utf8", env: { ...process.env, NUMBA_ENABLE_CUDASIM: "1" } });
    reportStep(`${kernel.file} in Numba's simulator`, parseFloat(run.stdout), kernel.steps(kernel.numbaSize));
  });

  test(`${kernel.name} in Oclgrind`, () => {
    test.skip(spawnSync("oclgrind-kernel", ["--version"]).status !== 0, "Oclgrind is not installed");
    const simulation = test.info().outputPath("kernel.sim");
    writeFileSync(simulation, [join(FOLDER, "kernels.cl"), kernel.name, ...kernel.launch(kernel.oclgrindSize), ""].join("\n"));
    reportStep(`${kernel.file} in Oclgrind`, timeNative("oclgrind-kernel", simulation), kernel.steps(kernel.oclgrindSize));
  });
}
