// The engine's worker is slow to come, dies or hangs.

import { test as unchecked, type Worker } from "@playwright/test";
import { App, disableStorage, expect, test } from "./app.ts";
import { ENDLESS, HELLO } from "./programs.ts";

const status = (app: App) => app.timeline.getByRole("status");

/** Starts a run that never ends, and gives the worker that has it. */
async function busyWorker(app: App) {
  await app.open({ "endless.cu": ENDLESS });
  await expect(app.timeline.locator(".progress")).toContainText("operation");
  for (const worker of app.page.workers()) {
    if (await isWorking(worker).catch(() => false)) return worker;
  }
  throw new Error("no worker is running the program");
}

/** A running engine reads the clock in every slice. */
function isWorking(worker: Worker) {
  return worker.evaluate(async () => {
    const now = Date.now.bind(Date);
    let readings = 0;
    Date.now = () => (readings++, now());
    await new Promise((done) => setTimeout(done, 500));
    return readings > 0;
  });
}

test("the first example shows without the engine, and as the engine then computes it", async ({ app, context }) => {
  let release = () => undefined as unknown;
  const released = new Promise((done) => (release = () => done(null)));
  await context.route("**/engine_bg.wasm", (route) => released.then(() => route.continue()));
  await app.visit();
  const shipped = await app.table();
  await app.page.getByLabel("Ideal units").check();
  await expect(app.timeline.locator(".progress")).toContainText("Loading the engine");
  release();
  await expect(app.total).toContainText("units");
  await app.button("Undo").click();
  await expect(app.total).not.toContainText("units");
  expect(await app.table()).toEqual(shipped);
});

// Without the usual fixture, which fails a test for the console's report of the download.
unchecked("an engine that cannot be fetched is said so, and the program is not blamed", async ({ page, context }) => {
  const app = new App(page);
  await context.route("**/engine_bg.wasm", (route) => route.abort());
  await app.visit();
  await app.run(HELLO);
  await expect(status(app)).toContainText("The engine could not be loaded");
  await context.unrouteAll();
  await page.reload();
  await expect(await app.output()).toHaveText("thread 0\nthread 1\n");
});

for (const storage of ["on", "off"]) {
  test(`with storage ${storage}, a link that kills the worker is kept but not run by a reload`, async ({ app }) => {
    if (storage === "off") await disableStorage(app.page);
    await app.visit();
    const worker = await busyWorker(app);
    await app.share();
    const restarted = app.page.waitForEvent("worker");
    await worker.evaluate(() => {
      Date.now = () => {
        throw new WebAssembly.RuntimeError("unreachable");
      };
    });
    await expect(status(app)).toContainText(/The engine failed \(.*4 GiB of memory\) and was restarted/);
    await restarted;
    for (let reload = 0; reload < 2; reload++) {
      await app.page.reload();
      await expect(status(app)).toContainText("was not run again");
    }
    await expect(app.editor).toContainText("srand(rand())");
    await app.button("Run again").click();
    await expect(app.timeline.locator(".progress")).toContainText("operation");
    // Leaving a run that is going well is no reason to suspect it, but only storage can be told so in time.
    if (storage === "off") return;
    await app.page.reload();
    await expect(app.timeline.locator(".progress")).toContainText("operation");
  });
}

test("a worker that goes silent in a run is given up, and its timeline stays", async ({ app }) => {
  await app.page.clock.install();
  await app.visit();
  const worker = await busyWorker(app);
  await expect(app.total).toBeVisible();
  const closed = worker.waitForEvent("close");
  await worker.evaluate(() => setTimeout(close));
  await closed;
  await app.page.clock.fastForward("01:00");
  await expect(status(app)).toContainText("it stopped answering");
  expect((await app.table())[0]?.[0]).toBe("spin");
});

test("a worker that hangs is replaced for the next job", async ({ app }) => {
  await app.visit();
  const worker = await busyWorker(app);
  await worker.evaluate(() => {
    addEventListener("message", () => {
      for (;;);
    });
  });
  await app.run(HELLO);
  await expect(await app.output()).toHaveText("thread 0\nthread 1\n");
});
