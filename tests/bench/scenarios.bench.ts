// How the cost of a scenario grows with its steps and buffers, in processor time.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../browser/app.ts";
import { Builder } from "../browser/builder.ts";
import { manySteps } from "../browser/programs.ts";
import { report, timeNative } from "./measure.ts";
import { recordTasks, workBetween } from "./tasks.ts";

const ROOT = join(import.meta.dirname, "../..");
const SIZES = [200, 2000];

function reportGrowth(what: string, [few = NaN, many = NaN]: number[]) {
  const figure = `${(many / few).toFixed(1)}x (${many.toFixed(0)} ms against ${few.toFixed(0)} ms)`;
  report(`Ten times the steps and buffers, ${what}`, figure, "12x");
}

/** `STREAMLANES` names a command that is already built. */
function commandLine() {
  if (process.env.STREAMLANES) return process.env.STREAMLANES;
  execFileSync("cargo", ["build", "--quiet", "--release", "-p", "streamlanes-cli"], { cwd: ROOT });
  return join(process.env.CARGO_TARGET_DIR ?? join(ROOT, "target"), "release/streamlanes");
}

test("a large scenario on the command line", () => {
  const streamlanes = commandLine();
  const files = SIZES.map((size) => {
    const file = test.info().outputPath(`${size}.json`);
    writeFileSync(file, manySteps(size));
    return file;
  });
  for (const command of ["run", "check"]) {
    const times = files.map((file) => 1000 * timeNative(streamlanes, command, file));
    reportGrowth(`streamlanes ${command}`, times);
  }
});

test("a large scenario in the page", async ({ app, page }) => {
  await app.visit();
  // The browser compiles the engine as it is used.
  await app.run(manySteps(400), "400.json");
  const times = [];
  for (const size of SIZES) {
    await app.example("A chunked pipeline");
    const { tasks } = await recordTasks(page, () => app.run(manySteps(size), `${size}.json`));
    times.push(workBetween(tasks, 0, Infinity));
  }
  reportGrowth("from the file to its timeline", times);
});

test("the longest tasks in a scenario of the greatest size", async ({ app, page }) => {
  await app.visit();
  await app.run(manySteps(400), "400.json");
  await app.example("A chunked pipeline");
  const builder = new Builder(app);
  // Playwright's own searches of the page would count as its tasks.
  const click = (selector: string) => page.evaluate((it) => document.querySelector<HTMLElement>(it)?.click(), selector);
  const actions = {
    "opening its file": () => app.open({ "2000.json": manySteps(2000) }),
    "selecting a step": () => builder.pane.locator("[data-step='1']").click(),
    "moving it": () => page.keyboard.press("Alt+ArrowRight"),
    "undoing that": () => page.keyboard.press("Control+z"),
    "going to the last step": () => page.keyboard.press("End"),
    "listing the buffers": () => click(".builder-buffers"),
  };
  for (const [what, act] of Object.entries(actions)) {
    const { tasks } = await recordTasks(page, async () => {
      await act();
      await page.waitForTimeout(2500);
    });
    const longest = Math.max(...tasks.filter((task) => task.thread === "page").map((task) => task.work));
    report(`Longest task with 2,000 steps, ${what}`, `${longest.toFixed(1)} ms`, "50 ms");
  }
  await expect(builder.card("Wait").last()).toHaveAttribute("aria-label", /row 2000$/);
});
