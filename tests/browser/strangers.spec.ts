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

/** Opens a scenario whose title, stream and buffers all have this name. */
async function openNamed(app: App, name: string) {
  const [host, device] = [{ buffer: 1 }, { buffer: 2 }];
  const scenario = {
    streams: [{ id: 1, name }],
    buffers: ["pageable", "device"].map((memory, at) => ({ id: at + 1, name: name + memory, memory, size: "1 MB" })),
    steps: [{ id: 1, in: { stream: 1 }, do: { copy: { from: host, to: device } } }],
  };
  await app.visit();
  await app.open({ "names.json": JSON.stringify({ streamlanes: 1, title: name, scenario }) });
  await expect(app.title).toHaveValue(name);
  await app.settled();
}

test("a scenario's title and names stay text", async ({ app }) => {
  await openNamed(app, MARKUP);
  await app.visit(await app.share());
  await expect(app.page).toHaveTitle(`${MARKUP} · Streamlanes`);
  await expect(app.builder.locator(".builder-heads")).toContainText(MARKUP);
  expect((await app.table())[0]?.slice(0, 2)).toEqual([expect.stringContaining(MARKUP), MARKUP]);
  await app.button("Streams").click();
  await expect(app.timeline.locator(".lane-title.stream")).toContainText(MARKUP);
  await app.builder.getByRole("option").click();
  await expect(app.page.getByRole("tabpanel")).toContainText(MARKUP);
  await expectOnlyText(app);
  await app.button("File").click();
  await expect(app.page.locator(".draft")).toContainText(MARKUP);
});

test("names stay text in the SVG, the trace JSON and the generated CUDA", async ({ app }) => {
  const name = `</text><g id="planted"/>"*/ puts("x"); \\`;
  await openNamed(app, name);
  await app.button("Streams").click();
  const total = await app.total.innerText();

  const picture = await app.page.evaluate(
    (text) => {
      const svg = new DOMParser().parseFromString(text, "image/svg+xml");
      return { strays: svg.querySelectorAll("#planted, parsererror").length, text: svg.documentElement.textContent };
    },
    (await app.exported(/^SVG/)).bytes.toString(),
  );
  expect(picture).toEqual({ strays: 0, text: expect.stringContaining(name) });

  const trace = JSON.parse((await app.exported(/^Trace JSON/)).bytes.toString()) as unknown;
  expect(trace).toMatchObject({ otherData: { title: name } });
  expect(trace).toHaveProperty("traceEvents", expect.arrayContaining([expect.objectContaining({ args: { name } })]));

  const code = await app.exported(/^scenario\.cu/);
  await app.run(code.bytes, code.name);
  await expect(app.total).toHaveText(total);
  await expect(await app.output()).toHaveText("Nothing has been printed.");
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

test("a program sees none of the site's files, asks for nothing, and stores nothing", async ({ app, context, baseURL }) => {
  await app.visit();
  await app.run(`#include "page.js"\n`, "including.cu");
  await expect(app.code.locator(".problems")).toContainText("page.js");
  await expect(app.code.locator(".problems")).toContainText(/not found|cannot find|no such/i);

  const asked: string[] = [];
  context.on("request", (request) => asked.push(request.url()));
  await app.run(`int main() {
    for (auto name : {"icon.svg", "../icon.svg", "${baseURL}icon.svg", "note"}) printf("%d", fopen(name, "r") != 0);
    printf(" %d ", getenv("HOME") != 0);
    FILE *note = fopen("note", "w");
    fprintf(note, "written %d", 6 * 7);
    fclose(note);
    printf("%d", fopen("note", "r") != 0);
  }`);
  await expect(await app.output()).toHaveText("0000 0 1");
  expect(asked.filter((url) => url.includes("icon.svg"))).toEqual([]);
  expect(JSON.stringify(await context.storageState({ indexedDB: true }))).not.toContain("written 42");
  // The next run in the same worker does not find the note.
  await app.page.getByLabel("Ideal units").check();
  await app.settled();
  await expect(await app.output()).toHaveText("0000 0 1");
});

// Without the usual fixture, which fails a test for any breach of the policy.
unchecked("the policy refuses inline scripts and styles, and the editor needs neither", async ({ page }) => {
  await page.goto("./");
  await page.getByRole("button", { name: "Code", exact: true }).click();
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
