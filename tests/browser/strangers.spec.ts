// Links come from strangers: what they hold stays text, and the page's policy is a second line of defence.

import { test as unchecked } from "@playwright/test";
import { type App, expect, test } from "./app.ts";

const MARKUP = `<i id=planted>&amp;</i>`;

async function expectOnlyText(app: App) {
  for (const name of ["Why", "Findings", "Output", "Possible"]) {
    await app.page.getByRole("tab", { name }).click();
    await expect(app.page.locator("#planted")).toHaveCount(0);
  }
}

test("a scenario's title and names stay text", async ({ app }) => {
  const [host, device] = [{ buffer: 1 }, { buffer: 2 }];
  const scenario = {
    streams: [{ id: 1, name: MARKUP }],
    buffers: ["pageable", "device"].map((memory, at) => ({ id: at + 1, name: MARKUP + memory, memory, size: "1 MB" })),
    steps: [{ id: 1, in: { stream: 1 }, do: { copy: { from: host, to: device } } }],
  };
  await app.visit();
  await app.open({ "names.json": JSON.stringify({ streamlanes: 1, title: MARKUP, scenario }) });
  await expect(app.title).toHaveValue(MARKUP);
  await app.visit(await app.share());
  await expect(app.page).toHaveTitle(`${MARKUP} · Streamlanes`);
  await expect(app.builder.locator(".builder-heads")).toContainText(MARKUP);
  expect((await app.table())[0]?.slice(0, 2)).toEqual([expect.stringContaining(MARKUP), MARKUP]);
  await app.button("Streams").click();
  await expect(app.timeline.locator(".lane-title.stream")).toContainText(MARKUP);
  await app.builder.getByRole("option").click();
  await expect(app.page.getByRole("tabpanel")).toContainText(MARKUP);
  await expectOnlyText(app);
  await app.button("Examples").click();
  await expect(app.page.locator(".draft")).toContainText(MARKUP);
});

test("a program's file names, output, faults and errors stay text", async ({ app }) => {
  const name = "<i id=planted>.cu";
  await app.visit();
  await app.run(`int main() { puts("${MARKUP}"); fflush(stdout); int *p; cudaMalloc(&p, 4); *p = 1; }`, name);
  await expect(await app.output()).toContainText(MARKUP);
  await expect(app.code).toContainText(name);
  await app.page.getByRole("tab", { name: "Findings" }).click();
  await expect(app.page.getByRole("tabpanel")).toContainText(`${name}:1`);
  await expectOnlyText(app);

  await app.run(`#error "${MARKUP}"\n`, `2${name}`);
  await expect(app.code.locator(".problems")).toContainText(MARKUP);
  await app.code.locator(".cm-lintRange-error").first().hover();
  await expect(app.code.locator(".cm-tooltip")).toContainText(MARKUP);
  await expectOnlyText(app);

  await app.open({ [name]: Buffer.from([1, 0, 0, 0, 2, 3, 4]) });
  await expect(app.page.getByRole("alert").first()).toContainText(name);
});

test("a lesson's Markdown gives no markup, image or script link of its own", async ({ app }) => {
  await app.visit();
  await app.button("Lessons").click();
  await app.button("Write a lesson").click();
  const pane = app.region("Lessons");
  await pane.getByLabel("Lesson title").fill(MARKUP);
  const text = `<div id=planted>\n\nA ![picture](icon.svg) and [a link](JavaScript:void(0))\n\n| Left | Right |\n|:-|-:|\n| 1 | 2 |`;
  await pane.getByLabel("Text", { exact: true }).fill(text);
  await app.button("Try it").click();
  await expect(pane.getByRole("heading", { name: MARKUP })).toBeVisible();
  const prose = pane.locator(".prose").first();
  await expect(prose).toContainText("<div id=planted>");
  await expect(prose).toContainText("A picture and a link");
  await expect(prose.locator("img, a, #planted")).toHaveCount(0);
  await expect(prose.getByRole("cell", { name: "2" })).toHaveCSS("text-align", /right/);
});

// Without the usual fixture, which fails a test for any breach of the policy.
unchecked("the policy refuses inline scripts and styles, and the editor needs neither", async ({ page }) => {
  await page.goto("./");
  await expect(page.locator(".cm-scroller")).toHaveCSS("display", "flex");
  await expect(page.locator("style")).toHaveCount(0);
  const breaches = await page.evaluateHandle(() => {
    const breaches: string[] = [];
    addEventListener("securitypolicyviolation", (event) => breaches.push(event.effectiveDirective));
    for (const [tag, textContent] of Object.entries({ script: "document.body.remove()", style: "body { display: none }" })) {
      document.head.append(Object.assign(document.createElement(tag), { textContent }));
    }
    document.body.setAttribute("style", "display: none");
    fetch("data:,").catch(() => undefined);
    return breaches;
  });
  await expect
    .poll(async () => [...new Set(await breaches.jsonValue())].sort())
    .toEqual(["connect-src", "script-src-elem", "style-src-attr", "style-src-elem"]);
  await expect(page.getByTestId("total")).toBeVisible();
});
