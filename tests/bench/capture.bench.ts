// Large captures in the page, by the wall clock. Memory is the most that the tab's process held, on Linux.

import type { Browser } from "@playwright/test";
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "../browser/app.ts";
import { report } from "./measure.ts";

interface TraceEvent {
  ts: number;
  args?: { correlation?: number };
}

const ROUND_MICROSECONDS = 140_000;
const ROUND_CALLS = 100_000;
const SLOW = { timeout: 120_000 };

/** The recorded training loop, over and over. */
function writeCapture(path: string, megabytes: number) {
  const text = gunzipSync(readFileSync(join(import.meta.dirname, "../captures/training.json.gz"))).toString();
  const { deviceProperties, traceEvents } = JSON.parse(text) as { deviceProperties: unknown; traceEvents: TraceEvent[] };
  writeFileSync(path, `{"deviceProperties": ${JSON.stringify(deviceProperties)}, "traceEvents": [`);
  for (let round = 0, bytes = 0; bytes < megabytes * 1e6; round++) {
    const events = traceEvents.map(({ ts, args, ...rest }) => ({
      ...rest,
      ts: ts + round * ROUND_MICROSECONDS,
      args: args?.correlation === undefined ? args : { ...args, correlation: args.correlation + round * ROUND_CALLS },
    }));
    const piece = (round > 0 ? "," : "") + JSON.stringify(events).slice(1, -1);
    appendFileSync(path, piece);
    bytes += piece.length;
  }
  appendFileSync(path, "]}");
}

async function peakMegabytes(browser: Browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const peak = (id: number) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]) / 1000;
  return Math.max(...processInfo.filter((it) => it.type === "renderer").map((it) => peak(it.id)));
}

async function seconds(action: () => Promise<void>) {
  const start = performance.now();
  await action();
  return `${((performance.now() - start) / 1000).toFixed(2)} s`;
}

for (const megabytes of [50, 200]) {
  test(`a capture of ${megabytes} MB`, async ({ app, page, browser }, { outputDir }) => {
    mkdirSync(outputDir, { recursive: true });
    const path = join(outputDir, "large.json");
    writeCapture(path, megabytes);
    await app.visit();
    const pane = app.region("What if");
    const opening = await seconds(async () => {
      await page.locator("input[type=file]").setInputFiles(path);
      await expect(page.getByRole("progressbar")).toBeVisible();
      await pane.getByText("Replayed").waitFor(SLOW);
    });
    report(`Opening a capture of ${megabytes} MB`, `${opening}, ${(await peakMegabytes(browser)).toFixed(0)} MB`, "10 s, 1 GB");
    const change = async () => {
      const answer = await seconds(async () => {
        await pane.getByLabel("Pin host memory", { exact: true }).check();
        await pane.getByText("Predicted").waitFor(SLOW);
      });
      return `${answer}, and ${await seconds(() => app.region("Comparison").waitFor(SLOW))} more for its timeline`;
    };
    report("A change to the part that it opens on", await change(), "1 s");
    await pane.getByLabel("Step").selectOption({ index: 0 });
    await pane.getByText("Predicted").waitFor({ state: "hidden", ...SLOW });
    await pane.getByRole("group", { name: "Changes by gain" }).waitFor(SLOW);
    report("A change to all of it", `${await change()}, ${(await peakMegabytes(browser)).toFixed(0)} MB`, "1 s, 1 GB");
  });
}

test("a gzip bomb", async ({ app, page }) => {
  const megabyte = gzipSync(" ".repeat(1e6));
  const bomb = Buffer.concat([gzipSync('{"traceEvents": ['), ...Array<Buffer>(10_000).fill(megabyte)]);
  await app.visit();
  const refusing = await seconds(async () => {
    await app.open({ "bomb.json.gz": bomb });
    await page.getByRole("alert").getByText("unpacks to over").waitFor(SLOW);
  });
  report("Refusing a gzip bomb of 10 GB", refusing, "");
});
