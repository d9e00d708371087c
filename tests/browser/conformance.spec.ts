import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./app.ts";

const FOLDER = join(import.meta.dirname, "../conformance/language");

// In one visit, since loading the engine takes longer than most of these programs.
test("the programs of the language print what a real GPU printed", async ({ app }) => {
  test.slow();
  await app.visit();
  for (const name of readdirSync(FOLDER).filter((file) => file.endsWith(".cu"))) {
    await app.run(readFileSync(join(FOLDER, name)), name);
    await expect(app.timeline.locator(".banner.warning, .banner.error"), name).toHaveText([], { timeout: 1000 });
    const stdout = await (await app.output()).locator("pre > :not(.stderr)").allTextContents();
    expect(stdout.join(""), name).toBe(readFileSync(join(FOLDER, name.replace(/\.cu$/, ".out")), "utf8"));
  }
});
