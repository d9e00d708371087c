// The page, by the wall clock or by processor time. Times are taken within the page, so they leave out Playwright's own delays.

import type { Browser, Page, Request } from "@playwright/test";
import { gzipSync } from "node:zlib";
import { type App, expect, NEWCOMER, test } from "../browser/app.ts";
import { Builder } from "../browser/builder.ts";
import { HELLO, withSpin } from "../browser/programs.ts";
import { percentile, report } from "./measure.ts";
import { FIFTY_STEPS, manyOperations, TRILLION } from "./programs.ts";
import { recordTasks, workBetween } from "./tasks.ts";

/** In milliseconds. */
const CLOCK_GRAIN = 0.2;

const milliseconds = (value: number) => `${value.toFixed(1)} ms`;
const spread = (times: number[]) => [0.5, 0.95].map((part) => milliseconds(percentile(times, part))).join(", ");

declare global {
  /** When the timeline next stops being busy. */
  function timelineShown(): Promise<number>;
}

function watchTimeline() {
  globalThis.timelineShown = () =>
    new Promise((resolve) => {
      const observer = new MutationObserver((changes) => {
        if (!changes.some(({ target }) => (target as Element).matches(".timeline[aria-busy=false]"))) return;
        observer.disconnect();
        resolve(performance.now());
      });
      observer.observe(document, { attributeFilter: ["aria-busy"], subtree: true });
    });
}

test.beforeEach(({ page }) => page.addInitScript(watchTimeline));

/** The size of all that a browser which has never been here asks for, before the timeline at `url` and in all. */
async function download(browser: Browser, url: string) {
  const context = await browser.newContext({ storageState: NEWCOMER });
  const [page, requests] = [await context.newPage(), new Array<Request>()];
  await page.addInitScript(watchTimeline);
  context.on("request", (request) => requests.push(request));
  await page.goto(url, { waitUntil: "commit" });
  const shown = await page.evaluate(async () => (await timelineShown()) + performance.timeOrigin);
  await page.waitForTimeout(2000);
  const size = async (some: Request[]) => {
    // A file that two workers load is downloaded once.
    const urls = [...new Set(some.map((request) => request.url()))];
    const bodies = await Promise.all(urls.map(async (url) => (await page.request.get(url)).body()));
    return `${(bodies.reduce((sum, body) => sum + gzipSync(body).length, 0) / 1e6).toFixed(2)} MB`;
  };
  const sizes = { before: await size(requests.filter((it) => it.timing().startTime < shown)), all: await size(requests) };
  await context.close();
  return sizes;
}

test("the first visit", async ({ app, browser }) => {
  const { before, all } = await download(browser, "./");
  report("First visit, with gzip: all that is asked for before the first timeline", before, "1 MB");
  report("The same with the engine, which follows", all, "");
  await app.visit();
  for (const [what, text, name] of [["scenario", FIFTY_STEPS, "fifty.json"], ["program", HELLO, "hello.cu"]] as const) {
    await app.run(text, name);
    report(`A shared ${what} to its timeline, on a first visit`, (await download(browser, await app.share())).before, "1.5 MB");
  }
});

/** Moves a step between two streams, back and forth. Gives the time of each edit, and how long it took to be shown. */
async function moveBackAndForth(count: number) {
  const edits = [];
  for (let edit = 0; edit < count; edit++) {
    const shown = timelineShown();
    const start = performance.now();
    const key = edit % 2 ? "ArrowLeft" : "ArrowRight";
    document.activeElement?.dispatchEvent(new KeyboardEvent("keydown", { key, altKey: true, bubbles: true }));
    const ready = (await shown) - start;
    // The next frame paints it, and a message is heard only after that.
    await new Promise(requestAnimationFrame);
    await new Promise((heard) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = heard;
      port2.postMessage(null);
    });
    edits.push({ start, ready, painted: performance.now() - start });
    // As in a drag, the bars are still sliding when the next edit comes. It falls anywhere in a frame.
    await new Promise((resolve) => setTimeout(resolve, 60 + (edit % 17)));
  }
  return edits;
}

