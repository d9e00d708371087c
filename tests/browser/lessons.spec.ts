import { readFile } from "node:fs/promises";
import { App, expect, test } from "./app.ts";
import { Builder } from "./builder.ts";
import { answerLink, openLesson, pane, title } from "./lessons.ts";

test("a lesson is found by search, hides its result until it is predicted, and stays done", async ({ app }) => {
  await app.visit();
  await app.button("Lessons").click();
  await pane(app).getByRole("searchbox").fill("false dependency");
  await app.button("A blocked queue").click();
  await expect(app.page).toHaveURL(/#lesson:blocked-queue$/);
  await expect(app.code).toBeHidden();
  await app.settled();
  await expect(app.total).toBeHidden();

  await pane(app).getByLabel("Your answer").fill("4");
  await app.button("Check").click();
  await expect(pane(app)).toContainText("That is too low.");
  await expect(app.total).toBeHidden();
  await pane(app).getByLabel("Your answer").fill("5");
  await app.page.keyboard.press("Enter");
  await expect(pane(app)).toContainText("Right: 5 units.");
  await expect(app.total).toHaveText("5 units");
  await pane(app).getByRole("button", { name: /K20c/ }).click();
  await expect(app.total).toHaveText("4 units");

  await app.page.reload();
  await app.button("‹ All lessons").click();
  await expect(app.button("A blocked queue (done)")).toBeVisible();
  await app.button("Close the lessons").click();
  await expect(app.code).toBeVisible();
  await expect(app.total).toBeVisible();
});

test("the engine works out which outputs are possible", async ({ app }) => {
  await app.page.goto("./#lesson:callbacks");
  await app.button("K cb0 K K K cb1").click();
  await app.button("Check").click();
  await expect(pane(app)).toContainText("A choice that you picked is wrong.");
  await app.button("Show the answer").click();
  await expect(pane(app)).toContainText("The answer: K cb0 K K cb1 K.");
});

test("Back and Forward go between lessons and the user's own work, which no lesson overwrites", async ({ app }) => {
  const builder = await Builder.blank(app);
  await builder.append(2, "Upload");
  await openLesson(app, "./#lesson:blocked-queue", "A blocked queue");
  await app.button("Next").click();
  await expect(title(app, "A blocked queue")).toBeHidden();
  await app.page.goBack();
  await expect(title(app, "A blocked queue")).toBeVisible();
  await app.page.goBack();
  await expect(pane(app)).toBeHidden();
  await builder.expectRows("Upload a, Stream 2");
  await app.page.goto("./#lesson:no-such-lesson");
  await expect(app.page.getByRole("alert")).toContainText("The course has no lesson “no-such-lesson”.");
  await builder.expectRows("Upload a, Stream 2");
});

test("a challenge is locked, refuses dropped work, and a class's answers are marked", async ({ app }) => {
  const builder = new Builder(app);
  await openLesson(app, "./#lesson:both-ways", "Both ways at once");
  await expect(app.button(/^GPU: /)).toBeDisabled();
  const untouched = await answerLink(app, "=Slow");
  await builder.card("Download c").click();
  await expect(builder.field("Length in units")).toBeDisabled();
  await builder.card("Kernel").click();
  for (const label of ["Takes", "Runs", "Reads"]) await expect(builder.field(label)).toBeDisabled();
  await expect(builder.button("Upload")).toBeHidden();
  await builder.card("Download c").click();
  await builder.button("Remove").click();
  await builder.move("Kernel", 2, 2);
  await expect(app.total).toHaveText("2 units");
  await app.button("Check my solution").click();
  await expect(pane(app)).toContainText("Not yet.");

  await app.button("Put it back as it was").click();
  await builder.move("Kernel", 2, 2);
  await builder.move("Download c", 3, 3);
  await app.page.reload();
  await app.button("Check my solution").click();
  await expect(pane(app)).toContainText("Solved.");
  const solved = await answerLink(app, "Quick");

  await pane(app).getByText("For lecturers").click();
  await app.button("Mark a class").click();
  const dialog = app.page.getByRole("dialog", { name: "Mark a class" });
  await dialog.getByRole("textbox").fill([solved, untouched, `Third ${solved.slice(0, -20)}`].join("\n"));
  await app.button("Mark").click();
  await expect(dialog.locator("tbody tr")).toHaveText([/^QuickPass2/, /^=SlowFail6/, /^ThirdUnreadable.*cut off/]);
  const download = app.page.waitForEvent("download");
  await app.button("Download CSV").click();
  expect(await readFile(await (await download).path(), "utf8")).toContain("\n'=Slow,fail,6,");
});

test("a lesson written in the app opens from its link, with its text kept as text", async ({ app, browser }) => {
  const builder = await Builder.blank(app, { ideal_units: true });
  await builder.append(1, "Upload", "Kernel");
  await app.button("Lessons").click();
  await app.button("Write a lesson").click();
  await pane(app).getByLabel("Lesson title").fill("Who is first?");
  await pane(app).getByLabel("Text", { exact: true }).fill("A **stream** <img src=x onerror=alert(1)>");
  await pane(app).getByLabel("Task").selectOption("Predict the order of starts");
  await app.button("Copy its link").click();
  await expect(pane(app)).toContainText("The question needs its words.");
  await pane(app).getByLabel("Question").fill("In which order do they start?");
  await pane(app).getByLabel("Operations").fill("Kernel\nUpload z");
  await app.button("Copy its link").click();
  await expect(pane(app).locator(".verdict.wrong")).toContainText("Upload z");
  await pane(app).getByLabel("Operations").fill("Kernel\nUpload a");
  await app.button("Copy its link").click();
  const link = await pane(app).getByLabel("The lesson's link").inputValue();

  const profile = await browser.newContext();
  const student = new App(await profile.newPage());
  await openLesson(student, link, "Who is first?");
  await expect(pane(student)).toContainText("A stream <img src=x onerror=alert(1)>");
  await pane(student).getByRole("button", { name: "Upload a" }).click();
  await pane(student).getByRole("button", { name: "Kernel" }).click();
  await student.button("Check").click();
  await expect(pane(student)).toContainText("Right: Upload a, Kernel.");
  await profile.close();
});

test("a lesson shows only its own panes, with room for every label", async ({ app }) => {
  await app.page.setViewportSize({ width: 1280, height: 720 });
  await app.page.goto("./#lesson:device-capabilities");
  await app.button("Show the answer").click();
  await expect(app.region("Output")).toContainText("GTX 480");
  await expect(app.timeline).toBeHidden();

  await openLesson(app, "./#lesson:pipeline", "The pipeline");
  const labels = app.builder.locator(".builder-words b");
  const cutOff = () => labels.evaluateAll((all) => all.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.textContent));
  await expect(labels.last()).toBeVisible();
  expect(await cutOff()).toEqual([]);
  await new Builder(app).card("Compute").click();
  await expect.poll(cutOff).toEqual([]);
  const thickness = (all: Element[]) => all.map((it) => Math.min(it.clientWidth, it.clientHeight));
  expect(Math.max(...(await app.page.getByRole("separator").evaluateAll(thickness)))).toBeLessThan(20);
});

test("a race among the builder's steps is told in their names", async ({ app }) => {
  await openLesson(app, "./#lesson:missing-link", "The missing link");
  await app.button("Show all panes").click();
  await app.page.getByRole("tab", { name: "Findings" }).click();
  await expect(app.page.getByRole("tabpanel")).toContainText(
    "Record an event in Stream 2 after “Make b”, and make Stream 1 wait for it before “Combine”.",
  );
});
