import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./app.ts";

const FOLDER = join(import.meta.dirname, "../conformance/language");

for (const name of readdirSync(FOLDER).filter((file) => file.endsWith(".cu"))) {
  test(`${name} prints what a real GPU printed`, async ({ app }) => {
    await app.visit();
    await app.run(readFileSync(join(FOLDER, name)), name);
    await expect(app.timeline.locator(".banner.warning, .banner.error")).toHaveText([], { timeout: 1000 });
    const stdout = await (await app.output()).locator("pre > :not(.stderr)").allTextContents();
    expect(stdout.join("")).toBe(readFileSync(join(FOLDER, name.replace(/\.cu$/, ".out")), "utf8"));
  });
}
