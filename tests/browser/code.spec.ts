import { readFileSync } from "node:fs";
// Programs: pasting, files, errors and settings.

import { expect, test } from "./app.ts";
import { HELLO, withSpin } from "./programs.ts";

test.beforeEach(({ app }) => app.visit());

test("generated code cannot be typed in, but a program pasted over it runs", async ({ app }) => {
  await app.editor.click();
  await app.page.keyboard.type("zzz");
  await expect(app.page.getByText("The builder writes this code")).toBeVisible();
  await expect(app.editor).not.toContainText("zzz");

  await app.paste(HELLO);
  await expect(await app.output()).toHaveText("thread 0\nthread 1\n");
  await app.button("Undo").click();
  await expect(app.button("Edit as a program")).toBeVisible();
});

test("the generated code runs the same as a program", async ({ app }) => {
  const total = await app.total.innerText();
  await app.button("Edit as a program").click();
  await expect(app.button("Open in builder")).toBeEnabled();
  await expect(app.total).toHaveText(total);
});

test("errors are underlined and listed as you type, and undo takes the typing back", async ({ app }) => {
  await app.run(HELLO);
  await app.code.getByText("cudaDeviceSynchronize").click();
  await app.page.keyboard.press("End");
  await app.page.keyboard.insertText(" CudaDeviceReset();");
  await expect(app.code.locator(".cm-lintRange-error")).toHaveText("CudaDeviceReset");
  await expect(app.code.getByRole("listitem")).toContainText([/program\.cu:5:30.*cudaDeviceReset/]);
  await expect(app.timeline.getByRole("alert")).toContainText("does not compile");

  await app.page.keyboard.press("ControlOrMeta+z");
  await expect(app.code.getByRole("listitem")).toHaveCount(0);
  await expect(app.timeline.getByRole("alert")).toHaveCount(0);
});

test("a snippet gets an offer to wrap it", async ({ app }) => {
  await app.paste('__global__ void hi() { printf("hi\\n"); }\nhi<<<1, 1>>>();\ncudaDeviceSynchronize();\n');
  await app.button("Wrap it in a program").click();
  await expect(await app.output()).toHaveText("hi\n");
});

test("several files open in tabs, in any encoding, and a missing header can be dropped in", async ({ app }) => {
  const main = '#include "answer.h"\r\nint twice(int);\r\nint main() { printf("<b>%d</b>", twice(ANSWER)); }\r\n';
  await app.open({
    "twice.cu": "int twice(int x) { return 2 * x; }",
    "main.cu": Buffer.from(`\ufeff${main}`, "utf16le"),
  });
  await expect(app.code.getByRole("listitem").first()).toContainText("answer.h");

  const dataTransfer = await app.page.evaluateHandle(() => {
    const data = new DataTransfer();
    data.items.add(new File(["#define ANSWER 21"], "answer.h"));
    return data;
  });
  await app.editor.dispatchEvent("drop", { dataTransfer });
  await expect(await app.output()).toHaveText("<b>42</b>");
  await app.button("answer.h").click();
  await expect(app.editor).toHaveText("#define ANSWER 21");
});

test("a file saved in Latin-1 keeps its accents", async ({ app }) => {
  await app.run(Buffer.from('int main() { printf("café"); }', "latin1"));
  await expect(await app.output()).toHaveText("café");
});

test("arguments, macros and the environment reach the program, and no other", async ({ app }) => {
  await app.run(HELLO);
  await app.button("Settings").click();
  await app.page.getByLabel("Arguments").fill('one "two words"');
  await app.page.getByLabel("Macros (-D)").fill("-DSIZE=7 -D TWO=2 ONE=1");
  await app.page.getByLabel("Environment").fill("WHO=me");
  await app.page.getByLabel("SMs", { exact: true }).fill("0");
  await app.page.keyboard.press("Tab");
  await expect(app.page.getByRole("alert")).toContainText("from 1 to");
  await app.button("Close").click();
  await app.run(withSpin('printf("%s %d %s", argv[2], SIZE * ONE * TWO, getenv("WHO"));'));
  await expect(await app.output()).toHaveText("two words 14 me");
  await app.run(withSpin('int SIZE = 3; printf("%d %d %d", argc, SIZE, getenv("WHO") == NULL);'), "other.cu");
  await expect(await app.output()).toHaveText("1 3 1");
});

test("a run opens in the builder with the same operations", async ({ app }) => {
  await app.file("New program");
  const engines = async () => (await app.table()).map((row) => row[2]).filter(Boolean);
  expect(await engines()).toEqual(["Upload", "Compute", "Download"]);
  await app.button("Open in builder").click();
  await expect(app.button("Edit as a program")).toBeVisible();
  expect(await engines()).toEqual(["Upload", "Compute", "Download"]);
});

test("a pipeline opens in the builder as a loop, with its own kernel and what that computes", async ({ app }) => {
  const text = readFileSync(new URL("../verdicts/sound_pipeline.cu", import.meta.url), "utf8");
  await app.run(text.replace("1 << 22", "1 << 16"));
  await app.button("Open in builder").click();
  await expect(app.region("Builder")).toContainText(/for each chunk/i);
  await expect(await app.output()).toContainText("9 9 9 9 ... 9");
});

test("Undo shows the file that it changes, and the focus never falls to the page", async ({ app, page }) => {
  await app.run(HELLO);
  await app.button("Add a file").click();
  await expect(page.getByLabel("File name")).toBeFocused();
  await page.keyboard.type("size.h\n");
  await expect(app.editor).toBeFocused();
  await page.keyboard.insertText("#define SIZE 3");
  await app.button("program.cu").click();
  await app.button("Undo").click();
  await expect(app.button("size.h")).toHaveAttribute("aria-pressed", "true");
  await expect(app.editor).toHaveText("");

  await app.button("Remove this file").press("Enter");
  await expect(app.button("Remove this file")).toBeDisabled();
  await expect(app.button("Remove this file")).toBeFocused();
  await app.button("Undo").focus();
  for (let step = 0; step < 4; step++) await page.keyboard.press("Enter");
  await expect(app.button("Undo")).toBeDisabled();
  await expect(app.button("Undo")).toBeFocused();
});
