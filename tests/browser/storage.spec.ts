// Storage that is off, full or shared with another tab loses nothing silently.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { App, disableStorage, expect, test } from "./app.ts";
import { Builder } from "./builder.ts";
import { HELLO, withSpin } from "./programs.ts";

const warning = (app: App) => app.page.getByRole("alert").filter({ hasText: "storage is off or full" });

/** Takes all of the site's real quota. */
function fillStorage(app: App) {
  return app.page.evaluate(() => {
    let filler = "";
    for (let size = 1 << 23; size >= 1; size /= 2) {
      try {
        localStorage.setItem("filler", filler + "x".repeat(size));
        filler += "x".repeat(size);
      } catch {
        continue;
      }
    }
  });
}

async function writeLesson(app: App) {
  await app.button("Lessons").click();
  await app.button("Write a lesson").click();
  return app.page.getByLabel("Lesson title");
}

test("with storage disabled the app says so, runs, and survives a reload", async ({ app }) => {
  await disableStorage(app.page);
  await app.visit();
  await app.run(HELLO);
  await expect(warning(app)).toBeVisible();
  await app.button("Dismiss").click();
  await app.rename("Mine");
  await expect(app.page).toHaveTitle(/^Mine/);
  await expect(warning(app)).toBeHidden();
  await app.page.reload();
  await expect(app.title).toHaveValue("Mine");
});

test("full storage keeps what it had, and warns until there is room again", async ({ app, context }) => {
  await app.visit();
  await app.rename("Short");
  await fillStorage(app);
  await app.rename("Too long for the room that is left");
  await expect(warning(app)).toBeVisible();
  await app.page.reload();
  await expect(warning(app)).toBeVisible();
  const tab = new App(await context.newPage());
  await tab.visit();
  await expect(tab.title).toHaveValue("Short");

  await app.page.evaluate(() => {
    localStorage.removeItem("filler");
  });
  await app.rename("Stored again");
  await expect(warning(app)).toBeHidden();
  await fillStorage(app);
  await writeLesson(app);
  await expect(warning(app)).toBeVisible();
});

test("storing one piece of work does not hide that another is not stored", async ({ app }) => {
  await app.visit();
  await app.rename("A long title, to be shortened");
  await fillStorage(app);
  await writeLesson(app);
  await expect(warning(app)).toBeVisible();
  await app.rename("Short");
  await app.page.waitForFunction(() => Object.values<string>(localStorage).some((it) => it.includes("\nShort\n")));
  await expect(warning(app)).toBeVisible();
});

test("no draft is dropped to make room for newer ones", async ({ app }) => {
  await app.visit();
  await app.rename("Oldest");
  await app.page.evaluate(() => {
    const [key = "", stored = ""] = Object.entries<string>(localStorage).find(([it]) => it.includes(".draft.")) ?? [];
    for (let copy = 1; copy <= 40; copy++) {
      localStorage.setItem(`${key}-${copy}`, stored.replace(/^.*\n.*/, `${Date.now() + copy}\nCopy`));
    }
  });
  await app.run(HELLO);
  await app.button("File").click();
  await app.button("Show older drafts").click();
  await expect(app.page.locator(".draft")).toHaveCount(42);
  await expect(app.page.locator(".draft").last()).toContainText("Oldest");
});

test("a double click deletes one draft, and Undo brings it back", async ({ app, page }) => {
  await app.visit();
  for (const name of ["one.cu", "two.cu", "three.cu"]) await app.run(HELLO, name);
  await app.button("File").click();
  await app.button("Delete this draft").nth(1).dblclick({ delay: 60 });
  await expect(page.locator(".draft .choice")).toContainText(["three.cu", "one.cu"]);
  await page.keyboard.press("Escape");
  await app.button("File").click();
  await app.button("Undo deleting two.cu").click();
  await page.reload();
  await app.button("File").click();
  await expect(page.locator(".draft .choice")).toContainText(["three.cu", "two.cu", "one.cu"]);
});