test("an edit in the builder", async ({ app, page }) => {
  await app.visit();
  await app.run(FIFTY_STEPS, "fifty.json");
  const card = new Builder(app).card("Kernel, Stream 1").first();
  await card.click();
  await card.focus();
  await page.evaluate(moveBackAndForth, 10);
  const edits = await page.evaluate(moveBackAndForth, 100);
  report("Edit to new timeline: median, 95th percentile", spread(edits.map((it) => it.ready)), "16.7 ms, 33.3 ms");
  report("The same to the end of the frame that paints it", spread(edits.map((it) => it.painted)), "");

  // Frames that animate the edit before would count as this one's work, and more so on a busy machine.
  await page.emulateMedia({ reducedMotion: "reduce" });
  const { tasks, result: still } = await recordTasks(page, () => page.evaluate(moveBackAndForth, 50));
  const work = (some: typeof tasks) => still.map(({ start, ready }) => workBetween(some, start, start + ready));
  // The two clocks agree, to within the grain of the page's: each timeline is shown in a task of the trace.
  const ofPage = tasks.filter((task) => task.thread === "page");
  expect(still.filter(({ start, ready }) => workBetween(ofPage, start + ready - CLOCK_GRAIN, start + ready) === 0)).toEqual([]);
  report("Edit to new timeline, in processor time: median, 95th percentile", spread(work(tasks)), "16 ms");
  report("The worker's part of that", spread(work(tasks.filter((task) => task.thread === "worker"))), "");
});

/** The time between frames, while one of these keys is pressed for each. */
function frameTimes(page: Page, keys: string[]) {
  return page.evaluate(async (keys) => {
    const times = [];
    let last = await new Promise(requestAnimationFrame);
    for (const key of keys) {
      const code = `Key${key.toUpperCase()}`;
      document.body.dispatchEvent(new KeyboardEvent("keydown", { key, code, bubbles: true }));
      const now = await new Promise(requestAnimationFrame);
      times.push(now - last);
      last = now;
    }
    return times;
  }, keys);
}

/** Reports the longest task that the page runs during `work`. */
async function watchTasks({ page }: App, what: string, work: () => Promise<void>) {
  const { tasks } = await recordTasks(page, async () => {
    await work();
    await page.waitForTimeout(1000);
  });
  const longest = tasks.filter((task) => task.thread === "page").reduce((most, task) => Math.max(most, task.work), 0);
  report(`Longest task ${what}, in processor time`, milliseconds(longest), "50 ms");
}

async function stopAfter({ page }: App, wait: number, what: string) {
  await page.waitForTimeout(wait);
  const time = await page.locator(".progress button").evaluate(async (stop: HTMLElement) => {
    const [shown, start] = [timelineShown(), performance.now()];
    stop.click();
    return (await shown) - start;
  });
  report(`Stop to timeline, ${what}`, milliseconds(time), "at once");
}

test("a long timeline", async ({ app, page }) => {
  await app.visit();
  await watchTasks(app, "in a run of 100,000 operations", () => app.run(manyOperations(100_000)));
  // The search for races has a worker of its own, which would share two cores with the page and its painter.
  await page.getByRole("tab", { name: "Findings" }).click();
  await expect(page.locator(".inspector .working")).toHaveCount(0);
  await page.getByRole("tab", { name: "Why" }).click();
  await page.keyboard.press("Escape");
  const moves = { Zoom: "wwwwwwssssss".repeat(15), Pan: "www" + "ddaa".repeat(45), Play: "0 " + "z".repeat(180) };
  for (const [name, keys] of Object.entries(moves)) {
    const times = await frameTimes(page, [...keys]);
    const rate = (1000 * times.length) / times.reduce((sum, time) => sum + time);
    report(`${name} with 100,000 operations`, `${rate.toFixed(1)} frames a second`, "60");
  }
  await expect(app.button("Pause")).toBeVisible();
});

test("a long kernel", async ({ app }) => {
  await app.visit();
  await app.run(TRILLION);
  await watchTasks(app, "in a long kernel", async () => {
    await expect(app.timeline).toContainText("Computing everything");
    await app.page.waitForTimeout(2000);
    await app.button("Stop").click();
  });
});

test("a run that keeps issuing and printing", async ({ app }) => {
  const busy = withSpin(`for (int line = 0;; line++) {
    spin<<<1, 1>>>(1000);
    cudaDeviceSynchronize();
    printf("This is line %d of an output that has no end.\\n", line);
    for (int i = 0; i < 500; i++) srand(rand());
  }`);
  await app.visit();
  await watchTasks(app, "while issuing and printing", async () => {
    await app.open({ "busy.cu": busy });
    // Any later, an estimate may have taken the place of the run.
    await stopAfter(app, 1500, "while issuing and printing");
  });
  report("Operations by then", (await app.canvas.getAttribute("aria-label"))?.split(" ")[0] ?? "", "");
});
