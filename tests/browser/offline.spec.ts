import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./app.ts";
import { HELLO } from "./programs.ts";
import { SITE, serve } from "./server.ts";

test.use({ serviceWorkers: "allow" });

test("after one visit the site works without its host, and a new version comes with a reload", async ({ page }, info) => {
  const folder = info.outputPath("site");
  cpSync(SITE, folder, { recursive: true });
  const host = await serve(folder);
  const total = page.getByTestId("total");
  try {
    await page.goto(host.url);
    await page.waitForFunction(() => navigator.serviceWorker.controller);
    await page.getByRole("button", { name: "Show all controls" }).click();
    await page.getByRole("textbox", { name: "Title" }).fill("Mine");
    await page.keyboard.press("Enter");

    const change = (name: string, from: string, to: string) => {
      writeFileSync(join(folder, name), readFileSync(join(folder, name), "utf8").replace(from, to));
    };
    change("index.html", "<body>", '<body id="second-version">');
    change("offline.js", "streamlanes ", "streamlanes second ");
    await page.reload();
    await expect(page.getByText("A new version of Streamlanes is ready")).toBeVisible();
    await expect(page.locator("#second-version")).toHaveCount(0);
    await page.getByRole("button", { name: "Reload" }).click();
    await expect(page.locator("#second-version").getByRole("textbox", { name: "Title" })).toHaveValue("Mine");
  } finally {
    host.stop();
  }

  await page.goto(`${host.url}?later`);
  await expect(total).toBeVisible();
  await page.locator("input[type=file]").setInputFiles({ name: "a.cu", mimeType: "text/plain", buffer: Buffer.from(HELLO) });
  await expect(page.getByRole("region", { name: "Output" })).toContainText("thread 1");
  await expect(page.locator(".cm-content")).toContainText("hello<<<1, 2>>>");
});
