// Runs that are long, heavy or go wrong.

import { expect, test } from "./app.ts";
import { ENDLESS, HEAVY, HELLO, withSpin } from "./programs.ts";

test.beforeEach(({ app }) => app.visit());

test("Stop keeps the timeline and the output so far", async ({ app }) => {
  await app.open({ "endless.cu": ENDLESS });
  await expect(app.timeline.locator(".progress")).toContainText(/[1-9][\d,]* operations/);
  await app.button("Stop").click();
  await expect(app.timeline.getByRole("status")).toContainText("you pressed Stop");
  await expect(await app.output()).toContainText("started");
  expect((await app.table())[0]?.[0]).toBe("spin");
});

test("the newest job replaces one that would never end", async ({ app }) => {
  await app.open({ "endless.cu": ENDLESS });
  await expect(app.button("Stop")).toBeVisible();
  await app.run(HELLO);
  await expect(await app.output()).toHaveText("thread 0\nthread 1\n");
});

test("a long trace arrives whole, and a long output shows both its ends", async ({ app }) => {
  await app.run(withSpin(`for (int i = 0; i < 5000; i++) {
    spin<<<1, 1>>>(100);
    fprintf(i % 2 ? stderr : stdout, "line %d\\n", i);
    fflush(stdout);
  }
  cudaDeviceSynchronize();`));
  await expect(app.canvas).toHaveAccessibleName(/^5,000 operations/);
  const output = await app.output();
  await expect(output).toContainText(/^line 0\s+line 1\s[^]*line 999\s+….*left out …\s+line 4000\s[^]*line 4999\s*$/);
  await output.getByText("line 4999").scrollIntoViewIfNeeded();
  await expect(output.getByText("line 4999")).toBeInViewport();
});

test("a heavy program is estimated, says so, and can be computed in full", async ({ app }) => {
  await app.run(HEAVY);
  await expect(app.total).toContainText("about");
  await expect(app.timeline).toContainText("Computing everything");
  await app.button("Stop").click();
  await expect(app.timeline).not.toContainText("Computing everything");
  await expect(app.total).toContainText("about");
  await app.button("Compute everything").click();
  await expect(app.timeline).toContainText(/Computing everything: \d+%/);
});

test("a program that wants more GPUs gets them in one click", async ({ app }) => {
  await app.run(withSpin("for (int gpu = 0; gpu < 2; gpu++) { cudaSetDevice(gpu); spin<<<1, 1>>>(100000); }"));
  await app.button("Use 2 GPUs").click();
  await expect(app.button("GPU: 2 × H100")).toBeVisible();
  expect((await app.table()).map((row) => row[2])).toEqual(["GPU 0 compute", "GPU 1 compute"]);
});

test("a fault is listed under Findings with its line", async ({ app }) => {
  await app.run(withSpin("int *p;\ncudaMalloc(&p, 4);\n*p = 1;"));
  await expect(app.timeline.getByRole("alert")).toContainText("crashed");
  await app.page.getByRole("tab", { name: "Findings" }).click();
  const panel = app.page.getByRole("tabpanel");
  await expect(panel).toContainText("Memory that this processor cannot reach");
  await expect(panel).toContainText("program.cu:6");
});
