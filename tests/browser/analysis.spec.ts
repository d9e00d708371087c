import { readFileSync } from "node:fs";
import { type App, expect, test } from "./app";
import { withSpin } from "./programs";

const timed = (regions: object = {}) => ({ kernel: { body: { timed: { time: "8 ms", ...regions } } } });
const copy = (from: number, to: number) => ({ copy: { from: { buffer: from }, to: { buffer: to } } });
const buffer = (id: number, name: string, memory: string) => ({ id, name, memory, size: "64 MB" });
const streams = (count: number) => Array.from({ length: count }, (_, i) => ({ id: i + 1, name: `s${String(i + 1)}` }));

async function open(app: App, scenario: object, settings: object = {}) {
  const document = { streamlanes: 1, title: "Test", settings: { ideal_units: true, ...settings }, scenario };
  await app.open({ "test.streamlanes.json": JSON.stringify(document) });
  await expect(app.title).toHaveValue("Test");
  await app.settled();
}

async function tab(app: App, name: string) {
  await app.page.getByRole("tab", { name }).click();
  const panel = app.page.getByRole("complementary", { name: "Details" }).getByRole("tabpanel");
  await expect(panel.locator("[aria-busy=true]")).toHaveCount(0, { timeout: 60_000 });
  return panel;
}

/** Two uploads that take turns; a kernel follows the second. */
const TURNS = {
  streams: streams(2),
  buffers: [buffer(1, "a", "pinned"), buffer(2, "a", "device"), buffer(3, "b", "pinned"), buffer(4, "b", "device")],
  steps: [
    { id: 1, in: { stream: 1 }, do: copy(1, 2) },
    { id: 2, in: { stream: 2 }, do: copy(3, 4) },
    { id: 3, name: "Work", in: { stream: 2 }, do: timed({ reads: [{ buffer: 4 }] }) },
  ],
};

test.beforeEach(({ app }) => app.visit());

test("the advice buttons alone take a serialized pipeline to full overlap", async ({ app }) => {
  test.slow();
  const steps = [
    { id: 2, in: "chunk", do: copy(1, 2) },
    { id: 3, in: { stream: 9 }, do: timed({ reads: [{ buffer: 2 }], writes: [{ buffer: 2 }] }) },
    { id: 4, in: "chunk", do: copy(2, 1) },
    { id: 5, in: "chunk", do: { synchronize: {} } },
  ];
  const scenario = {
    streams: [{ id: 9, name: "Default stream", kind: "default" }, ...streams(4)],
    buffers: [buffer(1, "a", "pageable"), buffer(2, "a", "device")],
    steps: [{ id: 1, do: { chunks: { count: 4, streams: [1, 2, 3, 4], order: "depth-first", steps } } }],
  };
  await open(app, scenario);
  await expect(app.total).toHaveText("12 units");
  for (let round = 0; round < 5; round++) {
    const repair = (await tab(app, "Findings")).locator(".repair").first();
    if (!(await repair.isVisible())) break;
    const promised = /(\d+ units)(, .* faster)?$/.exec(await repair.innerText())?.[1] ?? "no figure";
    await repair.getByRole("button").click();
    await app.settled();
    await expect(app.total).toHaveText(promised);
  }
  await expect(app.total).toHaveText("6 units");
  await expect(await tab(app, "Findings")).toContainText("Nothing to mend");
});

test("a chain of causes is walked by key, and drawn", async ({ app }) => {
  await open(app, TURNS);
  const why = await tab(app, "Why");
  await expect(why.getByRole("region", { name: "Lower bound" })).toContainText("2 units");
  const plain = await app.picture();
  await app.page.keyboard.press("c");
  await expect.poll(() => app.picture()).not.toBe(plain);

  await app.page.keyboard.press("y");
  await expect(why.getByRole("heading", { level: 3 })).toHaveText("Work");
  await expect(why.locator(".chain li")).toHaveText(["stream order Upload b (s2)", "engine busy Upload a (s1)"]);
  await expect(why.locator(".order li")).toHaveText(["1 must precede", "1 may overlap", "0 must follow"]);
  await app.page.keyboard.press("y");
  await expect(why).toContainText("It waited 1 unit for the upload engine, busy with Upload a (s1).");
  await app.page.keyboard.press("n");
  await expect(why.getByRole("heading", { level: 3 })).toHaveText("Work");
});

