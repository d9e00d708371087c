// Making a deck, and giving one.

import { readFileSync } from "node:fs";
import { App, expect, NEWCOMER, test } from "./app.ts";
import { middleOf } from "./builder.ts";
import { barAt, BLOCKED_QUEUE, drag, pointIn, typeNotation } from "./timeline.ts";

const slide = (app: App) => app.region("Slide");
const number = (app: App) => app.page.getByTestId("slide-number");
const titles = (app: App) => app.region("Slides").locator(".slide-title");
const field = (app: App, name: string) => app.region("Slides").getByRole("textbox", { name });

async function addSlide(app: App, heading: string, caption = "") {
  await app.button("Add as slide").click();
  await field(app, "Heading").fill(heading);
  await field(app, "Caption").fill(caption);
}

test.describe("from a first visit", () => {
  test.use({ storageState: NEWCOMER });

  test("notation is typed, mended by a drag and kept as two slides, which a clicker goes through elsewhere", async ({ app, page, browser }) => {
    await page.goto("./");
    await app.chooseGpu("c2050");
    await typeNotation(app, BLOCKED_QUEUE);
    await expect(app.total).toHaveText("5 units");
    await app.button("Slides").click();
    await addSlide(app, "Stuck", "DH2 is **behind** DH1.");
    await drag(app, await barAt(app, "DH2", "Download", 0.9), await pointIn(app, "Download", 0.1));
    await expect(app.total).toHaveText("4 units");
    await addSlide(app, "Free");
    await app.button("Copy its link").click();
    await expect(page).toHaveURL(/#deck\./);

    const profile = await browser.newContext({ storageState: NEWCOMER });
    const student = new App(await profile.newPage());
    await student.page.goto(page.url());
    await expect(slide(student).locator("strong")).toHaveText("behind");
    await expect(student.total).toHaveText("5 units");
    await expect(student.page.getByRole("textbox", { name: "Board notation" })).toHaveValue(BLOCKED_QUEUE);
    await student.page.keyboard.press("PageDown");
    await expect(slide(student).getByRole("heading")).toHaveText("Free");
    await expect(student.total).toHaveText("4 units");
    await student.button("Present").click();
    await student.page.keyboard.press("PageUp");
    await expect(number(student)).toHaveText("1 / 2");
    await expect(student.total).toHaveText("5 units");
    await expect(student.total).toBeVisible();
    await profile.close();
  });
});

test("a slide keeps its comparison, lanes, zoom, selection, step and notes, also in a file", async ({ app, page }) => {
  await app.visit();
  await typeNotation(app, "for all i { H2D(i) K(i) D2H(i) }");
  await app.button("Compare").click();
  await app.button(/^Before and after/).click();
  await app.chooseGpu("c1060");
  await app.button("Streams").click();
  const bar = await barAt(app, "H2D(1)", "s1", 0.3);
  await page.mouse.click(bar.x, bar.y);
  await app.button("Zoom in").click();
  for (let step = 0; step < 2; step++) await app.button("Next step").click();
  const sentence = await page.getByTestId("sentence").innerText();
  await app.button("Slides").click();
  await addSlide(app, "Everything");
  await field(app, "Note on the timeline").fill("late <b>");
  await app.button("Add note").click();
  const save = async () => {
    const [download] = await Promise.all([page.waitForEvent("download"), app.button("Save the deck").click()]);
    return readFileSync(await download.path(), "utf8");
  };
  const saved = await save();
  expect(saved).toMatch(/"before"[^]*"zoom"[^]*"operation": 3[^]*"step": 1/);

  await app.example("Issue order matters");
  await app.open({ "mine.deck.json": saved });
  await expect(slide(app).getByRole("heading")).toHaveText("Everything");
  await expect(app.region("Comparison")).toContainText("6 units");
  await expect(page.getByTestId("sentence")).toHaveText(sentence);
  await expect(app.button("Zoom to the selection")).toBeEnabled();
  await titles(app).first().click();
  await expect(app.button("Zoom to the selection")).toBeEnabled();
  await app.button("Replace by what is on screen").click();
  expect(await save()).toEqual(saved);
  await app.timeline.getByRole("slider").press("End");
  await expect(page.getByRole("list", { name: "Notes" })).toHaveText("late <b>");
});

test("slides are reordered by drag, deleted and brought back, and outlast a reload", async ({ app, page }) => {
  await app.visit();
  await app.button("Slides").click();
  for (const heading of ["One", "Two", "Three"]) await addSlide(app, heading);
  await drag(app, await middleOf(titles(app).nth(2)), await middleOf(titles(app).nth(0)));
  await expect(titles(app)).toHaveText(["Three", "One", "Two"]);
  await titles(app).nth(1).click();
  await page.keyboard.press("Alt+ArrowDown");
  await expect(number(app)).toHaveText("3 / 3");
  await app.button("Add text").click();
  await expect(app.timeline).toBeHidden();
  await app.button("Delete the slide").click();
  await expect(app.title).toHaveValue("A chunked pipeline");
  await titles(app).nth(2).click();
  await app.button("Delete the slide").click();
  await expect(titles(app)).toHaveText(["Three", "Two"]);
  await app.button("Bring back “One”").click();
  await page.reload();
  await app.button("Slides").click();
  await expect(titles(app)).toHaveText(["Three", "Two", "One"]);
});

test("what is changed in class leaves the deck as it was", async ({ app, page }) => {
  await app.visit("./#deck:issue-order/3");
  await expect(app.total).toHaveText("5 units");
  await expect(page.getByRole("list", { name: "Notes" })).toBeVisible();
  await app.chooseGpu("h100");
  await expect(app.total).toHaveText("4 units");
  await expect(page.getByRole("list", { name: "Notes" })).toBeHidden();
  await app.button("Next slide").click();
  await page.reload();
  await expect(number(app)).toHaveText(/^4 /);
  await app.button("Previous slide").click();
  await expect(app.total).toHaveText("5 units");
  await expect(page).toHaveURL(/#deck:issue-order\/3$/);
  await page.goto("./#deck:nothing");
  await expect(page.getByRole("alert")).toContainText("No deck is called “nothing”");
});

test("a lesson's slide asks its question before it shows the run", async ({ app }) => {
  await app.visit("./#deck:stream-order/12");
  await expect(app.region("Lessons")).toContainText("Which pairs of kernels overlap?");
  await expect(app.total).toBeHidden();
  await app.page.keyboard.press("PageDown");
  await expect(slide(app)).toContainText("To take away");
  await expect(app.region("Lessons")).toBeHidden();
});
