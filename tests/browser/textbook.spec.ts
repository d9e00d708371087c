import type { Page } from "@playwright/test";
import { type App, expect, test } from "./app.ts";

const turns = (page: Page) => page.getByTestId("turns").getByRole("button");

async function open(app: App) {
  await app.visit();
  await app.button("Examples").click();
  await app.button(/^The textbook scheduler/).click();
}

test("policy and tie-break give the published schedules and means", async ({ app, page }) => {
  await open(app);
  await expect(app.region("Textbook scheduler")).toContainText("A teaching model, not a GPU");
  await expect(turns(page)).toHaveText("C1 K1 C2 K2 K1 C2 C3 K2 K1 K2 K1".split(" "));
  await expect(page.getByTestId("mean-turnaround")).toHaveText("5.4");
  await turns(page).nth(2).focus();
  await expect(page.getByText("At 2 the ready queue is C2, K2, K1. C2 runs until 3.")).toBeVisible();

  await app.button("Preemptive priority").click();
  await app.button("The preempted task").click();
  await expect(turns(page)).toHaveText("C1 K1 K1 C2 K1 C2 K1 K2 C3 K2 K2".split(" "));
  await expect(page.getByTestId("mean-waiting")).toHaveText("3");
});

test("an edited table survives a link, and a bad number is refused", async ({ app, page }) => {
  await open(app);
  await app.button("First come").click();
  await app.button("Remove this task").first().click();
  await app.button("Add a task").click();
  const burst = page.getByRole("spinbutton", { name: "Burst of task 1" });
  await burst.fill("0");
  await burst.blur();
  await expect(page.getByText("must be a whole number from 1 to 100")).toBeVisible();
  await expect(burst).toHaveValue("4");

  const link = await app.share();
  await page.goto("about:blank");
  await page.goto(link);
  await expect(turns(page)).toHaveText(["K1", "C2", "K2", "C3", "T5"]);
  await app.example("A chunked pipeline");
  await expect(app.total).toBeVisible();
});

test("the chart stays clear of the table on a low screen and in Present", async ({ app, page }) => {
  await page.setViewportSize({ width: 1366, height: 650 });
  await open(app);
  const gap = () =>
    app.region("Textbook scheduler").evaluate((pane) => {
      const box = (selector: string) => pane.querySelector(selector)?.getBoundingClientRect() ?? new DOMRect(NaN, NaN);
      // It is below the table, or in Present beside it.
      const apart = Math.max(box(".gantt").top - box("table").bottom, box(".gantt").left - box("table").right);
      return Math.min(apart, box(".explanation").top - box(".gantt > div").bottom);
    });
  expect(await gap()).toBeGreaterThan(0);
  await app.button("Present").click();
  await expect(page.locator("body")).toHaveClass(/presenting/);
  expect(await gap()).toBeGreaterThan(0);
});
