// Other people's programs, which are not in this repository. REAL_PROGRAMS names a folder with one
// folder for each: its sources and headers, and a settings.json if it needs one.

import { test } from "@playwright/test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Engine, report } from "./measure.ts";

const root = process.env.REAL_PROGRAMS ?? "";

for (const name of root ? readdirSync(root) : []) {
  test(`the real program ${name}`, async ({ browser, page }) => {
    const read = (file: string) => [file, readFileSync(join(root, name, file), "utf8")] as const;
    const { "settings.json": settings = "{}", ...files } = Object.fromEntries(readdirSync(join(root, name)).map(read));
    const engine = await Engine.open(browser, page);
    const start = performance.now();
    const { seconds } = await engine.run(files, { everything: false, runs: 1, settings: JSON.parse(settings) as object });
    // Processor time also counts the threads on which the browser compiles the engine meanwhile.
    const waited = (performance.now() - start) / 1000;
    report(`A timeline for ${name}`, `${waited.toFixed(1)} s, with ${seconds.toFixed(1)} s of processor time`, "3 s");
  });
}
