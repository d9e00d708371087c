// Links, history and files: the user's work is never lost.

import { readFileSync } from "node:fs";
import { App, expect, test } from "./app.ts";
import { HELLO } from "./programs.ts";

test("a link gives the same timeline, GPU and settings in a fresh profile", async ({ app, browser }) => {
  await app.visit();
  await app.chooseGpu("k20c");
  await app.button("Settings").click();
  await app.page.getByLabel("Upload (GB/s)").fill("1.5");
  await app.button("Close").click();
  const table = await app.table();

  const other = new App(await browser.newPage());
  await other.visit(await app.share());
  await expect(other.button("GPU: Custom Tesla K20c")).toBeVisible();
  expect(await other.table()).toEqual(table);
  await other.page.close();
});

const DAMAGE: [string, (link: string) => string, RegExp][] = [
  ["cut-off", (link) => link.slice(0, -20), /cut off/],
  ["corrupt", (link) => link.slice(0, -30) + "A".repeat(30), /corrupt/],
  ["newer", (link) => link.replace(/#v\d+/, "#v999"), /newer version/],
];

for (const [kind, damage, message] of DAMAGE) {
  test(`a ${kind} link says so, and the work stays`, async ({ app, context }) => {
    await app.visit();
    const link = damage(await app.share());
    await app.rename("Mine");
    for (const tab of [app, new App(await context.newPage())]) {
      await tab.visit(link);
      await expect(tab.page.getByRole("alert")).toContainText(message);
      await expect(tab.title).toHaveValue("Mine");
    }
  });
}

test("work survives a reload and a new tab", async ({ app, context }) => {
  await app.visit();
  await app.chooseGpu("c2050");
  const table = await app.table();
  await app.page.reload();
  expect(await app.table()).toEqual(table);
  const tab = new App(await context.newPage());
  await tab.visit();
  await expect(tab.button("GPU: Tesla C2050")).toBeVisible();
});

test("opening and editing a link overwrites nothing, and Back and Forward work", async ({ app }) => {
  await app.visit();
  await app.rename("Theirs");
  const link = await app.share();
  await app.rename("Mine");
  await app.visit(link);
  await expect(app.title).toHaveValue("Theirs");
  await app.rename("Theirs, changed");
  await expect(app.page).not.toHaveURL(/#/);

  for (const title of ["Theirs", "Mine"]) {
    await app.page.goBack();
    await expect(app.title).toHaveValue(title);
  }
  await app.page.goForward();
  await expect(app.title).toHaveValue("Theirs");
  await app.file("Mine");
  await expect(app.title).toHaveValue("Mine");
});

test("a saved file opens again, and a broken one changes nothing", async ({ app }) => {
  await app.visit();
  await app.rename("Week 3");
  const table = await app.table();
  const [download] = await Promise.all([app.page.waitForEvent("download"), app.file("Save as a file")]);
  expect(download.suggestedFilename()).toBe("week-3.streamlanes.json");
  const saved = readFileSync(await download.path());

  await app.run(HELLO);
  await app.open({ "cut.streamlanes.json": saved.subarray(0, 200) });
  await expect(app.page.getByRole("alert")).toContainText("cut.streamlanes.json");
  await app.open({ "picture.png": Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 13, 1, 2, 3]) });
  await expect(app.page.getByRole("alert")).toContainText("picture.png is not a text file");
  await expect(app.title).toHaveValue("program.cu");

  await app.open({ [download.suggestedFilename()]: saved });
  await expect(app.title).toHaveValue("Week 3");
  expect(await app.table()).toEqual(table);
});

test("a comparison and the inside of the GPU stay behind when a lesson is opened", async ({ app, page }) => {
  await app.visit();
  await app.button("Compare").click();
  await app.button(/^Before and after/).click();
  await expect(app.region("Comparison")).toBeVisible();
  await app.button("Inside the GPU").click();
  await expect(app.builder).toBeHidden();
  await page.goto("./#lesson:both-ways");
  await expect(app.region("Challenge")).toBeVisible();
  await expect(app.builder).toBeVisible();
  await expect(app.region("Comparison")).toBeHidden();
});
