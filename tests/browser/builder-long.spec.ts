// A scenario that is far longer than the board, of which only a part has elements.

import { type App, expect, test } from "./app.ts";
import { Builder, middleOf } from "./builder.ts";
import { manySteps } from "./programs.ts";

async function long(app: App, text = manySteps(400)) {
  await app.visit();
  await app.run(text, "400.json");
  const builder = new Builder(app);
  const row = (number: number) => builder.pane.getByRole("option", { name: new RegExp(`, row ${number}$`) });
  return { builder, row, scroller: builder.pane.locator(".builder-scroller") };
}

test("scrolling brings each row with its number, and the keyboard keeps its card", async ({ app, page }) => {
  const { builder, row, scroller } = await long(app);
  await row(2).focus();
  await scroller.evaluate((board) => (board.scrollTop = board.scrollHeight / 2));
  await expect(row(203)).toBeInViewport();
  const number = await middleOf(builder.pane.locator(".builder-numbers").getByText("203", { exact: true }));
  expect((await middleOf(row(203))).y).toBeCloseTo(number.y, 0);
  expect((await builder.rows()).length).toBeLessThan(50);
  await expect(row(2)).toBeFocused();
  await page.keyboard.press("ArrowDown");
  await expect(row(3)).toBeFocused();
  await expect(row(3)).toBeInViewport();
  await page.keyboard.press("End");
  await expect(row(400)).toBeFocused();
  await expect(row(399)).toBeInViewport();
  await expect(builder.pane.locator(".builder-tip").last()).toBeInViewport();

  await app.run(manySteps(40), "40.json");
  await expect(row(2)).toBeInViewport();
  await app.run(manySteps(8), "8.json");
  await expect.poll(async () => (await builder.rows()).length).toBe(8);
});

test("an edit far from the view leads back to it, and so does one to all steps", async ({ app, page }) => {
  const { builder, row, scroller } = await long(app);
  const scrollAway = async () => {
    await scroller.evaluate((board) => (board.scrollTop = board.scrollHeight / 2));
    await expect(builder.pane.locator(".builder-numbers").getByText("203", { exact: true })).toBeInViewport();
  };
  await row(2).click();
  await scrollAway();
  await page.keyboard.press("Control+d");
  await expect(row(3)).toBeFocused();
  await expect(row(3)).toBeInViewport();
  await page.keyboard.press("Control+a");
  await scrollAway();
  await page.keyboard.press("Delete");
  await builder.expectRows();
});

test("a step is dragged further than the board is tall", async ({ app, page }) => {
  const { builder, row, scroller } = await long(app);
  const from = await middleOf(row(2));
  await builder.hold(from, { x: from.x, y: from.y + 40 });
  await scroller.evaluate((board) => (board.scrollTop = board.scrollHeight / 2));
  const to = await builder.cell(1, 203);
  await page.mouse.move(to.x, to.y, { steps: 3 });
  await page.mouse.up();
  await expect(builder.pane.getByTestId("announcement")).toHaveText("Moved Kernel, Stream 1, row 203.");
  await page.reload();
  await app.settled();
  await expect(row(2)).toHaveAttribute("aria-label", /^Download b0/);
});

test("any of many buffers can be chosen and edited, and its name stays text", async ({ app }) => {
  const { builder, row } = await long(app, manySteps(400).replaceAll('"b99"', '"<i>&amp;"'));
  await row(1).click();
  await builder.field("From").focus();
  await expect(builder.field("From").getByRole("option")).toHaveCount(200);
  await builder.field("From").selectOption("<i>&amp; (pinned)");
  await expect(row(1)).toHaveAttribute("aria-label", /^Upload <i>&amp;,/);

  await builder.pane.locator(".builder-buffers").click();
  await builder.field("Show").selectOption({ index: 19 });
  await expect(builder.field("Name").last()).toHaveValue("<i>&amp;");
  await builder.button("Add a buffer").click();
  await expect(builder.field("Show")).toHaveValue("20");
  await expect(builder.field("Name")).toHaveCount(1);
  await app.button("Undo").click();
  await expect(builder.field("Name")).toHaveCount(10);
});

test("an edit to the longest scenario survives a reload straight after", async ({ app, page }) => {
  await app.visit();
  await app.run(manySteps(2000), "2000.json");
  const first = new Builder(app).pane.locator("[data-step='1']");
  await first.focus();
  // The history is written at most twice a second, and this edit is to be the first of a pause.
  await page.waitForTimeout(600);
  const reloaded = page.waitForEvent("load");
  await first.evaluate(async (card) => {
    card.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", altKey: true, bubbles: true }));
    await Promise.resolve();
    location.reload();
  });
  await reloaded;
  await expect(first).toHaveAttribute("aria-label", "Upload b0, Stream 2, row 1");
});
