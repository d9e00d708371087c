// A profiler's capture in the page: opening it, asking what if, and going on from there.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import initSqlJs from "sql.js";
import { type App, expect, test } from "./app.ts";

const recorded = (name: string) => readFileSync(join(import.meta.dirname, `../captures/${name}.json.gz`));
const TRAINING = { "node17_4411.pt.trace.json.gz": recorded("training") };

async function open(app: App, files: Record<string, string | Buffer>) {
  if (!app.page.url().startsWith("http")) await app.visit();
  await app.open(files);
  await expect(app.region("What if")).toContainText("Replayed");
  return app.region("What if");
}

test("a capture is replayed, and a change is shown against it", async ({ app, page }) => {
  const loaded: string[] = [];
  page.on("worker", (worker) => loaded.push(worker.url()));
  await app.visit();
  expect(loaded.join()).not.toContain("capture.js");
  const pane = await open(app, TRAINING);
  expect(loaded.join()).toContain("capture.js");
  await expect(app.total).toHaveText("130 ms");
  await page.getByRole("tab", { name: "Findings" }).click();
  await expect(page.getByRole("list", { name: "Findings" })).toContainText("pageable");
  await expect(page.getByRole("tabpanel")).toContainText("Races are not checked");

  const best = pane.getByRole("group", { name: "Changes by gain" }).getByRole("button").first();
  await best.click();
  await expect(app.total).toHaveText("26.8 ms");
  await expect(pane).toContainText("pin_memory=True");
  await expect(app.region("Comparison")).toContainText("130 ms");
  await pane.getByLabel("Upload in a stream of its own", { exact: true }).uncheck();
  await expect(app.total).toHaveText("39.1 ms");
  await best.click();
  await best.click();
  await expect(app.total).toHaveText("130 ms");
  await expect(app.region("Comparison")).toBeHidden();
});

test("a step opens in the builder, and its link holds nothing of the file's name", async ({ app, page }) => {
  const pane = await open(app, TRAINING);
  await pane.getByLabel("Step").selectOption({ index: 2 });
  await expect(app.total).toHaveText("22.1 ms");
  await pane.getByLabel("Pin host memory", { exact: true }).check();
  await expect(app.total).toHaveText(/^6\.\d+ ms$/);
  const link = await app.share();
  await app.button("Open in builder").click();
  await expect(app.builder).toBeVisible();
  await expect(pane).toBeHidden();
  await app.visit(link);
  await page.reload();
  await expect(app.total).toHaveText(/^6\.\d+ ms$/);
  await expect(app.title).toHaveValue("Captured step");
});

test("an inferred wait says so, and a change can be limited to a selection", async ({ app, page }) => {
  const pane = await open(app, { "plain.json": gunzipSync(recorded("two_branches_plain")) });
  await pane.getByLabel("Kernel to scale").selectOption("spin_kernel");
  await expect(pane).toContainText("Predicted 10.3 ms");
  await app.button("Table").click();
  await app.timeline.locator("tbody tr").nth(27).getByRole("button").click();
  await expect(page.getByRole("tabpanel")).toContainText("inferred from the timing");
  await pane.getByRole("button", { name: "Change only the selection: 8 operations" }).click();
  await expect(pane).toContainText("Predicted 17 ms");
});

test("a bad file loses nothing, and Back leaves a capture", async ({ app, page }) => {
  await app.visit();
  const before = await app.total.textContent();
  await app.button("Examples").click();
  await page.getByRole("button", { name: "A real training loop" }).click();
  await expect(app.total).toHaveText("130 ms");
  await app.open({ "cut.json.gz": recorded("logging").subarray(0, 9000) });
  await expect(page.getByRole("alert")).toContainText("cut.json.gz: it is cut off after 9000 bytes");
  await app.open({ "report.nsys-rep": "NVIDIA Tegra Profiler Report 1." });
  await expect(page.getByRole("alert")).toContainText("nsys export --type sqlite");
  await app.region("What if").getByLabel("Pin host memory", { exact: true }).check();
  await expect(app.total).toHaveText("40.5 ms");
  await page.goBack();
  await expect(app.total).toHaveText(before ?? "");
  await expect(app.region("What if")).toBeHidden();
});

test("an export of Nsight Systems opens", async ({ app }) => {
  const database = new (await initSqlJs()).Database();
  // The ids of the process and the thread are too large for a double.
  database.run(`
    CREATE TABLE StringIds (id, value);
    INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel_v7000'), (2, 'scale(float *)');
    CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);
    INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (0, 5000, (1 << 60) + (6 << 24) - 1, 1, 1);
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, globalPid, correlationId, demangledName);
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (8000, 2508000, (1 << 60) + (5 << 24), 1, 2);`);
  const pane = await open(app, { report: Buffer.from(database.export()) });
  await expect(app.total).toHaveText("2.5 ms");
  await expect(pane).not.toContainText("no host calls");
});

test("a program's changes are listed by gain, and drawn under it", async ({ app, page }) => {
  await app.visit();
  await app.run(`int main() {
    char *h = (char *)malloc(1 << 26), *d;
    cudaMalloc(&d, 1 << 26);
    cudaMemcpy(d, h, 1 << 26, cudaMemcpyHostToDevice);
  }`);
  await app.button("Compare").click();
  await page.getByRole("button", { name: "What if…" }).click();
  await expect(page.getByRole("dialog")).toContainText("cudaMallocHost");
  await page.getByRole("group", { name: "Changes by gain" }).getByRole("button").first().click();
  await expect(app.region("Comparison")).toContainText("1.33 ms");
});

test("a dropped capture is stepped on the stage, and Present passes on what it shows", async ({ app, page }) => {
  await app.visit();
  const dataTransfer = await page.evaluateHandle((bytes) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], "trace.json.gz"));
    return transfer;
  }, Array.from(recorded("training")));
  await page.dispatchEvent("body", "drop", { dataTransfer });
  const pane = app.region("What if");
  await pane.getByLabel("Step").selectOption({ index: 2 });
  await expect(app.total).toHaveText("22.1 ms");
  await app.button("Present").click();
  await expect(app.button(/^GPU: /)).toBeHidden();
  const code = async () => {
    await app.button("QR code").click();
    const path = await page.getByRole("img", { name: "QR code of the link" }).locator("path").getAttribute("d");
    await app.button("Close").click();
    return path;
  };
  const unchanged = await code();
  await pane.getByLabel("Pin host memory", { exact: true }).check();
  await expect(pane).toHaveAttribute("aria-busy", "false");
  expect(await code()).not.toBe(unchanged);
  await app.button("Stage").click();
  await page.keyboard.press("PageDown");
  await expect(page.locator(".stage-frame > div")).toContainText("Upload");
});
