// The Builder pane as a user handles it: with real pointer events, aimed at what is on screen.

import type { Locator } from "@playwright/test";
import { expect, type App } from "./app.ts";

export interface Point {
  x: number;
  y: number;
}

export async function middleOf(target: Locator): Promise<Point> {
  // A trial hover waits until the element has stopped sliding, and scrolls it into view.
  await target.hover({ trial: true });
  const box = await target.boundingBox();
  if (!box) throw new Error("The element is not on screen.");
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

export class Builder {
  readonly pane: Locator;
  readonly editor: Locator;

  constructor(readonly app: App) {
    this.pane = app.builder;
    this.editor = this.pane.getByRole("complementary", { name: "Edit" });
  }

  /** Starts with two empty streams. */
  static async blank(app: App, settings: object = {}) {
    const streams = [1, 2].map((id) => ({ id, name: `Stream ${id}` }));
    await app.visit();
    await app.open({ "blank.json": JSON.stringify({ streamlanes: 1, settings, scenario: { streams } }) });
    await expect(app.builder.getByText("Drag an Upload")).toBeVisible();
    return new Builder(app);
  }

  button(name: string) {
    return this.pane.getByRole("button", { name, exact: true });
  }

  /** By the start of its description, such as "Upload a" or "Kernel, Stream 2". */
  card(description: string) {
    return this.pane.getByRole("listbox").getByRole("option", { name: new RegExp(`^${description}\\b`) });
  }

  /** The middle of a cell, scrolled into view. Rows count from 1, and column 0 is the host's. */
  async cell(column: number, row: number): Promise<Point> {
    return this.pane.locator(".builder-scroller").evaluate(
      (scroller, cell) => {
        const box = (selector: string, index: number) => {
          const element = scroller.querySelectorAll(selector)[index];
          if (!element) throw new Error(`The board has no ${selector} ${index}.`);
          return element.getBoundingClientRect();
        };
        const y = () => box(".builder-numbers", 0).top + (cell.row - 0.5) * box(".builder-numbers span", 0).height;
        const area = scroller.getBoundingClientRect();
        scroller.scrollTop += y() - Math.min(Math.max(y(), area.top + 60), area.bottom - 36);
        const lane = box(".builder-lanes span", cell.column);
        return { x: lane.left + lane.width / 2, y: y() };
      },
      { column, row },
    );
  }

  /** Presses and travels, and leaves the button down. */
  async hold(from: Point, to: Point) {
    const mouse = this.app.page.mouse;
    await mouse.move(from.x, from.y);
    await mouse.down();
    await mouse.move(to.x, to.y, { steps: 3 });
  }

  async drag(from: Point, to: Point) {
    await this.hold(from, to);
    await this.app.page.mouse.up();
  }

  /** Drags palette items into a column, one below the other at its end. */
  async append(column: number, ...items: string[]) {
    for (const item of items) {
      const count = (await this.rows()).length;
      await this.drag(await middleOf(this.button(item)), await this.cell(column, count + 1));
      await expect.poll(async () => (await this.rows()).length).toBe(count + 1);
    }
  }

  async move(description: string, column: number, row: number) {
    await middleOf(this.card(description));
    const to = await this.cell(column, row);
    await this.drag(await middleOf(this.card(description)), to);
  }

  /** Each step as "Upload a, Stream 1", from top to bottom. */
  async rows() {
    const cards = this.pane.getByRole("listbox").getByRole("option");
    const descriptions = await cards.evaluateAll((all) => all.map((card) => card.ariaLabel ?? ""));
    const parts = descriptions.map((description) => description.split(", row "));
    return parts.sort((a, b) => parseInt(a[1] ?? "") - parseInt(b[1] ?? "")).map(([step]) => step);
  }

  async expectRows(...rows: string[]) {
    await expect.poll(() => this.rows()).toEqual(rows);
  }

  field(label: string) {
    const role = (name: "textbox" | "spinbutton" | "combobox") => this.editor.getByRole(name, { name: label, exact: true });
    return role("textbox").or(role("spinbutton")).or(role("combobox"));
  }

  async enter(label: string, text: string) {
    await this.field(label).fill(text);
    await this.field(label).blur();
  }
}
