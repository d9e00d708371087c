// Values at the playhead, who wrote them, and stepping.

import { AxeBuilder } from "@axe-core/playwright";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type App, expect, test } from "./app.ts";

test.use({ viewport: { width: 1366, height: 768 }, contextOptions: { reducedMotion: "reduce" } });

const fixture = (path: string) => readFileSync(join(import.meta.dirname, "..", path), "utf8");

const COUNTING = `#include <cstdio>
__global__ void add(int *data, int amount) {
    data[threadIdx.x] += amount;
}
int main() {
    int *data, total = 0;
    cudaMallocManaged(&data, 64 * sizeof(int));
    for (int round = 1; round <= 3; round++) {
        add<<<1, 64>>>(data, round);
        cudaDeviceSynchronize();
        total += data[9];
    }
    printf("%d\\n", total);
}
`;

async function values(app: App) {
  await app.page.getByRole("tab", { name: "Values" }).click();
  return app.region("Values");
}

async function enter(app: App, label: string, text: string) {
  const field = app.page.getByLabel(label, { exact: true });
  await field.fill(text);
  await field.press("Enter");
}

const variables = (app: App) => app.code.getByRole("list", { name: "Variables" });
const currentLine = (app: App) => app.code.locator(".line-current");
const lineNumber = (app: App, line: number) => app.code.locator(".cm-lineNumbers").getByText(String(line), { exact: true });

/** Moves the pointer onto the first use of a name in the marked line. */
async function hover(app: App, name: string) {
  const [x, y] = await currentLine(app).evaluate((line, word) => {
    const texts = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const at = texts.currentNode.textContent?.search(new RegExp(`\\b${word}\\b`)) ?? -1;
      if (at < 0) continue;
      const range = new Range();
      range.setStart(texts.currentNode, at);
      range.setEnd(texts.currentNode, at + word.length);
      const box = range.getBoundingClientRect();
      return [box.x + box.width / 2, box.y + box.height / 2] as const;
    }
    throw new Error(`no ${word} in the line`);
  }, name);
  await app.page.mouse.move(x, y, { steps: 3 });
  return app.code.getByRole("tooltip");
}

test("a wrong bound is found by asking who wrote an element and stepping one thread", async ({ app, page }) => {
  await app.visit();
  const source = fixture("findings/chunk_bound.cu").replace("../conformance/", "");
  await app.open({ "chunk_bound.cu": source, "probe.h": fixture("conformance/probe.h") });
  await expect(await app.output()).toContainText("the last is right: no");

  const pane = await values(app);
  await pane.getByLabel("Buffer", { exact: true }).selectOption({ label: "host (pinned)" });
  await expect(pane.getByRole("button", { name: "[5] 25", exact: true })).toBeVisible();
  await expect(pane.getByLabel("Type").locator("option:checked")).toHaveText("int");
  await enter(app, "Element", "4095");
  await expect(pane.getByLabel("Value", { exact: true })).toHaveText("= 0");
  await app.button("Who wrote this?").click();
  const chain = pane.getByRole("list", { name: "Who wrote it" }).getByRole("listitem");
  await expect(chain).toHaveText([/Download host .*copied out\[4095\] into host\[4095\].*chunk_bound.cu:18/, /Nothing had written out\[4095\]/]);

  await app.button("square, launch 4").click();
  await expect(currentLine(app)).toContainText("int i = offset");
  await enter(app, "Block", "3");
  await enter(app, "Thread", "255");
  await app.button("Next").click();
  await expect(currentLine(app)).toContainText("if (i < end)");
  await expect(variables(app)).toContainText("i = 4095");
  await expect(app.code.getByRole("status")).toContainText("It reads and writes no buffer.");
  await expect(await hover(app, "end")).toContainText("end = 1024");
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);

  // An element that is right leads to its thread, at the line that wrote it.
  await app.button("Done").click();
  await app.canvas.press("Escape");
  await app.button("Picture").click();
  await expect(pane).toContainText("From 0 (dark) to 1046529 (light).");
  await pane.getByRole("img").click({ position: { x: 16, y: 13 } });
  await expect(pane.getByLabel("Value", { exact: true })).toHaveText(`= ${261 * 261}`);
  await app.button("Who wrote this?").click();
  await expect(chain.last()).toContainText(/Thread 5 of block 1 of square .*wrote out\[261\]/);
  await app.button("Step this thread").click();
  await expect(app.code.getByRole("status")).toContainText(`writes out[261] = ${261 * 261}`);
});

test("the host steps between breakpoints, forwards and back, and the other panes follow", async ({ app, page }) => {
  await app.visit();
  await app.run(COUNTING);
  const pane = await values(app);
  const value = pane.getByLabel("Value", { exact: true });
  await expect(value).toHaveText("= 6");
  await lineNumber(app, 11).click();
  await app.button("Step through").click();
  await expect(currentLine(app)).toContainText("total += data[9]");
  await expect(value).toHaveText("= 1");
  const firstRound = await app.picture();

  await app.button("Continue").click();
  await expect(variables(app)).toContainText("round = 2");
  await expect(value).toHaveText("= 3");
  await expect.poll(() => app.picture()).not.toBe(firstRound);
  await expect(await hover(app, "data")).toContainText("→ 3, 3, 3");
  await app.button("Back").dblclick();
  await expect(currentLine(app)).toContainText("add<<<");
  await expect(value).toHaveText("= 1");
  await app.button("Rewind").click();
  await expect(variables(app)).toContainText("round = 1");

  // An edit ends the stepping, and the breakpoint moves with its line.
  await app.editor.press("ControlOrMeta+Home");
  await page.keyboard.press("Enter");
  await expect(variables(app)).toBeHidden();
  await expect(app.code.locator(".cm-lineNumbers .breakpoint")).toHaveText("12");
  await app.run(COUNTING, "other.cu");
  await expect(app.code.locator(".breakpoint")).toHaveCount(0);
});
