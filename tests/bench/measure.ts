// Times the shipped engine in Chromium, and native programs. Both are timed by the processor time
// that they use, which other work on the machine disturbs far less than it does the wall clock.

import type { Browser, Page } from "@playwright/test";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const SPEED = join(import.meta.dirname, "../speed");

export interface Measurement {
  seconds: number;
  /** The size of the WebAssembly heap, which never shrinks. */
  heapBytes: number;
  /** The engine's last reply, in which the program's output appears as it is. */
  reply: string;
}

interface Options {
  /** Without it, the result is the page's first timeline, in which heavy work is estimated. */
  everything?: boolean;
  runs?: number;
  repeats?: number;
  races?: boolean;
  /** Whether kernels are counted for the model of their times. */
  counts?: boolean;
  settings?: object;
}

interface EngineModule {
  default(): Promise<{ memory: WebAssembly.Memory }>;
  count_kernels(isCounting: boolean): void;
  Engine: new (
    send: (reply: Uint8Array) => void,
    died: (reason: string) => void,
  ) => { receive(request: string): void; work(): boolean };
}

/** The second byte of a reply says which kind of news it is. */
const REFUSED = 1;

export function readSpeed(name: string) {
  return readFileSync(join(SPEED, name), "utf8");
}

export function speedFiles(workload: string) {
  return { "main.cu": readSpeed(`${workload}.cu`), "speed.h": readSpeed("speed.h") };
}

export function report(what: string, figure: string, target: string) {
  console.log(`| ${what} | ${figure} | ${target} |`);
}

export function percentile(values: number[], fraction: number) {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * fraction)] ?? NaN;
}

/** The least time of three runs. */
export function timeNative(...command: string[]) {
  const runs = [1, 2, 3].map(() => {
    const run = spawnSync("bash", ["-c", 'TIMEFORMAT="%U %S"; time "$0" "$@"', ...command], { encoding: "utf8" });
    if (run.status !== 0) throw new Error(`${command.join(" ")} failed: ${run.stderr}`);
    const [user = NaN, system = NaN] = (run.stderr.trim().split("\n").at(-1) ?? "").split(" ").map(Number);
    return user + system;
  });
  return Math.min(...runs);
}

function quicker(a: Measurement, b: Measurement) {
  return b.seconds < a.seconds ? b : a;
}

async function rendererSeconds(browser: Browser) {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  return processInfo.filter((it) => it.type === "renderer").reduce((sum, it) => sum + it.cpuTime, 0);
}

export class Engine {
  private constructor(
    private readonly browser: Browser,
    private readonly page: Page,
  ) {}

  /** A fresh engine, on a page that has nothing else. */
  static async open(browser: Browser, page: Page) {
    await page.goto("assets/worker.js");
    return new Engine(browser, page);
  }

  /** The best of `runs` measurements, each of which is the mean of `repeats` jobs. */
  async run(files: Record<string, string>, options: Options = {}) {
    const { everything = true, runs = 3, repeats = 1, races = false, counts = true, settings = {} } = options;
    const job = { files: Object.entries(files).map(([name, text]) => ({ name, text })), settings };
    const fields = { id: 1, job, compute_everything: everything };
    const plain = everything ? { Run: fields } : { Show: { ...fields, is_short: false } };
    const request = JSON.stringify(races ? { Inquire: { id: 1, job, inquiry: "Hazards" } } : plain);
    const measurements: Measurement[] = [];
    for (let run = 0; run < runs; run++) {
      const start = await rendererSeconds(this.browser);
      const outcome = await this.page.evaluate(runInPage, { request, repeats, counts });
      if (outcome.reply.charCodeAt(1) === REFUSED) throw new Error(`The program does not compile: ${outcome.reply}`);
      measurements.push({ ...outcome, seconds: ((await rendererSeconds(this.browser)) - start) / repeats });
    }
    return measurements.reduce(quicker);
  }

  /** The best of five measurements for each side, taken in turns so that neither has the warmer engine. */
  async inTurns(files: Record<string, string>, [first, second]: [Options, Options]): Promise<[Measurement, Measurement]> {
    const [firsts, seconds]: [Measurement[], Measurement[]] = [[], []];
    for (let turn = 0; turn < 5; turn++) {
      firsts.push(await this.run(files, { ...first, runs: 1 }));
      seconds.push(await this.run(files, { ...second, runs: 1 }));
    }
    return [firsts.reduce(quicker), seconds.reduce(quicker)];
  }
}

async function runInPage({ request, repeats, counts }: { request: string; repeats: number; counts: boolean }) {
  const module = (await import(new URL("engine.js", location.href).href)) as EngineModule;
  const { memory } = await module.default();
  module.count_kernels(counts);
  let last: Uint8Array = new Uint8Array();
  const engine = new module.Engine((reply) => (last = reply), console.error);
  for (let repeat = 0; repeat < repeats; repeat++) {
    engine.receive(request);
    while (engine.work());
  }
  return { heapBytes: memory.buffer.byteLength, reply: new TextDecoder().decode(last.subarray(0, 1 << 22)) };
}
