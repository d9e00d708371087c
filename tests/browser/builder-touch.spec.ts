// The builder under a finger, on a phone.

import type { Page } from "@playwright/test";
import { expect, test } from "./app.ts";
import { Builder, middleOf, type Point } from "./builder.ts";
import { manySteps } from "./programs.ts";

test.use({ viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true });

async function finger(page: Page) {
  const screen = await page.context().newCDPSession(page);
  return (type: "touchStart" | "touchMove" | "touchEnd", ...touchPoints: Point[]) =>
    screen.send("Input.dispatchTouchEvent", { type, touchPoints });
}

/** With `hold`, the finger first rests until a step has been picked up. */
async function swipe(page: Page, from: Point, to: Point, { hold = false } = {}) {
  const touch = await finger(page);
  const started = touch("touchStart", from);
  if (hold) await expect(page.locator(".builder-card.lifted")).toBeVisible();
  // Sent without waiting for answers, so that a slow machine does not turn a swipe into a hold.
  const path = [0.3, 0.6, 1, 1].map((part) => ({ x: from.x + (to.x - from.x) * part, y: from.y + (to.y - from.y) * part }));
  await Promise.all([started, ...path.map((point) => touch("touchMove", point))]);
  await touch("touchEnd");
}

test("a finger adds a step, holds it to move or select it, and taps it to edit it", async ({ app, page }) => {
  const builder = await Builder.blank(app);
  await swipe(page, await middleOf(builder.button("Upload")), await builder.cell(1, 1));
  await builder.button("Kernel").tap();
  await builder.expectRows("Upload a, Stream 1", "Kernel, Stream 1");
  await swipe(page, await middleOf(builder.card("Kernel")), await builder.cell(2, 1), { hold: true });
  await builder.expectRows("Kernel, Stream 2", "Upload a, Stream 1");
  await builder.card("Upload a").tap();
  await expect(builder.field("Size")).toHaveValue("64 MB");
  const kernel = await middleOf(builder.card("Kernel"));
  await swipe(page, kernel, kernel, { hold: true });
  await expect(builder.editor.getByRole("heading")).toHaveText("2 steps");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});

test("a finger keeps its step while a long board scrolls under it", async ({ app, page }) => {
  await app.visit();
  await app.run(manySteps(400), "400.json");
  const builder = new Builder(app);
  const from = await middleOf(builder.pane.locator("[data-step='2']"));
  const touch = await finger(page);
  await touch("touchStart", from);
  await expect(page.locator(".builder-card.lifted")).toBeVisible();
  await touch("touchMove", { x: from.x, y: from.y + 30 });
  await expect(builder.pane).toHaveClass(/dragging/);
  const to = await builder.cell(1, 203);
  await expect(builder.pane.locator("[data-step='204']")).toBeAttached();
  await touch("touchMove", to);
  await expect(builder.pane.locator("[data-step='2']")).toHaveAttribute("aria-label", /row 203$/);
  await touch("touchEnd");
  await expect(builder.pane.getByTestId("announcement")).toHaveText("Moved Kernel, Stream 1, row 203.");
});

test("tapping and swiping every step changes nothing, and a swipe scrolls", async ({ app, page }) => {
  const builder = await Builder.blank(app);
  for (const item of ["Upload", "Kernel", "Download"].flatMap((item) => [item, item, item])) await builder.button(item).tap();
  await page.reload();
  await app.settled();
  const rows = await builder.rows();
  expect(rows).toHaveLength(9);
  const scrolled = () => builder.pane.locator(".builder-scroller").evaluate((board) => board.scrollTop + scrollY);
  const first = await middleOf(builder.card("Upload a"));
  const before = await scrolled();
  await swipe(page, first, { x: first.x, y: first.y - 90 });
  await expect.poll(scrolled).toBeGreaterThan(before);

  for (const card of await builder.pane.getByRole("listbox").getByRole("option").all()) {
    const from = await middleOf(card);
    await swipe(page, from, { x: from.x + 20, y: from.y - 60 });
    await card.tap();
    await expect(card).toHaveAttribute("aria-selected", "true");
    await builder.button("Close the editor").tap();
  }
  expect(await builder.rows()).toEqual(rows);
  await expect(app.button("Undo")).toBeDisabled();
});

test("a phone can name the document", async ({ app, page }) => {
  await app.visit();
  await app.rename("On the bus");
  await expect(page).toHaveTitle(/^On the bus/);
});
