// Board notation, and editing on the timeline.

import { expect, test, type App } from "./app.ts";
import { Builder, middleOf } from "./builder.ts";
import { barAt, BLOCKED_QUEUE, drag, pointIn, typeNotation } from "./timeline.ts";

const notation = (app: App) => app.page.getByRole("textbox", { name: "Board notation" });

test("notation is taken from a paste, a file and a program's editor, and Undo leads back", async ({ app, page }) => {
  await app.visit();
  await app.paste("opA(stream=stream1);\nopC(stream=stream0);");
  await new Builder(app).expectRows("opA, stream1", "opC, stream0");
  await app.button("Undo").click();
  await expect(app.title).toHaveValue("A chunked pipeline");

  await app.open({ "board.txt": "for all i: H2D(i)\r\nfor all i: K(i)\r\n" });
  await expect(app.total).toHaveText("5 units");
  await app.open({ "bad.txt": "s1: K1\ns2: K2(" });
  await expect(page.getByRole("alert")).toContainText("bad.txt: Line 2");

  await app.run("int main() {}");
  await app.editor.press("ControlOrMeta+a");
  // Typing over coloured text makes Chromium itself try an inline style, which the page's policy refuses.
  await app.editor.press("Delete");
  await page.keyboard.type(BLOCKED_QUEUE, { delay: 20 });
  await expect(notation(app)).toHaveValue(BLOCKED_QUEUE);
  await expect(app.total).toHaveText("4 units");
});

test("the pane follows the builder, and a mistake names its line and loses nothing", async ({ app }) => {
  await app.visit();
  await app.button("Notation").click();
  await expect(notation(app)).toHaveValue(/^for all i < 6 over Stream 1, Stream 2, Stream 3 \{ Upload a/);
  await notation(app).fill("s1: A, B");
  await notation(app).fill("s1: A, B\ns2: wait e9");
  await expect(app.region("Notation")).toContainText("Line 2: nothing is called “e9”");
  await expect(app.total).toHaveText("2 units");
  await new Builder(app).card("B").press("Delete");
  await expect(notation(app)).toHaveValue("s1: A\n");
});

test("a bar changes its stream, its length and its name, and the palette drops onto a lane", async ({ app, page }) => {
  await app.visit();
  await typeNotation(app, "s1: A, B\ns2: C*4");
  await app.button("Streams").click();
  await drag(app, await barAt(app, "B", "s1", 0.4), await pointIn(app, "s2", 0.4));
  await expect(notation(app)).toHaveValue("s1: A\ns2: B, C (4 units)\n");
  await app.button("Undo").click();
  await app.button("Fit the run").click();

  const edge = await barAt(app, "A", "s1", 0.254);
  await drag(app, edge, await pointIn(app, "s1", 0.5));
  await expect(notation(app)).toHaveValue(/^s1: A \(2 units\), B/);

  const bar = await barAt(app, "C", "s2", 0.5);
  await page.mouse.dblclick(bar.x, bar.y);
  await page.getByRole("textbox", { name: "Name of the step" }).fill("Long");
  await page.keyboard.press("Enter");
  await app.settled();
  await drag(app, await middleOf(new Builder(app).button("Download")), await pointIn(app, "s2", 0.97));
  await expect(notation(app)).toHaveValue("s1: A (2 units), B\ns2: Long (4 units), Download a\n");
});

test("Escape calls a drag off, and a finger drags a bar once it is selected", async ({ app, page }) => {
  await app.visit();
  await app.chooseGpu("c2050");
  await typeNotation(app, BLOCKED_QUEUE);
  const [from, to] = [await barAt(app, "DH2", "Download", 0.9), await pointIn(app, "Download", 0.1)];
  await new Builder(app).hold(from, to);
  await expect(app.total).toHaveText("4 units");
  await page.keyboard.press("Escape");
  await page.mouse.up();
  await expect(app.total).toHaveText("5 units");

  await barAt(app, "DH2", "Download", 0.9);
  await page.mouse.click(from.x, from.y);
  const finger = await page.context().newCDPSession(page);
  await finger.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [from] });
  for (const x of [from.x - 30, to.x]) await finger.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [{ x, y: to.y }] });
  await finger.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await expect(notation(app)).toHaveValue(/^Stream2: DH2\n/);
});
