import { type App, expect, test } from "./app.ts";
import { TWO_STREAMS } from "./programs.ts";

async function runInUnits(app: App, gpu: string) {
  await app.visit();
  await app.run(TWO_STREAMS);
  await app.page.getByRole("checkbox", { name: "Ideal units" }).check();
  await app.chooseGpu(gpu);
}

test("the stage, the SMs, memory, the code and the output follow the playhead", async ({ app, page }) => {
  await runInUnits(app, "c1060");
  await expect(app.total).toHaveText("4 units");
  await app.button("Inside the GPU").click();
  const views = app.region("Inside the GPU");
  const playhead = page.getByRole("slider", { name: "Playhead" });
  await playhead.fill("375");
  await expect(views).toContainText(/Upload \w+ \(t\) is ready, but stuck behind Download \w+/);
  await expect(views).toContainText("Blocked in cudaDeviceSynchronize");

  await app.button("SMs").click();
  await expect(app.code.locator(".line-current").last()).toHaveText(/cudaDeviceSynchronize/);
  await expect((await app.output()).locator(".not-yet")).toHaveText("after");
  await expect(views).toContainText("in s: 1 block");
  await playhead.fill("625");
  await expect(views).toContainText("30 SMs, 0% full");

  await app.button("Memory").click();
  await views.getByRole("button", { name: "add" }).click();
  await views.locator(".inspection .link").click();
  await expect(app.region("Values")).toContainText("[0] 1.5[1] 1.5");
  await app.button("Back to the code").click();
  await expect(views).toBeHidden();
  await expect(app.code).toBeVisible();
});

test("a run is compared with another GPU, and with itself before an edit", async ({ app }) => {
  await runInUnits(app, "h100");
  await app.button("Compare").click();
  await app.button(/^Tesla C1060/).click();
  const comparison = app.region("Comparison");
  await expect(comparison).toContainText("4 units. The run above is 1.33× as fast.");
  await expect(comparison.getByText("add", { exact: true })).toBeVisible();

  await app.button("Compare").click();
  await app.button(/^Before and after/).click();
  await app.paste(TWO_STREAMS.replace("add<<<", "UNITS(4); add<<<"));
  await expect(comparison).toContainText("3 units. The run above takes 2× as long.");
  await app.button("Stop comparing").click();
  await expect(comparison).toBeHidden();
});

test("a sweep plots the chunk counts, and a row becomes the document", async ({ app, page }) => {
  await app.visit();
  const before = await app.total.textContent();
  await app.button("Compare").click();
  await app.button(/^Sweep/).click();
  const plot = page.getByRole("dialog", { name: "Sweep" }).locator(".sweep");
  await expect(plot).toHaveAttribute("aria-busy", "false");
  await expect(plot.locator("[aria-pressed=true]")).toContainText(before ?? "");
  const single = plot.getByRole("button").first();
  await expect(single).not.toContainText("fastest");
  const slow = await single.locator(".result").textContent();
  await single.click();
  await expect(app.total).toHaveText(slow ?? "");
  await app.button("Undo").click();
  await expect(app.total).toHaveText(before ?? "");
});

test("a comparison splits its gain, and is the only speed-up on screen", async ({ app, page }) => {
  const program = (allocate: string) => `#define BYTES (1 << 26)
    int main() {
      char *h, *d;
      ${allocate};
      cudaMalloc(&d, BYTES);
      for (size_t at = 0; at < BYTES; at += BYTES / 4) {
        cudaStream_t s;
        cudaStreamCreate(&s);
        cudaMemcpyAsync(d + at, h + at, BYTES / 4, cudaMemcpyHostToDevice, s);
        cudaMemcpyAsync(h + at, d + at, BYTES / 4, cudaMemcpyDeviceToHost, s);
      }
      cudaDeviceSynchronize();
    }`;
  await app.visit();
  await app.run(program("h = (char *)calloc(BYTES, 1)"));
  await expect(app.timeline.getByText(/^Limited by the program's order.* 4 rounds: one ends every/)).toBeVisible();
  await app.button("Compare").click();
  await app.button(/^Before and after/).click();
  await app.paste(program("cudaMallocHost(&h, BYTES)"));
  await expect(app.region("Comparison")).toContainText(/ms → pinned [\d.]+ ms → overlapped [\d.]+ ms/);
  await expect(app.timeline.getByText("faster than serial")).toBeHidden();
  await app.button("Stop comparing").click();
  await expect(app.timeline.getByText("faster than serial")).toBeVisible();

  await app.button("Compare").click();
  await app.button(/^Sweep/).click();
  const dialog = page.getByRole("dialog", { name: "Sweep" });
  await dialog.getByLabel("Or a constant").selectOption("BYTES");
  await dialog.getByLabel("Values").fill("1 << 20, many");
  await page.keyboard.press("Enter");
  await expect(dialog.getByRole("alert")).toContainText("`many` is not a whole number");
  await dialog.getByLabel("Values").fill("1 << 20, 4096");
  await page.keyboard.press("Enter");
  await dialog.getByRole("button", { name: /^4096.*fastest/ }).click();
  await expect(app.editor).toContainText("#define BYTES 4096");
});
