// How the cost of a scenario grows with its steps and buffers, in processor time.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "../browser/app.ts";
import { report, timeNative } from "./measure.ts";
import { manySteps } from "./programs.ts";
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
