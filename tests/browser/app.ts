// What the browser tests share: the page as a user meets it.

import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { readFileSync } from "node:fs";

export { expect };

/** A browser that has never opened the page. */
export const NEWCOMER = { cookies: [], origins: [] };

/** A browser whose user is past the calm first screen, and keeps the code and the details in view. */
function regular(url: string) {
  const localStorage = [
    { name: "streamlanes.toured", value: "yes" },
    { name: "streamlanes.panes", value: "code details" },
  ];
  return { cookies: [], origins: [{ origin: new URL(url).origin, localStorage }] };
}

export class App {
  readonly builder: Locator;
  readonly code: Locator;
  readonly timeline: Locator;
  /** The total time, as "6 units" or "5.31 ms". */
  readonly total: Locator;
  readonly title: Locator;
  readonly editor: Locator;
  readonly canvas: Locator;

  constructor(readonly page: Page) {
    this.builder = this.region("Builder");
    this.code = this.region("Code");
    this.timeline = this.region("Timeline");
    this.total = this.timeline.getByTestId("total");
    this.title = page.getByRole("textbox", { name: "Title", exact: true });
    this.canvas = this.timeline.locator(".lanes canvas");
    this.editor = this.code.locator(".cm-content");
  }

  region(name: string) {
    return this.page.getByRole("region", { name, exact: true });
  }

  button(name: string | RegExp) {
    return this.page.getByRole("button", { name, exact: true });
  }

  async visit(url = "./") {
    await this.page.goto(url);
    await this.settled();
    await this.unfold();
  }

  /** Where the browser knows nothing of a regular user, this shows by hand what one would see. */
  async unfold() {
    if (!(await this.button("Show all controls").isVisible())) return;
    for (const name of ["Show all controls", "Code", "Details"]) await this.button(name).click();
  }

  /** Chooses from the File menu, by the start of a line. */
  async file(choice: string) {
    await this.button("File").click();
    await this.page.getByRole("button", { name: choice }).first().click();
    await this.settled();
  }

  /** Waits until the timeline belongs to what is now in the builder or the editor. */
  async settled() {
    await expect(this.timeline).toHaveAttribute("aria-busy", "false");
  }

  /** Opens files, given by name and content, with the page's picker. */
  async open(files: Record<string, string | Buffer>) {
    const picked = Object.entries(files).map(([name, content]) => ({
      name,
      mimeType: "text/plain",
      buffer: Buffer.from(content),
    }));
    await this.page.locator("input[type=file]").setInputFiles(picked);
  }

  /** Opens one source file and waits for its run to end. */
  async run(source: string | Buffer, name = "program.cu") {
    await this.open({ [name]: source });
    await expect(this.title).toHaveValue(name);
    await this.settled();
  }

  async example(title: string) {
    await this.button("Examples").click();
    await this.page.getByRole("button", { name: title }).first().click();
    await this.settled();
  }

  /** An edit that every document allows. */
  async rename(title: string) {
    await this.title.fill(title);
    await this.title.press("Enter");
  }

  /** Pastes over everything in the editor, by way of the real clipboard. */
  async paste(text: string) {
    await this.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await this.editor.click();
    await this.page.evaluate((it) => navigator.clipboard.writeText(it), text);
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.press("ControlOrMeta+v");
  }

  async chooseGpu(id: string) {
    await this.button(/^GPU: /).click();
    const choice = this.page.locator(`[data-device="${id}"]`).first();
    if (!(await choice.isVisible())) await this.page.getByText("All GPUs", { exact: true }).click();
    await choice.click();
    await this.settled();
  }

  async share() {
    await this.button("Share").click();
    await expect(this.page).toHaveURL(/#./);
    return this.page.url();
  }

  /** The file that a choice of the Export menu gives. */
  async exported(choice: RegExp) {
    await this.button("Export").click();
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.button(choice).click()]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
  }

  /** The timeline as its table gives it: operation, stream, engine, issued, start, end, length. */
  async table() {
    await this.settled();
    await this.button("Table").click();
    const rows = this.timeline.locator("tbody tr");
    await expect(rows.first()).toBeVisible();
    const cells = await rows.evaluateAll((all) => all.map((row) => [...row.children].map((cell) => cell.textContent)));
    await this.button("Engines").click();
    return cells;
  }

  /** What the timeline's canvas shows, to compare with another moment. */
  picture() {
    return this.canvas.evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  }

  async output() {
    await this.page.getByRole("tab", { name: "Output" }).click();
    return this.region("Output");
  }
}

/** As when the user blocks a site's data. */
export function disableStorage(page: Page) {
  return page.addInitScript(() => {
    const get = () => {
      throw new DOMException("denied", "SecurityError");
    };
    Object.defineProperties(window, { localStorage: { get }, sessionStorage: { get } });
  });
}

/** Every test also fails on a script error, a breach of the security policy or a request to another site. */
export const test = base.extend<{ app: App }>({
  storageState: ({ baseURL }, use) => use(baseURL ? regular(baseURL) : NEWCOMER),
  app: async ({ page, baseURL }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (message.type() === "error") faults.push(message.text());
    });
    page.on("request", (request) => {
      const url = request.url();
      if (/^http/.test(url) && !url.startsWith(baseURL ?? "")) faults.push(`request to ${url}`);
    });
    await use(new App(page));
    expect(faults).toEqual([]);
  },
});
