import { firefox } from "@playwright/test";
import { App, expect, test } from "./app.ts";
import { HELLO } from "./programs.ts";

test("the app runs a scenario and a program in Firefox", async ({ baseURL }) => {
  test.skip(!process.env.FIREFOX, "Firefox is not installed");
  // This channel drives an ordinary Firefox, where the default needs Playwright's own build.
  const browser = await firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX });
  try {
    const app = new App(await browser.newPage());
    await app.visit(baseURL);
    await expect(app.timeline).toContainText("faster than serial");
    await app.button("Edit as a program").click();
    await app.editor.click();
    await app.page.keyboard.press("Control+a");
    await app.page.keyboard.type(HELLO.replace("#include <cstdio>", "").replaceAll("\n", " "));
    await expect(await app.output()).toHaveText("thread 0\nthread 1\n");
  } finally {
    await browser.close();
  }
});
