import type { Page, Response } from "@playwright/test";
import { gzipSync } from "node:zlib";
import { expect, test } from "../browser/app.ts";
import { Builder } from "../browser/builder.ts";
import { percentile, report } from "./measure.ts";
import { FIFTY_STEPS, manyOperations, TRILLION } from "./programs.ts";

const milliseconds = (value: number) => `${value.toFixed(1)} ms`;

test("the first visit", async ({ app, page }) => {
  // A slow editor stands for one that has not arrived yet: the timeline must not wait for it.
  await page.context().route("**/editor.js", () => undefined);
  // A file that two workers load is downloaded once.
  const files = new Map<string, Response>();
  page.context().on("response", (response) => files.set(response.url(), response));
  await app.visit();
  const bodies = await Promise.all([...files.values()].map((response) => response.body()));
  const bytes = bodies.reduce((sum, body) => sum + gzipSync(body, { level: 9 }).length, 0);
  report("First visit, with gzip", `${(bytes / 1e6).toFixed(2)} MB`, "1 MB");
});

test("an edit in the builder", async ({ app }) => {
  await app.visit();
  await app.run(FIFTY_STEPS, "fifty.json");
  const card = new Builder(app).card("Kernel, Stream 1").first();
  await card.click();
  await card.focus();
  const times = await app.timeline.evaluate(async (timeline) => {
    const times = [];
    for (let edit = 0; edit < 50; edit++) {
      const shown = new Promise<void>((resolve) => {
        const observer = new MutationObserver(() => {
          if (timeline.ariaBusy === "true") return;
          observer.disconnect();
          resolve();
        });
        observer.observe(timeline, { attributeFilter: ["aria-busy"] });
      });
      const start = performance.now();
      const key = edit % 2 ? "ArrowLeft" : "ArrowRight";
      document.activeElement?.dispatchEvent(new KeyboardEvent("keydown", { key, altKey: true, bubbles: true }));
      await shown;
      times.push(performance.now() - start);
      await new Promise((resolve) => setTimeout(resolve, 30));
    }
    return times.slice(10);
  });
  const figures = [0.5, 0.95].map((fraction) => milliseconds(percentile(times, fraction)));
  report("Edit to new timeline: median, 95th percentile", figures.join(", "), "16.7 ms, 33.3 ms");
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

test("a long timeline", async ({ app, page }) => {
  await app.visit();
  await app.run(manyOperations(100_000));
  const moves = { Zoom: "wwwwwwssssss".repeat(8), Pan: "www" + "ddaa".repeat(24), Play: "0 " + "z".repeat(96) };
  for (const [name, keys] of Object.entries(moves)) {
    const times = await frameTimes(page, [...keys]);
    const rate = (1000 * times.length) / times.reduce((sum, time) => sum + time);
    report(`${name} with 100,000 operations`, `${rate.toFixed(0)} frames a second`, "60");
  }
});

test("the page during a run", async ({ app, page }) => {
  await app.visit();
  await app.run(TRILLION);
  const longest = await page.evaluateHandle(() => {
    const longest = { duration: 0 };
    const note = (tasks: PerformanceObserverEntryList) => {
      longest.duration = Math.max(longest.duration, ...tasks.getEntries().map((task) => task.duration));
    };
    new PerformanceObserver(note).observe({ type: "longtask" });
    return longest;
  });
  await app.button("Compute everything").click();
  await page.waitForTimeout(3000);
  const start = performance.now();
  await app.button("Stop").dispatchEvent("click");
  await expect(app.timeline).toHaveAttribute("aria-busy", "false");
  report("Stop to timeline", milliseconds(performance.now() - start), "at once");
  const { duration } = await longest.jsonValue();
  report("Longest task on the page during a run", duration ? milliseconds(duration) : "under 50 ms", "50 ms");
});
