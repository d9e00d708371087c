// The page says only what it knows, and only of the document on screen.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type App, expect, test } from "./app.ts";
import { ENDLESS, HEAVY, withSpin } from "./programs.ts";

test.beforeEach(({ app }) => app.visit());

const PRINTS = withSpin(`puts("the first program"); spin<<<1, 1>>>(100000); cudaDeviceSynchronize();`);

function program(name: string) {
  return readFileSync(join(import.meta.dirname, "../verdicts", name), "utf8");
}

async function tab(app: App, name: string) {
  await app.page.getByRole("tab", { name }).click();
  return app.page.getByRole("tabpanel", { name });
}

/** Edits the open program, which is not the same as opening another. */
async function retype(app: App, source: string) {
  await app.region("Code").locator(".cm-content").click();
  await app.page.keyboard.press("ControlOrMeta+a");
  await app.page.keyboard.press("Delete");
  await app.page.keyboard.insertText(source);
}

test("an estimate withholds what it does not know, until the true run replaces it", async ({ app }) => {
  await app.run(`#include <cstdio>
__global__ void churn(unsigned *values) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, x = i;
    for (int k = 0; k < 12000; k++) x = x * 1664525u + 1013904223u;
    values[i] = x | 1;
}
int main() {
    const int n = 3 << 20;
    unsigned *values, last;
    cudaMalloc(&values, 4 * n);
    puts("begun");
    churn<<<n / 256, 256>>>(values);
    cudaMemcpy(&last, values + n - 1, 4, cudaMemcpyDeviceToHost);
    printf("low bit %u\\n", last & 1);
}`);
  const output = await app.output();
  await expect(output).toContainText(/^begun\s+The host uses a value that was not computed after line 13/);
  await expect(app.total).toContainText("about");
  await expect(output).toHaveText(/^begun\s+low bit 1\s*$/, { timeout: 50_000 });
  await expect(app.total).not.toContainText("about");
  await expect(app.timeline.locator(".banner")).toHaveCount(0);
});

test("an estimate clears nothing, and its banner does not outlive it", async ({ app }) => {
  await app.run(HEAVY);
  const findings = await tab(app, "Findings");
  await expect(findings).toContainText("Not checked in full");
  await expect(findings).not.toContainText("Nothing to mend");
  await expect(app.timeline).toContainText(/Computing everything: \d+%.* left/);
  await retype(app, ENDLESS);
  await expect(app.timeline.locator(".banner")).toHaveCount(0);
  await expect(findings).not.toContainText("Nothing to mend");
  await app.button("Stop").click();
  await expect(findings).toContainText("The run was stopped");
  await expect(findings).not.toContainText("Nothing to mend");
});

test("a program that ran out of device memory is not called clean", async ({ app }) => {
  await app.run("int main() { void *p; return cudaMalloc(&p, 1ull << 40) != cudaSuccess; }");
  const findings = await tab(app, "Findings");
  await expect(findings).toContainText("ran out of memory");
  await expect(findings).not.toContainText("Nothing to mend");
  await app.run(PRINTS, "sound.cu");
  await expect(await tab(app, "Findings")).toContainText(/Nothing to mend.*was not judged/);
});

test("a refusal does not stay over a new long run", async ({ app }) => {
  await app.run("int main() { return nothing; }");
  await expect(app.timeline).toContainText("does not compile");
  await retype(app, ENDLESS);
  await expect(app.timeline).not.toContainText("does not compile");
  await expect(app.timeline).toHaveAttribute("aria-busy", "true");
});

test("an early Stop shows nothing of the previous program", async ({ app }) => {
  await app.run(PRINTS);
  const output = await app.output();
  await expect(output).toContainText("the first program");
  await retype(app, ENDLESS);
  // At once, in the pause before the new program is sent to the engine.
  await app.timeline.locator(".progress button").dispatchEvent("click");
  await expect(app.timeline).toContainText(/You pressed Stop/i);
  await expect(output).not.toContainText("the first program");
  await expect(app.total).toHaveCount(0);
});

test("a race shows both orders, and goes wrong when asked to", async ({ app }) => {
  await app.run(program("read_too_early.cu"));
  const orders = (await tab(app, "Findings")).getByRole("list", { name: "Both orders" }).getByRole("listitem");
  await expect(orders).toHaveText([/With the wait.*6/, /In the other order.*0/]);
  await app.button("Show it going wrong").click();
  await expect(app.timeline).toContainText("one of the orders that CUDA allows");
  await expect(await app.output()).toHaveText("0");
  await tab(app, "Findings");
  await app.button("Show it going right").click();
  await expect(await app.output()).toHaveText("6");
});

test("the Possible tab keeps its options and its question", async ({ app }) => {
  await app.run(PRINTS);
  const panel = await tab(app, "Possible");
  await panel.getByText("Granularity and rules").click();
  await app.button("Warps").click();
  await panel.getByLabel("Show device prints").check();
  await panel.getByText("Is this output possible?").click();
  await panel.getByLabel("An output").fill("the first");
  await tab(app, "Why");
  await tab(app, "Possible");
  await expect(app.button("Warps")).toHaveAttribute("aria-pressed", "true");
  await expect(panel.getByLabel("Show device prints")).toBeChecked();
  await expect(panel.getByLabel("An output")).toHaveValue("the first");
  await expect(panel).toContainText("warp granularity");
});
