// The moment between an edit in the builder and its timeline.

import { type App, expect, test } from "./app.ts";
import { Builder } from "./builder.ts";

const SCENARIO = JSON.stringify({
  streamlanes: 1,
  title: "two.json",
  scenario: {
    streams: [1, 2].map((id) => ({ id, name: `Stream ${id}` })),
    buffers: [
      { id: 1, name: "a", memory: "pinned", size: "64 MB" },
      { id: 2, name: "b", memory: "device", size: "64 MB" },
    ],
    steps: [
      { id: 1, in: { stream: 1 }, do: { copy: { from: { buffer: 1 }, to: { buffer: 2 } } } },
      { id: 2, in: { stream: 1 }, do: { kernel: { body: { timed: { time: "5 ms" } } } } },
    ],
  },
});

test.use({ contextOptions: { reducedMotion: "reduce" } });

/** Selects the kernel and stops the page's clock, so that no timer ends the wait for a timeline. */
async function withStoppedClock(app: App) {
  await app.page.clock.install();
  await app.visit();
  await app.run(SCENARIO, "two.json");
  const builder = new Builder(app);
  await builder.card("Kernel").click();
  await app.page.clock.pauseAt(await app.page.evaluate(() => Date.now() + 10_000));
  return builder;
}

/** Has the workers keep their replies back, until the function that this gives is called. */
async function delayReplies({ page }: App) {
  const delay = () => {
    const [post, kept] = [postMessage.bind(self), new Array<unknown>()];
    self.postMessage = (reply: unknown) => void kept.push(reply);
    addEventListener("resume", () => {
      self.postMessage = post;
      for (const reply of kept) post(reply);
    });
  };
  const workers = page.workers();
  await Promise.all(workers.map((worker) => worker.evaluate(delay)));
  return () => Promise.all(workers.map((worker) => worker.evaluate(() => dispatchEvent(new Event("resume")))));
}

test("an edit is drawn with its timeline", async ({ app, page }) => {
  const builder = await withStoppedClock(app);
  const [resume, serial] = [await delayReplies(app), await app.total.innerText()];
  await page.keyboard.press("Alt+ArrowRight");
  await expect(app.timeline).toHaveAttribute("aria-busy", "true");
  await expect(builder.card("Kernel, Stream 1")).toBeVisible();
  await resume();
  await expect(builder.card("Kernel, Stream 2")).toBeVisible();
  await expect(app.total).not.toHaveText(serial);
});

test("an edit waits no more than a frame for its timeline, and a press of Step through outlasts the wait", async ({ app, page }) => {
  const builder = await withStoppedClock(app);
  const resume = await delayReplies(app);
  await page.keyboard.press("Alt+ArrowRight");
  await page.clock.runFor(17);
  await expect(builder.card("Kernel, Stream 2")).toBeVisible();
  await expect(app.timeline).toHaveAttribute("aria-busy", "true");
  await app.button("Step through").click();
  await resume();
  await expect(page.getByRole("group", { name: "Stepping" })).toBeVisible();
});

test("an edit that has not been drawn yet outlasts a reload", async ({ app, page }) => {
  const builder = await withStoppedClock(app);
  await delayReplies(app);
  await page.keyboard.press("Alt+ArrowRight");
  await expect(builder.card("Kernel, Stream 1")).toBeVisible();
  await page.reload();
  await page.clock.resume();
  await expect(builder.card("Kernel, Stream 2")).toBeVisible();
});

test("an edit whose run is slow and then brings the tab down is not run by a reload", async ({ app, page }) => {
  // A tab that is killed gets no chance to say that it is leaving.
  await page.addInitScript(() => {
    addEventListener("pagehide", (event) => {
      event.stopImmediatePropagation();
    });
  });
  await withStoppedClock(app);
  await delayReplies(app);
  await page.keyboard.press("Alt+ArrowRight");
  await page.clock.runFor(400);
  await page.reload();
  await page.clock.resume();
  await expect(app.timeline.getByRole("status")).toContainText("was not run again");
});
