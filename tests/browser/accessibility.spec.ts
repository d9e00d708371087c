import { AxeBuilder } from "@axe-core/playwright";
import { type App, expect, test } from "./app.ts";
import { HELLO } from "./programs.ts";

async function expectNoSeriousFault(app: App) {
  const { violations } = await new AxeBuilder({ page: app.page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect.soft(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`))).toEqual([]);
}

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe-core finds no serious fault in the ${colorScheme} theme`, async ({ app }) => {
    await app.page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await app.visit();
    await app.button("Table").click();
    await app.timeline.locator("tbody button").last().click();
    await app.button(/^GPU: /).click();
    await expectNoSeriousFault(app);

    await app.button("Settings").click();
    await expectNoSeriousFault(app);
    await app.button("Close").click();

    await app.button("Engines").click();
    await app.run(HELLO.replace("hello<<<", "helo<<<"));
    await expectNoSeriousFault(app);
  });
}
