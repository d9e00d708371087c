// What the tests of lessons share.

import { type App, expect } from "./app.ts";

export const pane = (app: App) => app.region("Lessons");
export const title = (app: App, name: string) => pane(app).getByRole("heading", { name, exact: true });

export async function openLesson(app: App, url: string, name: string) {
  await app.page.goto(url);
  await expect(title(app, name)).toBeVisible();
  await app.settled();
}

export async function answerLink(app: App, student: string) {
  if (await pane(app).getByLabel("Your name").isHidden()) await pane(app).getByText("Hand it in").click();
  await pane(app).getByLabel("Your name").fill(student);
  await app.button("Copy my answer link").click();
  return pane(app).getByLabel("Your answer link").inputValue();
}
