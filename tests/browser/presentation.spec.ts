// Presenting, embedding and exporting.

import jsQR from "jsqr";
import { PNG } from "pngjs";
import { type App, expect, NEWCOMER, test } from "./app.ts";
import { HELLO } from "./programs.ts";

test.beforeEach(({ app }) => app.visit());

/** Reads the code from a picture of the screen, as a phone would. */
async function scanned(app: App) {
  const picture = PNG.sync.read(await app.page.getByRole("img", { name: "QR code of the link" }).screenshot());
  return jsQR(new Uint8ClampedArray(picture.data), picture.width, picture.height)?.data;
}

test("a presenter's results stay hidden until stepped through or revealed", async ({ app }) => {
  const { page } = app;
  await app.button("Present").click();
  // The first visit was playing, and must not play on to the answer.
  await expect(app.page.getByText("What will happen?")).toBeVisible();
  await expect(app.total).toBeHidden();
  await expect(app.code).toBeHidden();

  await page.keyboard.press("PageDown");
  await expect(app.canvas).toBeVisible();
  const blank = await app.picture();
  for (let click = 0; click < 21; click++) await page.keyboard.press("PageDown");
  await expect.poll(() => app.picture()).not.toBe(blank);
  await expect(app.total).toBeHidden();
  for (let click = 0; click < 60; click++) await page.keyboard.press("PageDown");
  await expect(app.total).toBeVisible();

  await app.chooseGpu("g80");
  await expect(app.total).toBeHidden();
  await page.keyboard.press("b");
  await expect(app.total).toBeVisible();
  await page.keyboard.press("b");
  await app.button("Stop presenting").click();
  await expect(app.total).toBeVisible();
  await expect(app.code).toBeVisible();
});

test("the link has a QR code, unless it is too long for one", async ({ app }) => {
  await app.button("Export").click();
  await app.button(/^QR code/).click();
  const link = await scanned(app);
  await app.button("Close").click();
  expect(link).toBe(await app.share());

  const noise = Array.from({ length: 2000 }, (_, index) => Math.sin(index).toString(36).slice(3));
  await app.run(`${HELLO}// ${noise.join("")}`);
  await app.button("Export").click();
  await app.button(/^QR code/).click();
  await expect(app.page.getByRole("dialog")).toContainText("a QR code holds at most");
  await app.page.getByRole("textbox", { name: /course page/ }).fill("https://example.org/week3");
  expect(await scanned(app)).toBe("https://example.org/week3");
});

test("a deck of one's own that is too long for one QR code has one for each part", async ({ app, page }) => {
  const shipped = (await (await page.request.get("assets/decks.json")).json()) as { deck: { slides: unknown[] } }[];
  const slides = shipped.flatMap((it) => it.deck.slides).slice(0, 15);
  await app.open({ "mine.deck.json": JSON.stringify({ "streamlanes-deck": 1, title: "Mine", slides }) });
  await expect(page.getByTestId("slide-number")).toHaveText("1 / 15");
  await app.button("Export").click();
  await app.button(/^QR code/).click();
  const last = app.button(/^Slides \d+ to 15/);
  const first = Number(/\d+/.exec(await last.innerText()));
  await last.click();
  await page.goto((await scanned(app)) ?? "");
  await expect(page.getByTestId("slide-number")).toHaveText(`1 / ${String(16 - first)}`);
});

test("a lecture goes from lesson to lesson, each with its question and its own QR code", async ({ app, baseURL }) => {
  await app.visit("./#lesson:two-streams");
  await app.button("Present").click();
  const task = app.region("The lesson's task");
  await expect(task).toContainText("How long does this take on a Tesla C2050?");
  await app.page.keyboard.press("b");
  await expect(app.total).toHaveText("3 units");
  await app.button("Next lesson").click();
  await expect(task).toContainText("Each of the 4 chunks");
  await expect(app.total).toBeHidden();
  await app.button("QR code").click();
  expect(await scanned(app)).toBe(`${baseURL ?? ""}#lesson:pipeline`);
  await app.button("Close").click();
  await app.button("Stop presenting").click();
  await expect(app.code).toBeVisible();
});

test("the timeline exports as SVG, PNG and trace JSON, and the code as .cu", async ({ app }) => {
  await app.rename("A <b> & c");
  const total = await app.total.innerText();
  const svg = await app.exported(/^SVG/);
  expect(svg.name).toBe("a-b-c.svg");
  expect(svg.bytes.toString()).toContain("A &lt;b&gt; &amp; c");
  expect(svg.bytes.toString()).toContain(total);

  const png = (await app.exported(/^PNG/)).bytes;
  expect(png.subarray(1, 4).toString()).toBe("PNG");
  expect(png.readUInt32BE(16)).toBe(2 * Number(/width="(\d+)/.exec(svg.bytes.toString())?.[1]));

  const trace = JSON.parse((await app.exported(/^Trace JSON/)).bytes.toString()) as { traceEvents: { name: string }[] };
  expect(trace.traceEvents.map((event) => event.name)).toContain((await app.table())[0]?.[0]);

  const code = await app.exported(/^scenario\.cu/);
  await app.run(code.bytes, code.name);
  await expect(app.total).toHaveText(total);
});

test("the embedding snippet shows the same run in another page, and keeps no drafts", async ({ app, browser, baseURL }) => {
  await app.rename('Say "hello"');
  await app.chooseGpu("c2050");
  const total = await app.total.innerText();
  await app.button("Export").click();
  await app.button(/^Embed/).click();
  const snippet = await app.page.getByLabel("HTML to paste").inputValue();

  const host = await browser.newPage({ storageState: NEWCOMER });
  await host.goto(`${baseURL ?? ""}no-such-page.html`);
  await host.setContent(snippet);
  const frame = host.frameLocator(`iframe[title='Say "hello"']`);
  await expect(frame.getByTestId("total")).toHaveText(total);
  await expect(frame.getByRole("region", { name: "Builder" })).toBeVisible();
  await expect(frame.getByRole("region", { name: "Code" })).toBeHidden();
  await frame.getByRole("button", { name: /^GPU/ }).click();
  await frame.getByRole("button", { name: /^No overlap/ }).click();
  await expect(frame.getByTestId("total")).not.toHaveText(total);
  expect(await host.evaluate(() => localStorage.length)).toBe(0);
  await host.close();
});

test("the tour can be taken, from the list of keys", async ({ app }) => {
  const tour = app.page.getByRole("complementary", { name: "Tour" });
  await app.button("Keys").click();
  await app.button("Take the tour").click();
  await expect(app.builder).toHaveCSS("outline-style", "solid");
  for (const verb of ["Next", "Next", "Next", "Next", "Done"]) await app.button(verb).click();
  await expect(tour).toHaveCount(0);
  await app.visit("./?again");
  await expect(tour).toHaveCount(0);
});
