// What a newcomer sees, and how the panes are arranged after that.

import { expect, NEWCOMER, test } from "./app.ts";
import { barAt, drag, pointIn } from "./timeline.ts";

test.use({ storageState: NEWCOMER, viewport: { width: 1366, height: 768 } });

const CONTROLS = "button, a[href], input, select, textarea, summary, [tabindex], [contenteditable]";

test("a first visit shows the builder, the timeline, one invitation and at most 25 controls", async ({ app, page }) => {
  await page.goto("./");
  await app.settled();
  await expect(app.builder).toBeVisible();
  await expect(app.code).toBeHidden();
  await expect(page.getByRole("complementary", { name: "Details" })).toBeHidden();
  await expect(page.getByText(/\bdrag\b/i).filter({ visible: true })).toHaveCount(1);
  expect(await page.locator(CONTROLS).filter({ visible: true }).count()).toBeLessThanOrEqual(25);
  await expect(app.timeline.locator(".lane-title b")).toHaveText(["Host", "Upload", "Compute", "Download"]);
  await expect(app.timeline).toContainText("Equal copies differ");

  await drag(app, await barAt(app, "Upload a 1", "Upload", 0.05), await pointIn(app, "Upload", 0.4));
  await expect(app.button("Undo")).toBeEnabled();
  await expect(app.button("Export")).toBeVisible();
  await app.button("Code").click();
  await page.reload();
  await expect(app.editor).toBeVisible();
  await expect(app.button("Export")).toBeVisible();
});

test("a program has its findings beside its code, the whole width for its timeline, and no builder", async ({ app, page }) => {
  await page.goto("./");
  await app.run('#include <stdio.h>\nint main() { puts("hello"); }');
  await expect(await app.output()).toContainText("hello");
  await expect(app.builder).toHaveCount(0);
  const details = page.getByRole("complementary", { name: "Details" });
  const [code, side, timeline] = await Promise.all([app.code, details, app.timeline].map((pane) => pane.boundingBox()));
  expect(side?.y).toBe(code?.y);
  expect(side?.width).toBeGreaterThan(450);
  expect(timeline?.width).toBeGreaterThan(1300);
  await app.example("A chunked pipeline");
  await expect(app.code).toBeHidden();
});