test("a program pasted over another leaves a draft of each, whatever is undone", async ({ app, page }) => {
  const stored = () =>
    page.evaluate(() => Object.values<string>(localStorage).flatMap((it) => /first|second/.exec(it) ?? []).sort());
  await app.visit();
  await app.paste(withSpin('puts("first");'));
  await expect(await app.output()).toHaveText("first\n");
  await app.paste(withSpin('puts("second");'));
  await page.keyboard.type("// typing makes no more drafts");
  await expect(await app.output()).toHaveText("second\n");
  expect(await stored()).toEqual(["first", "second"]);
  await expect(async () => {
    await app.button("Undo").click();
    await expect(app.editor).toContainText("first", { timeout: 200 });
  }).toPass();
  expect(await stored()).toEqual(["first", "second"]);
});

test("typing stays within WebKit's limit on history, and a refused write loses nothing", async ({ app, page }) => {
  await page.addInitScript(() => {
    const replace = history.replaceState.bind(history);
    history.replaceState = (...given) => {
      document.body.dataset.writes = String(Number(document.body.dataset.writes ?? 0) + 1);
      if (document.body.dataset.refuses) throw new DOMException("too many calls", "SecurityError");
      replace(...given);
    };
  });
  await app.visit();
  await app.run(HELLO);
  await app.editor.press("ControlOrMeta+End");
  const start = Date.now();
  await page.keyboard.type(`// ${"x".repeat(60)}`);
  const writes = Number(await page.locator("body").getAttribute("data-writes"));
  expect(writes).toBeLessThan(4 + ((Date.now() - start) * 100) / 30_000);

  await page.evaluate(() => (document.body.dataset.refuses = "yes"));
  await page.keyboard.type(" before Back");
  await page.goBack();
  await expect(app.title).not.toHaveValue("program.cu");
  await page.goForward();
  await expect(app.editor).toContainText("before Back");
  await app.editor.press("ControlOrMeta+End");
  await page.keyboard.type(" and a reload");
  await page.reload();
  await expect(app.editor).toContainText("before Back and a reload");
});

test("two tabs on one draft both keep their work", async ({ app, context }) => {
  await app.visit();
  await app.rename("Start");
  const tab = new App(await context.newPage());
  await tab.visit();
  await tab.rename("Second tab");
  await app.page.waitForFunction(() => Object.values<string>(localStorage).some((it) => it.includes("Second tab")));
  await app.rename("First tab");
  await tab.page.reload();
  await expect(tab.title).toHaveValue("Second tab");
  await tab.button("File").click();
  await expect(tab.page.locator(".draft .choice")).toContainText(["First tab", "Second tab"]);
});

test("a tab is told when another replaces the lesson that it is writing", async ({ app, context }) => {
  await app.visit();
  const first = await writeLesson(app);
  await first.fill("First tab");
  const tab = new App(await context.newPage());
  await tab.visit();
  await (await writeLesson(tab)).fill("Second tab");
  await expect(app.page.getByRole("alert")).toContainText("Another tab");
  await expect(first).toHaveValue("First tab");
  await first.fill("First tab again");
  await expect(app.page.getByRole("alert")).toBeHidden();
  await expect(tab.page.getByRole("alert")).toContainText("Another tab");
});

test("what the first release stored still opens", async ({ app }) => {
  const stored = JSON.parse(readFileSync(join(import.meta.dirname, "stored/v1-storage.json"), "utf8")) as {
    local: Record<string, string>;
    history: string;
  };
  await app.visit();
  await app.page.evaluate(({ local, history: entry }) => {
    Object.assign(localStorage, local);
    history.replaceState(entry, "");
  }, stored);
  await app.page.reload();
  await expect(await app.output()).toHaveText("thread 0\nthread 1\n");
  await expect(app.page.locator("html")).toHaveAttribute("data-theme", "dark");
  await app.file("My scenario");
  await expect(app.button("GPU: Tesla C2050")).toBeVisible();

  await expect(await writeLesson(app)).toHaveValue("My lesson");
  await app.button("‹ All lessons").click();
  await expect(app.button("A blocked queue (done)")).toBeVisible();
  // The course has reworded this challenge since.
  await app.button("Both ways at once Challenge").click();
  await expect(new Builder(app).card("Kernel, Stream 2")).toBeVisible();
});
