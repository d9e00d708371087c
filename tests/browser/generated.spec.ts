// The code that the engine compiles must give the same replies as its interpreters, byte for byte:
// output, faults, times and races. GENERATED_CASES=300 searches longer.

import { expect, type Page, test } from "@playwright/test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { randomProgram } from "./random-kernels.ts";

const CASES = Number(process.env.GENERATED_CASES ?? 12);
const LANGUAGE = join(import.meta.dirname, "../conformance/language");

interface EngineModule {
  default(): Promise<unknown>;
  Engine: new (send: (reply: Uint8Array) => void, died: () => void) => { receive(request: string): void; work(): boolean };
  Generate: Record<"Never" | "AtOnce", number>;
  generate_code(when: number): void;
  generated_modules(): Uint32Array;
}

async function runBothWays(request: string) {
  const module = (await import(new URL("engine.js", location.href).href)) as EngineModule;
  await module.default();
  // With a clock that stands still, no replies report progress.
  Date.now = performance.now = () => 0;
  const [linkedBefore = 0] = module.generated_modules();
  const replies = [module.Generate.Never, module.Generate.AtOnce].map((when) => {
    let text = "";
    const engine = new module.Engine((reply) => (text += new TextDecoder("latin1").decode(reply)), console.error);
    module.generate_code(when);
    engine.receive(request);
    while (engine.work());
    return text;
  });
  const [linked = 0, refused] = module.generated_modules();
  return { same: replies[0] === replies[1], reply: replies[0], linked: linked - linkedBefore, refused };
}

async function compare(page: Page, text: string, { races = false } = {}) {
  const job = { files: [{ name: "main.cu", text }], settings: {} };
  const request = races ? { Inquire: { id: 1, job, inquiry: "Hazards" } } : { Run: { id: 1, job, compute_everything: true } };
  const outcome = await page.evaluate(runBothWays, JSON.stringify(request));
  expect(outcome, text).toMatchObject({ same: true, refused: 0 });
  return outcome;
}

test.beforeEach(({ page }) => page.goto("assets/worker.js"));

test("random kernels and host loops", async ({ page }) => {
  test.setTimeout(CASES * 15_000);
  for (let seed = 0; seed < CASES; seed++) {
    const { reply, linked } = await compare(page, randomProgram(seed));
    expect(reply).toMatch(/cudaSuccess[^]*checksum \d/);
    expect(linked).toBeGreaterThan(5);
  }
});

test("the conformance programs of the language", async ({ page }) => {
  let linked = 0;
  for (const name of readdirSync(LANGUAGE).filter((file) => file.endsWith(".cu"))) {
    linked += (await compare(page, readFileSync(join(LANGUAGE, name), "utf8"))).linked;
  }
  expect(linked).toBeGreaterThan(20);
});

// The line shown for host work is a sample, taken where a slice of fuel ends, so these loops fit in one slice.
test("a host loop that draws random numbers", async ({ page }) => {
  const { reply, linked } = await compare(page, `int main() {
      double sum = 0;
      for (int i = 0; i < 15000; i++) sum += rand() % 7 + drand48() * (lrand48() & 3);
      for (int i = 0; i < 15000; i++) sum += rand() & 0;
      for (int i = 0; i < 15000; i++) sum += drand48() > 2;
      printf("next %d, sum %f, %ld\\n", rand(), sum, lrand48());
  }`);
  expect(reply).toMatch(/next \d+, sum 5[56]\d{3}\./);
  expect(linked).toBeGreaterThan(0);
});

/** The host may read at any address. Its last ten trips each find the 1 of `data[1]` as their highest byte. */
function sumOfMisalignedReads() {
  let sum = 0;
  for (let i = 0; i < 5010; i++) sum = (Math.imul(sum, 3) + i + (i < 5000 ? 0 : 1 << 24)) | 0;
  return sum;
}

const FAULTS = {
  "a read past the end": ["sum += data[i];", /past the end/],
  "a write past the end": ["data[i] = i;", /past the end/],
  "a misaligned read": ["sum += *(int *)((char *)data + i / 5000);", /offset 1 of .* is not aligned to 4 bytes/],
  "a division by zero": ["sum += 7 / (5000 - i);", /division by zero/],
} as const;

for (const [name, [statement, message]] of Object.entries(FAULTS)) {
  for (const call of ["work(data, 0, 1)", "kernel<<<3, 1>>>(data)", "kernel<<<3, 512>>>(data)"]) {
    test(`${name} late in the loop of ${call}`, async ({ page }) => {
      const source = `__host__ __device__ void work(int *data, int first, int step) {
            int sum = 0;
            for (int i = first; i < 5010; i += step) { sum = sum * 3 + i; ${statement} }
            if (first == 0) data[2] = sum;
        }
        // The first two blocks are probed for their cost, and so interpreted.
        __global__ void kernel(int *data) { if (blockIdx.x == 2) work(data, threadIdx.x, blockDim.x); }
        int main() {
            int *data; cudaMallocHost(&data, 20000); data[0] = 0; data[1] = 1;
            ${call}; cudaDeviceSynchronize();
            printf("sum %d\\n", data[2]);
        }`;
      const { reply, linked } = await compare(page, source);
      if (name === "a misaligned read" && call.startsWith("work")) {
        expect(reply).toContain(`sum ${sumOfMisalignedReads()}\n`);
        expect(reply).not.toMatch(message);
      } else {
        expect(reply).toMatch(message);
      }
      expect(linked).toBeGreaterThan(0);
    });
  }
}

for (const index of ["i", "i * 7919 % 50000"]) {
  test(`a race on one element of a host loop over data[${index}]`, async ({ page }) => {
    const source = (cell: number) => `__global__ void poke(int *data) { data[${cell}] = 1; }
      int main() {
          int *data; cudaMallocHost(&data, 400000);
          poke<<<1, 1>>>(data);
          for (int i = 0; i < 50000; i++) data[${index}] += i;
          cudaDeviceSynchronize();
      }`;
    const [racing, apart] = [await compare(page, source(49_999), { races: true }), await compare(page, source(50_000), { races: true })];
    expect(racing.reply).toContain("poke");
    expect(apart.reply).not.toContain("poke");
    expect(racing.linked).toBeGreaterThan(0);
  });
}
