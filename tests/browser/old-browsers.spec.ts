import { expect, test } from "./app.ts";

test("only a browser that lacks what the page needs is told that it is too old", async ({ app, page }) => {
  const notice = page.getByText("This browser is too old");
  await app.visit();
  await expect(notice).toBeHidden();
  await page.route("**/style.css", async (route) => {
    const css = await (await route.fetch()).text();
    await route.fulfill({ contentType: "text/css", body: css.replaceAll("light-dark(", "unknown-here(") });
  });
  await page.reload();
  await expect(notice).toBeVisible();
  await expect(notice).toContainText("Safari 17.5");
});

test("each rule that forbids selecting text is also spelled as Safari needs it", async ({ request }) => {
  const css = await (await request.get("assets/style.css")).text();
  const count = (pattern: RegExp) => css.match(pattern)?.length ?? 0;
  expect(count(/-webkit-user-select:/g)).toBe(Math.max(count(/[{;]user-select:/g), 1));
});