test("a selected kernel says what bounds it, and leads to the line that loses most", async ({ app }) => {
  await app.run(`__global__ void scatter(float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i % 512 * 512 + i / 512] = i;
}
int main() {
    float *out;
    cudaMalloc(&out, 1 << 20);
    scatter<<<1024, 256>>>(out);
    cudaDeviceSynchronize();
}`);
  const why = await tab(app, "Why");
  await app.page.keyboard.press("y");
  const bound = why.getByRole("region", { name: "What bounds it" });
  await expect(bound).toContainText("bound by the traffic between its SMs and the L2 cache");
  await expect(bound).toContainText("Line 3 writes 32 sectors a warp, where 4 would do.");
  await expect(bound).toContainText("Occupancy 100%");
  await expect(bound.getByRole("img", { name: "Roofline" })).toBeVisible();
  await bound.getByRole("button", { name: "Line 3" }).click();
  await expect(app.editor).toBeFocused();
});

test("a click on a gap says why the engine was idle", async ({ app }) => {
  await open(app, TURNS);
  const lane = await app.timeline.locator(".lane-title", { hasText: "Compute" }).boundingBox();
  if (!lane) throw new Error("there is no Compute lane");
  await app.page.mouse.click(lane.x + lane.width + 60, lane.y + lane.height / 2);
  const why = await tab(app, "Why");
  await expect(why).toContainText("Its next operation, Work (s2), waited 2 units for Upload b (s2)");
});

test("a race is shown going wrong, explained offline, and mended with a wait", async ({ app }) => {
  const steps = [TURNS.steps[0], { id: 3, name: "Work", in: { stream: 2 }, do: timed({ reads: [{ buffer: 2 }] }) }];
  await open(app, { ...TURNS, steps });
  const race = (await tab(app, "Findings")).locator("[data-kind=race]");
  await expect(race).toContainText("Upload a (s1) writes");
  await race.getByText("What this means").click();
  await expect(race).toContainText("A sleep orders nothing");

  await app.button("Show it going wrong").click();
  await expect(app.timeline).toContainText("one of the orders that CUDA allows");
  await expect(app.total).toHaveText("2 units");
  await app.button("Back to the GPU's own order").click();
  await app.button("Make Work wait for Upload a").click();
  await app.settled();
  await expect(await tab(app, "Findings")).toContainText("No race");
});

test("a deadlock is drawn as a cycle", async ({ app }) => {
  await app.run(`__global__ void await(volatile int *flag) { while (*flag == 0) {} }
int main() {
    int *flag;
    cudaMallocHost(&flag, 4);
    *flag = 0;
    await<<<1, 1>>>(flag);
    cudaDeviceSynchronize();
    *flag = 1;
}`);
  const cycle = (await tab(app, "Findings")).locator(".cycle > li");
  await expect(cycle.filter({ hasText: /(:|line )6/ })).toHaveCount(1);
  await expect(cycle.filter({ hasText: /(:|line )7/ })).toHaveCount(1);
});

test("a program's repair is a diff, and Apply is one edit", async ({ app }) => {
  await app.run(
    withSpin(`    cudaStream_t a, b;
    cudaStreamCreate(&a);
    cudaStreamCreate(&b);
    spin<<<1, 32, 0, a>>>(2000000);
    spin<<<1, 32>>>(2000000);
    spin<<<1, 32, 0, b>>>(2000000);
    cudaDeviceSynchronize();`),
  );
  const advice = (await tab(app, "Findings")).locator("[data-kind=default-stream]");
  await expect(advice).toContainText(/(2\.9\d|3)× faster/);
  await expect(advice.locator("del")).toHaveText("spin<<<1, 32>>>(2000000);");
  await advice.getByRole("button", { name: "Apply" }).click();
  await expect(app.total).toHaveText(/^1\.0\d ms$/);
  await expect(app.editor).toContainText("spin<<<1, 32, 0, stream>>>(2000000);");
  await app.button("Undo").click();
  await expect(app.total).toHaveText(/^3\.0\d ms$/);
  await expect(app.editor).not.toContainText("cudaStreamCreate(&stream)");
});

