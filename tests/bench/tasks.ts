// The processor time of the page's and the workers' tasks, from Chromium's own trace.

import type { Page } from "@playwright/test";

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** These three are in microseconds; `tdur` counts only while the thread had a core. */
  ts: number;
  dur?: number;
  tdur?: number;
  args: { name?: string };
}

export interface Task {
  thread: "page" | "worker";
  /** As `performance.now()` in the page. */
  start: number;
  end: number;
  /** Milliseconds of processor time. */
  work: number;
}

const THREADS = new Map<string | undefined, Task["thread"]>([
  ["CrRendererMain", "page"],
  ["DedicatedWorker thread", "worker"],
]);

/** The tasks that ran during `work`, what that gave, and when each `performance.mark` was made. */
export async function recordTasks<Result>(page: Page, work: () => Promise<Result>) {
  const browser = page.context().browser();
  if (!browser) throw new Error("The page has no browser to trace.");
  await browser.startTracing(page, { categories: ["toplevel", "blink.user_timing", "__metadata"] });
  // This ties the trace to the page's clock, which costs a task far less to read than a mark does to make.
  const marked = await page.evaluate(() => performance.mark("recording").startTime);
  const result = await work();
  const { traceEvents } = JSON.parse((await browser.stopTracing()).toString()) as { traceEvents: TraceEvent[] };
  const mark = traceEvents.find((event) => event.name === "recording");
  if (!mark) throw new Error("Chromium's trace lacks the mark.");
  const onPage = (microseconds: number) => marked + (microseconds - mark.ts) / 1000;
  const key = ({ pid, tid }: TraceEvent) => `${pid} ${tid}`;
  const names = traceEvents.filter((event) => event.name === "thread_name");
  const threads = new Map(names.map((event) => [key(event), THREADS.get(event.args.name)]));
  const tasks = traceEvents.flatMap((event): Task[] => {
    const { name, ts, dur = 0, tdur = 0 } = event;
    const thread = threads.get(key(event));
    if (!thread || name !== "ThreadControllerImpl::RunTask") return [];
    return [{ thread, start: onPage(ts), end: onPage(ts + dur), work: tdur / 1000 }];
  });
  if (!tasks.some((task) => task.work > 0)) throw new Error("Chromium's trace has no task with a processor time.");
  const marks = (name: string) =>
    traceEvents
      .filter((event) => event.name === name)
      .map((event) => onPage(event.ts))
      .toSorted((a, b) => a - b);
  return { tasks, marks, result };
}

/** The processor time of all tasks that were under way at some moment from `start` to `end`. */
export function workBetween(tasks: Task[], start: number, end: number) {
  return tasks.filter((task) => task.end >= start && task.start <= end).reduce((sum, task) => sum + task.work, 0);
}
