// The programs in tests/limits, each of which passes a limit.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./app.ts";
import { HELLO } from "./programs.ts";

const FOLDER = join(import.meta.dirname, "../limits", process.env.LIMITS ?? "quick");

const expand = (program: string) =>
  program.replace(/«(\d+) (.*?)»/g, (_, count: string, text: string) => text.repeat(Number(count)));

test("each limit gives a refusal that names it, and the engine lives on", async ({ app }) => {
  await app.visit();
  for (const name of readdirSync(FOLDER)) {
    await test.step(name, async () => {
      const [first = "", ...program] = readFileSync(join(FOLDER, name), "utf8").split("\n");
      await app.run(expand(program.join("\n")), name);
      await expect(app.page.locator("body")).toContainText(first.replace("// Refusal: ", ""));
      await expect(app.timeline).not.toContainText("The engine failed");
    });
  }
  await app.run(HELLO);
  await expect(await app.output()).toHaveText("thread 0\nthread 1\n");
});