test("Apply alone takes a serial pipeline to full overlap, and it is still that program", async ({ app }) => {
  test.slow();
  const original = readFileSync(new URL("../verdicts/serial_pipeline.cu", import.meta.url), "utf8");
  await app.run(original);
  const findings = (await tab(app, "Findings")).getByRole("list", { name: "Findings" });
  for (const added of ["cudaMallocHost(&h, N * sizeof(float));", "work<<<C / 256, 256, 0, s[k]>>>(d + k * C, C);"]) {
    const edit = findings.getByRole("group").filter({ has: app.page.locator("ins", { hasText: added }) });
    await edit.getByRole("button", { name: "Apply" }).click({ timeout: 90_000 });
    await expect(app.editor).toContainText(added);
    await app.settled();
  }
  await expect(findings.locator("[data-kind]")).toHaveCount(0);
  const edited = original
    .replace("h = (float *)malloc(N", "cudaMallocHost(&h, N")
    .replace("<<<C / 256, 256>>>", "<<<C / 256, 256, 0, s[k]>>>");
  expect(await app.editor.locator(".cm-line").allTextContents()).toEqual(edited.split("\n"));
  // The busiest engine never rests, but for one chunk that fills the pipeline and drains it.
  const microseconds = (text: string | null | undefined) => parseFloat(text ?? "") * (text?.endsWith("ms") ? 1000 : 1);
  const stages = (await app.table()).slice(-3).map((row) => microseconds(row[6]));
  const least = stages.reduce((sum, length) => sum + length) + 3 * Math.max(...stages);
  expect(microseconds(await app.total.textContent())).toBeLessThan(1.12 * least);
});

test("every possible output is listed, played and shared, and a typed one is judged", async ({ app }) => {
  await app.run(`#include <cstdio>
__global__ void say(char letter) { printf("%c\\n", letter); }
int main() {
    cudaStream_t a, b;
    cudaStreamCreate(&a);
    cudaStreamCreate(&b);
    say<<<1, 1, 0, a>>>('A');
    say<<<1, 1, 0, a>>>('B');
    say<<<1, 1, 0, b>>>('C');
    cudaDeviceSynchronize();
}`);
  const possible = await tab(app, "Possible");
  await expect(possible).toContainText("3 possible outputs: the list is complete at operation granularity.");
  await possible.getByText("Is this output possible?").click();
  await possible.getByLabel("An output").fill("B\nA\nC\n");
  await app.button("Ask").click();
  await expect(possible.locator(".verdict")).toContainText("Impossible");

  await possible.locator(".outcomes li", { hasText: /^C\s+A\s+B/ }).getByRole("button", { name: "Play" }).click();
  const link = await app.share();
  await app.page.goto("about:blank");
  await app.visit(link);
  await expect(await app.output()).toHaveText("C\nA\nB\n");
});

test("one click loads a program's kernels first", async ({ app }) => {
  await app.run(`template <int N> __global__ void spin() { for (long long t = clock64(); clock64() - t < 1980000;) {} }
int main() {
    cudaStream_t a, b;
    cudaStreamCreate(&a);
    cudaStreamCreate(&b);
    spin<0><<<1, 32, 0, a>>>();
    spin<1><<<1, 32, 0, b>>>();
    cudaDeviceSynchronize();
}`);
  await expect(app.total).toHaveText(/^2(\.0\d)? ms$/);
  const advice = (await tab(app, "Findings")).locator("[data-kind=lazy-loading]");
  await advice.getByRole("button", { name: "Apply" }).click();
  await expect(app.total).toHaveText(/^1(\.0\d)? ms$/);
  await expect(app.editor).toContainText("cudaFuncGetAttributes(&attributes, spin<1>);");
});

test("a program that reads gets a box for its input, which a reload keeps", async ({ app, page }) => {
  const box = page.getByLabel("Standard input");
  await app.run(`int main() { puts("quiet"); }`);
  await app.output();
  await expect(box).toHaveCount(0);
  await app.run(`int main() { int n = 0; scanf("%d", &n); printf("twice: %d\\n", 2 * n); }`, "reads.cu");
  await app.output();
  await box.pressSequentially("210", { delay: 150 });
  await expect(app.region("Output")).toContainText("twice: 420");
  await page.reload();
  await app.output();
  await expect(box).toHaveValue("210");
});
