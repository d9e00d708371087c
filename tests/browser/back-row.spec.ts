// Everything that is shipped for a lecture, in Present, as the back row sees it.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type App, expect, test } from "./app.ts";
import { teachReading, watchCanvases } from "./legibility.ts";

const LESSONS = join(import.meta.dirname, "../../lessons");
const LECTURES = join(import.meta.dirname, "../../crates/document/decks/lectures");
const SCREENS = [
  { width: 1280, height: 720 },
  { width: 1920, height: 1080 },
] as const;

test.use({ viewport: SCREENS[0], contextOptions: { reducedMotion: "reduce" } });
test.beforeEach(async ({ page }) => {
  await watchCanvases(page);
  await teachReading(page);
  // A window that fills the screen cannot be given another size.
  await page.addInitScript(() => Object.defineProperty(document, "fullscreenEnabled", { value: false }));
});

/** Gathers what cannot be read, so that one run lists every fault. */
class Audience {
  readonly faults: string[] = [];

  constructor(private readonly app: App) {}

  async read(what: string, scrolling?: string) {
    const faults = await this.app.page.evaluate((it) => illegible(it), scrolling);
    this.faults.push(...faults.map((fault) => `${what}: ${fault}`));
  }
}

/** Presses the clicker until the slide's run is shown, and reads every step on the way. It runs in the page, to be quick. */
async function readEveryStep() {
  const faults = [];
  for (let press = 0; document.querySelector(".reveal")?.textContent !== "Hide"; press++) {
    const found = await illegible(press > 0 ? ".listing" : undefined);
    faults.push(...found.map((fault) => `press ${String(press)}: ${fault}`));
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "PageDown", bubbles: true }));
    await new Promise((heard) => setTimeout(heard));
  }
  return faults;
}

/** The numbers of a lesson's lines that hold code, but for includes and closing braces. */
function linesOfCode(id: string) {
  const file = join(LESSONS, id, "start.cu");
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n") : [];
  return lines.flatMap((line, index) => (/\w/.test(line) && !/^\s*(#include|\/\/)/.test(line) ? [index + 1] : []));
}

for (const screen of SCREENS) {
  test(`every lesson can be read at ${String(screen.width)} by ${String(screen.height)}`, async ({ app, page }) => {
    test.slow();
    const ids = readdirSync(LESSONS).filter((id) => existsSync(join(LESSONS, id, "lesson.md")));
    const audience = new Audience(app);
    await page.setViewportSize(screen);
    await app.visit();
    await app.button("Present").click();
    await page.mouse.move(0, screen.height);
    for (const id of ids) {
      const lesson = readFileSync(join(LESSONS, id, "lesson.md"), "utf8");
      const title = /^title = "(.*)"/m.exec(lesson)?.[1] ?? id;
      await page.evaluate((it) => (location.hash = it), `lesson:${id}`);
      await expect(page.locator(".shown-title")).toHaveText(title);
      await expect(page.locator(".presented .prose")).not.toBeEmpty();
      await expect(page.locator(".timeline[aria-busy=true]")).toHaveCount(0);
      const asked = linesOfCode(id);
      if (asked.length) await expect(page.locator(".listing p").first()).toBeVisible();
      await audience.read(`${id}, asked`);
      const shown = await page.locator(".listing p").evaluateAll((rows) => rows.map((row) => Number(row.dataset.line)));
      audience.faults.push(...asked.filter((line) => !shown.includes(line)).map((line) => `${id}: line ${String(line)} is folded`));

      await page.keyboard.press("PageDown");
      await audience.read(`${id}, first step`, ".listing");
      if (asked.length && (await page.getByTestId("sentence").isVisible())) {
        await expect(page.locator(".listing .line-current").last(), id).toBeInViewport();
      }
      if (await app.button("Reveal").isVisible()) await page.keyboard.press("b");
      if (/^question\./m.test(lesson)) await expect(page.locator(".presented .verdict"), id).toBeVisible();
      await audience.read(`${id}, revealed`, ".listing");
      await page.keyboard.press("g");
      for (const key of ["PageUp", "PageUp"]) await page.keyboard.press(key);
      await audience.read(`${id}, on the stage`);
    }
    expect(audience.faults).toEqual([]);
  });

  test(`every deck can be read at ${String(screen.width)} by ${String(screen.height)}`, async ({ app, page }) => {
    test.slow();
    const audience = new Audience(app);
    const number = page.getByTestId("slide-number");
    await page.setViewportSize(screen);
    await app.visit();
    await app.button("Present").click();
    await page.mouse.move(0, screen.height);
    for (const id of readdirSync(LECTURES).map((name) => basename(name, ".toml"))) {
      await page.evaluate((it) => (location.hash = it), `deck:${id}`);
      await expect(number).toHaveText(/^1 \//);
      const count = Number((await number.innerText()).split("/")[1]);
      for (let slide = 1; slide <= count; slide++) {
        const own = `${String(slide)} / ${String(count)}`;
        await expect(number).toHaveText(own);
        await expect(page.locator(".timeline[aria-busy=true]")).toHaveCount(0);
        const what = `${id}, slide ${String(slide)}`;
        audience.faults.push(...(await page.evaluate(readEveryStep)).map((fault) => `${what}, ${fault}`));
        await expect(page.getByText("Running…")).toHaveCount(0);
        if (await page.locator(".presented").count()) await expect(page.locator(".presented .verdict")).toBeVisible();
        await audience.read(`${what}, shown`);
        await expect(number).toHaveText(own);
        await page.keyboard.press("PageDown");
      }
    }
    expect(audience.faults).toEqual([]);
  });
}
