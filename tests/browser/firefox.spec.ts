// Puppeteer drives an ordinary Firefox, where Playwright needs a build of its own.

import { expect, test } from "@playwright/test";
import { launch } from "puppeteer-core";

test("the app runs a scenario and a program in Firefox", async ({ baseURL }) => {
  test.skip(!process.env.FIREFOX, "Firefox is not installed");
  const browser = await launch({ browser: "firefox", executablePath: process.env.FIREFOX, timeout: 120_000 });
  try {
    const page = await browser.newPage();
    const text = (name: string) =>
      page.evaluate((it) => document.querySelector(`[aria-label=${it}]`)?.textContent ?? "", name);
    await page.setViewport({ width: 1440, height: 900 });
    await page.goto(baseURL ?? "");
    await expect.poll(() => text("Timeline")).toContain("faster than serial");

    await page.locator("[aria-label=Show] button::-p-text(Code)").click();
    await page.locator("button::-p-text(Edit as a program)").click();
    await page.locator(".cm-content").click();
    await page.keyboard.down("Control");
    await page.keyboard.press("a");
    await page.keyboard.up("Control");
    await page.keyboard.type('__global__ void k() { printf("thread %d;", threadIdx.x); } ');
    await page.keyboard.type("int main() { k<<<1, 2>>>(); cudaDeviceSynchronize(); }");
    await expect.poll(() => text("Output")).toContain("thread 0;thread 1;");
  } finally {
    await browser.close();
  }
});
