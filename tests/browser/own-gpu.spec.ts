// The GPUs that students have, and a profile of one's own.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./app.ts";

const CALIBRATION = readFileSync(join(import.meta.dirname, "../conformance/calibrated/h200/calibration.txt"), "utf8");
const SLOW_LINK = CALIBRATION.replace("H200", "<i>Mine</i>").replace(/load_speed 52\.\d/g, "load_speed 3.0");

test("a pasted calibration makes a measured GPU, which a link carries and the menu remembers", async ({ app, page }) => {
  await app.visit();
  const before = (await app.total.textContent()) ?? "";
  await app.button(/^GPU: /).click();
  await app.button(/^Your own GPU…/).click();
  const dialog = page.getByRole("dialog", { name: "Your own GPU" });
  const [download] = await Promise.all([page.waitForEvent("download"), app.button("Download calibrate.cu").click()]);
  expect(readFileSync(await download.path(), "utf8")).toContain("copies::measure();");
  await dialog.getByRole("textbox").fill(SLOW_LINK.replace("\nend", ""));
  await expect(dialog).toContainText("cut off");
  await dialog.getByRole("textbox").fill(SLOW_LINK);
  await expect(dialog).toContainText("NVIDIA <i>Mine</i> measured");
  await app.button("Done").click();
  await expect(app.total).not.toHaveText(before);
  const own = (await app.total.textContent()) ?? "";
  const link = await app.share();

  await app.chooseGpu("h100");
  await expect(app.total).toHaveText(before);
  await app.chooseGpu("custom");
  await expect(app.total).toHaveText(own);
  await page.evaluate(() => localStorage.removeItem("streamlanes.own-gpu"));
  await app.visit(link);
  await page.reload();
  await expect(app.button("GPU: <i>Mine</i>")).toBeVisible();
  await expect(app.total).toHaveText(own);
});

test("a GeForce on Windows has one copy engine", async ({ app, page }) => {
  await app.visit();
  await app.chooseGpu("rtx4060-laptop");
  const lanes = app.timeline.locator(".lane-title");
  await expect(lanes.filter({ hasText: "Download" })).toBeVisible();
  await app.button("GPU: RTX 4060 Laptop").click();
  await page.getByRole("checkbox", { name: "On Windows or WSL" }).check();
  await expect(lanes.filter({ hasText: "Copy" })).toBeVisible();
  await expect(lanes.filter({ hasText: "Download" })).toBeHidden();
});
