// The stage in motion, on a projector.

import { expect, test } from "../browser/app.ts";
import { percentile, report } from "./measure.ts";
import { recordTasks, workBetween } from "./tasks.ts";

const SLIDES = { "one GPU": "pipelines/4", "two GPUs": "several-gpus/9" };

test.use({ viewport: { width: 1920, height: 1080 } });

/** Presses the clicker through the slide, and marks each frame in which the stage moves. Gives the times between those. */
async function stepThrough() {
  const times = [];
  while (document.querySelector(".reveal")?.textContent !== "Hide") {
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "PageDown", bubbles: true }));
    let last = await new Promise(requestAnimationFrame);
    while (document.querySelector(".stage-frame [aria-busy=true]")) {
      performance.mark("frame begins");
      const now = await new Promise(requestAnimationFrame);
      performance.mark("frame ends");
      times.push(now - last);
      last = now;
    }
  }
  return times;
}

for (const [what, slide] of Object.entries(SLIDES)) {
  test(`the stage with ${what}`, async ({ app, page }) => {
    await app.visit(`./#deck:${slide}`);
    await app.button("Present").click();
    await expect(page.getByText("What will happen?")).toBeVisible();
    await expect(page.locator(".stage-frame svg").first()).toBeVisible();
    let times: number[] = [];
    const { tasks, marks } = await recordTasks(page, async () => (times = await page.evaluate(stepThrough)));
    const ends = marks("frame ends");
    const work = marks("frame begins").map((start, frame) => {
      const own = tasks.filter((task) => task.thread === "page" && task.start > start);
      return workBetween(own, start, ends[frame] ?? NaN);
    });
    const rate = (1000 * times.length) / times.reduce((sum, time) => sum + time);
    const spread = [0.5, 0.95].map((part) => `${percentile(work, part).toFixed(1)} ms`).join(", ");
    report(`The stage with ${what}, at 1920 by 1080`, `${rate.toFixed(1)} frames a second`, "60");
    report("The page's processor time for a frame of it: median, 95th percentile", spread, "16.7 ms");
  });
}
