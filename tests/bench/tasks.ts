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
  /** Milliseconds by the wall clock. */
  start: number;
  end: number;
  /** Milliseconds of processor time. */
  work: number;
}

const THREADS = new Map<string | undefined, Task["thread"]>([
  ["CrRendererMain", "page"],
  ["DedicatedWorker thread", "worker"],
]);

/** The tasks that ran during `work`, and when each `performance.mark` was made. */
export async function recordTasks(page: Page, work: () => Promise<unknown>) {
  const browser = page.context().browser();
  if (!browser) throw new Error("The page has no browser to trace.");
  await browser.startTracing(page, { categories: ["toplevel", "blink.user_timing", "__metadata"] });
  await work();
  const { traceEvents } = JSON.parse((await browser.stopTracing()).toString()) as { traceEvents: TraceEvent[] };
  const key = ({ pid, tid }: TraceEvent) => `${pid} ${tid}`;
  const names = traceEvents.filter((event) => event.name === "thread_name");
  const threads = new Map(names.map((event) => [key(event), THREADS.get(event.args.name)]));
  const tasks = traceEvents.flatMap((event): Task[] => {
    const { name, ts, dur = 0, tdur = 0 } = event;
    const thread = threads.get(key(event));
    if (!thread || name !== "ThreadControllerImpl::RunTask") return [];
    return [{ thread, start: ts / 1000, end: (ts + dur) / 1000, work: tdur / 1000 }];
  });
  if (!tasks.some((task) => task.work > 0)) throw new Error("Chromium's trace has no task with a processor time.");
  const marks = (name: string) =>
    traceEvents
      .filter((event) => event.name === name)
      .map((event) => event.ts / 1000)
      .toSorted((a, b) => a - b);
  return { tasks, marks };
}

/** The processor time of all tasks that were under way at some moment from `start` to `end`. */
export function workBetween(tasks: Task[], start: number, end: number) {
  return tasks.filter((task) => task.end >= start && task.start <= end).reduce((sum, task) => sum + task.work, 0);
}
