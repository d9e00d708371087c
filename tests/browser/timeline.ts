// The Timeline pane as a user handles it. Its bars are on a canvas, so they are found by their tooltips.

import { expect, type App } from "./app.ts";
import type { Point } from "./builder.ts";

export const BLOCKED_QUEUE = "Stream1: HDa1, HDb1, K1, DH1\nStream2: DH2";

/** Types over all that the Notation pane holds. */
export async function typeNotation(app: App, text: string) {
  const field = app.page.getByRole("textbox", { name: "Board notation" });
  if (!(await field.isVisible())) await app.button("Notation").click();
  await field.press("ControlOrMeta+a");
  await field.pressSequentially(text);
  await app.settled();
  return field;
}

/** A point of a lane, at a part of the way along the time in view. */
export async function pointIn(app: App, lane: string, part: number): Promise<Point> {
  const title = await app.timeline.locator(".lane-title").filter({ has: app.page.getByText(lane, { exact: true }) }).boundingBox();
  const canvas = await app.canvas.boundingBox();
  if (!title || !canvas) throw new Error(`The lane ${lane} is not on screen.`);
  return { x: canvas.x + title.width + part * (canvas.width - title.width), y: title.y + title.height / 2 };
}

/** As `pointIn`, once the bar of this name has come to rest there. */
export async function barAt(app: App, name: string, lane: string, part: number) {
  await app.settled();
  await expect(async () => {
    const point = await pointIn(app, lane, part);
    await app.page.mouse.move(point.x - 1, point.y);
    await app.page.mouse.move(point.x, point.y);
    await expect(app.timeline.locator(".tooltip b")).toContainText(`${name} ·`, { timeout: 1000 });
  }).toPass();
  return pointIn(app, lane, part);
}

export async function drag(app: App, from: Point, to: Point) {
  await app.page.mouse.move(from.x, from.y);
  await app.page.mouse.down();
  await app.page.mouse.move(to.x, to.y, { steps: 4 });
  await app.page.mouse.up();
}
