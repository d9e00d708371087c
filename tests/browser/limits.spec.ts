// The programs in tests/limits, each of which passes a limit.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { expect, test } from "./app.ts";
import { HELLO } from "./programs.ts";

const LIMITS = join(import.meta.dirname, "../limits");
const FOLDER = join(LIMITS, process.env.LIMITS ?? "quick");

const expand = (program: string) =>
  program.replace(/«(\d+) (.*?)»/g, (_, count: string, text: string) => text.repeat(Number(count)));

test("each limit gives a refusal that names it, and the engine lives on", async ({ app }) => {
  await app.visit();
  for (const name of readdirSync(FOLDER)) {
    await test.step(name, async () => {
      const [first = "", ...program] = readFileSync(join(FOLDER, name), "utf8").split("\n");
      const source = expand(program.join("\n"));
      if (source.length > 8 << 20) {
        // The page does not even open so large a file.
        await app.open({ [name]: source });
        await expect(app.page.getByRole("alert").first()).toContainText(`${name} is larger than the limit of 8 MB`);
        return;
      }
      await app.run(source, name);
      await app.page.getByRole("tab", { name: "Findings" }).click();
      const words = first.replace("// Refusal: ", "");
      // The browser's stack may end before a limit on levels.
      const refusal = words.includes("levels") ? `${words}|more deeply than a browser allows` : words;
      await expect(app.page.locator("body")).toContainText(new RegExp(refusal));
      await expect(app.timeline).not.toContainText("The engine failed");
    });
  }
  await app.run(HELLO);
  await expect(await app.output()).toHaveText("thread 0\nthread 1\n");
});

test("some limits only make a call fail", async ({ app }) => {
  await app.visit();
  await app.run(readFileSync(join(LIMITS, "failures.cu")));
  await expect(await app.output()).toHaveText(readFileSync(join(LIMITS, "failures.out"), "utf8"));
});

test("a short link that inflates past the limit is refused", async ({ app }) => {
  const data = deflateSync(Buffer.alloc(17 << 20, " ")).toString("base64url");
  await app.visit(`./#v1.${data.length}.${data}`);
  await expect(app.page.getByRole("alert").first()).toContainText("limit of 16 MB");
});
