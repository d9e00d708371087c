// Writing lessons, passing them on and marking them, without losing work or giving an answer away.

import { readFile } from "node:fs/promises";
import { type App, expect, test } from "./app.ts";
import { Builder } from "./builder.ts";
import { answerLink, openLesson, pane, title } from "./lessons.ts";

const lessonTitle = (app: App) => pane(app).getByLabel("Lesson title");

async function editACopy(app: App) {
  await pane(app).getByText("For lecturers").click();
  await app.button("Edit a copy").click();
}

async function returnToForm(app: App) {
  await app.button("‹ All lessons").click();
  await app.button("Write a lesson").click();
}

async function solveBothWays(app: App) {
  const builder = new Builder(app);
  await builder.move("Kernel", 2, 2);
  await builder.move("Download c", 3, 3);
  await expect(app.total).toHaveText("2 units");
}

test("“Edit a copy” and “Clear this form” keep the lesson that was being written", async ({ app }) => {
  await app.visit();
  await app.button("Lessons").click();
  await app.button("Write a lesson").click();
  await lessonTitle(app).fill("Mine");
  await pane(app).getByLabel("Text", { exact: true }).fill("An hour's work");
  await app.button("Clear this form").dblclick();
  await expect(lessonTitle(app)).toHaveValue("");
  await app.button("Mine").click();
  await expect(lessonTitle(app)).toHaveValue("Mine");

  await openLesson(app, "./#lesson:both-ways", "Both ways at once");
  await editACopy(app);
  await expect(lessonTitle(app)).toHaveValue("Both ways at once");
  await app.page.reload();
  await app.button("Lessons").click();
  await app.button("Write a lesson").click();
  await app.button("Delete this lesson").dblclick();
  await app.button("Bring back “Mine”").click();
  await app.button("Mine").click();
  await expect(pane(app).getByLabel("Text", { exact: true })).toHaveValue("An hour's work");
  await expect(app.title).not.toHaveValue("Both ways at once");
  await expect(pane(app).getByRole("listitem")).toHaveText(["Both ways at once"]);
});

test("a lesson being written keeps its document when it is solved, or another is opened", async ({ app }) => {
  const link = async () => {
    await app.button("Copy its link").click();
    return pane(app).getByLabel("The lesson's link").inputValue();
  };
  await openLesson(app, "./#lesson:both-ways", "Both ways at once");
  await editACopy(app);
  await lessonTitle(app).fill("Mine");
  const first = await link();
  await pane(app).getByLabel("Task").selectOption("None");
  await pane(app).getByLabel("Task").selectOption("Challenge: change it to reach a goal");

  await app.button("Try it").click();
  await expect(title(app, "Mine")).toBeVisible();
  await solveBothWays(app);
  await returnToForm(app);
  await expect(app.total).toHaveText("6 units");
  await openLesson(app, "./#lesson:pipeline", "The pipeline");
  await returnToForm(app);
  await expect(app.total).toHaveText("6 units");
  await app.run("int main() {}");
  await expect(pane(app)).toContainText("and not with what is on screen");
  expect(await link()).toBe(first);

  // Edits made beside the form do count, and a challenge that they solve gets no link.
  await app.button("Show that").click();
  await expect(app.total).toHaveText("6 units");
  await solveBothWays(app);
  await app.button("Copy its link").click();
  await expect(pane(app)).toContainText("students would pass without changing anything");
});

test("Back to an earlier visit of a challenge keeps its solution", async ({ app }) => {
  const thereAndBack = async () => {
    await app.button("Next").click();
    await expect(title(app, "Both ways at once")).toBeHidden();
    await app.button("Previous").click();
    await expect(title(app, "Both ways at once")).toBeVisible();
  };
  await openLesson(app, "./#lesson:both-ways", "Both ways at once");
  await thereAndBack();
  await solveBothWays(app);
  await app.page.goBack();
  await expect(title(app, "Both ways at once")).toBeHidden();
  await app.page.goBack();
  await expect(title(app, "Both ways at once")).toBeVisible();
  await thereAndBack();
  await app.settled();
  await expect(app.total).toHaveText("2 units");
});

test("a form's file is marked by its names, and only answers to this lesson pass", async ({ app }) => {
  await openLesson(app, "./#lesson:default-stream", "The default stream is a barrier");
  await pane(app).getByLabel("Your answer", { exact: true }).fill("5");
  const stray = await answerLink(app, "b");
  await openLesson(app, "./#lesson:blocked-queue", "A blocked queue");
  await expect(pane(app).getByLabel("Your answer", { exact: true })).toHaveValue("");
  await pane(app).getByLabel("Your answer", { exact: true }).fill("5");
  await pane(app).getByText("Hand it in").click();
  await app.button("Copy my answer link").click();
  await expect(pane(app)).toContainText("Type your name first");
  await expect(pane(app).getByLabel("Your answer link")).toBeHidden();
  const right = await answerLink(app, "j");

  await pane(app).getByText("For lecturers").click();
  await app.button("Mark a class").click();
  const dialog = app.page.getByRole("dialog", { name: "Mark a class" });
  const list = `Week 3;;\r\nLink;Remark;Name\r\n${right};attempt #2;José\r\n;;\r\n${stray};;Bo\r\n;ill;Zoë\r\n`;
  await dialog.locator("input[type=file]").setInputFiles({ name: "class.csv", mimeType: "text/csv", buffer: Buffer.from(list, "latin1") });
  await expect(dialog.locator("tbody tr")).toHaveText([/^JoséPass/, /^BoFailThis answers another lesson/, /^ZoëUnreadable/]);
  const download = app.page.waitForEvent("download");
  await app.button("Download CSV").click();
  expect(await readFile(await (await download).path(), "utf8")).toMatch(/^\ufeffstudent,result,time,reason\nJosé,pass,/);
});

test("Present, Share and Embed all keep a question's answer back", async ({ app, baseURL }) => {
  await openLesson(app, "./#lesson:blocked-queue", "A blocked queue");
  await app.button("Present").click();
  await expect(app.button("Reveal")).toBeVisible();
  await app.page.keyboard.press("Escape");
  await expect(title(app, "A blocked queue")).toBeVisible();
  await expect(app.total).toBeHidden();
  await app.button("Share").click();
  await expect(app.page.locator(".toast")).toContainText("address bar");
  expect(app.page.url()).toBe(`${baseURL ?? ""}#lesson:blocked-queue`);

  await app.button("Export").click();
  await app.button(/^Embed/).click();
  const snippet = await app.page.getByLabel("HTML to paste").inputValue();
  await openLesson(app, /src="(.*?)"/.exec(snippet)?.[1] ?? "", "A blocked queue");
  await expect(app.page.getByRole("link", { name: "Open in Streamlanes" })).toHaveAttribute("href", /#lesson:blocked-queue$/);
  await expect(app.total).toBeHidden();
  await app.button("Show the answer").click();
  await expect(app.total).toHaveText("5 units");
});

test("the side panel does not hint that the answer is a hang", async ({ app }) => {
  await openLesson(app, "./#lesson:barrier-across-kernels", "A barrier across two kernels");
  const findings = app.page.getByRole("tab", { name: "Findings" });
  await expect(findings).toHaveAttribute("aria-selected", "false");
  await app.button("Show the answer").click();
  await expect(findings).toHaveAttribute("aria-selected", "true");
});
