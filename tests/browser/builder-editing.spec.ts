import { expect, test } from "./app.ts";
import { Builder } from "./builder.ts";

test("a scenario is built, rearranged, linked and edited by keyboard alone", async ({ app }) => {
  const builder = await Builder.blank(app, { ideal_units: true });
  const announcement = builder.pane.getByTestId("announcement");
  const press = async (...keys: string[]) => {
    for (const key of keys) await app.page.keyboard.press(key);
  };
  const tabTo = (target: ReturnType<Builder["card"]>) =>
    expect(async () => {
      await press("Tab");
      expect(await target.evaluate((element) => element === document.activeElement)).toBe(true);
    }).toPass({ intervals: [0] });

  await tabTo(builder.button("Upload"));
  await press("Enter", "Tab", "Enter", "Tab", "Enter", "Alt+ArrowRight");
  await expect(announcement).toHaveText("Moved Download a, Stream 2, row 3.");
  await expect(app.total).toHaveText("2 units");

  await tabTo(builder.card("Download a"));
  await press("ArrowUp", "l", "ArrowDown", "Enter");
  await expect(announcement).toHaveText("Added Wait for e1, Stream 2, row 4.");
  await expect(app.total).toHaveText("3 units");

  await press("Home", "Control+d", "Alt+ArrowDown");
  await expect(announcement).toHaveText("Moved Upload a, Stream 1, row 3.");
  await press("Delete", "Home", "Enter");
  await tabTo(builder.field("Length in units"));
  await press("3", "Enter", "Escape");
  await expect(app.total).toHaveText("5 units");
  await expect(builder.card("Upload a")).toBeFocused();
});

test("sizes take units, and a bad one says why and changes nothing", async ({ app }) => {
  const builder = await Builder.blank(app);
  await builder.append(1, "Upload");
  await builder.card("Upload a").click();
  await builder.enter("Size", "1.5gb");
  await expect(builder.field("Size")).toHaveValue("1.5 GB");
  await builder.enter("Size", "lots");
  await expect(builder.editor.getByRole("alert")).toContainText("is not a size such as 64 MB");
  await expect(builder.card("Upload a")).toContainText("1.5 GB");
  await builder.field("Host memory").selectOption("Pageable");
  await expect(app.code).toContainText("malloc(1536 * MB)");
});

test("a stream is renamed, made non-blocking and removed; its name stays text", async ({ app }) => {
  const builder = await Builder.blank(app);
  await builder.button("Add a stream").click();
  await builder.append(3, "Upload");
  await builder.button("Stream 3").click();
  await builder.enter("Name", "<img src=x>");
  await builder.field("Kind").selectOption("Non-blocking");
  await builder.expectRows("Upload a, <img src=x>");
  await expect(app.code).toContainText("cudaStreamCreateWithFlags(&imgSrcXStream, cudaStreamNonBlocking)");
  await builder.button("Remove with 1 step").click();
  await builder.expectRows();
  await expect(builder.editor).toBeHidden();
});

test("a kernel of the user's own computes, and the buffer is printed", async ({ app }) => {
  const builder = await Builder.blank(app);
  await builder.append(1, "Upload", "Kernel", "Download");
  await builder.card("Upload a").click();
  await builder.enter("Size", "1 KB");
  await builder.card("Kernel").click();
  await builder.field("Runs").selectOption("My own code");
  await builder.field("Kernel code").press("ControlOrMeta+a");
  await app.page.keyboard.press("Backspace");
  await app.page.keyboard.insertText(
    "__global__ void square(float *x, int n) { int i = threadIdx.x; if (i < n) x[i] *= x[i]; }",
  );
  await builder.field("Kernel code").blur();
  await builder.field("Takes").selectOption("Per element");
  await builder.button("Buffers").click();
  await builder.field("Starts with").selectOption("0, 1, 2, …");
  await builder.editor.getByLabel("Print it at the end").check();
  await expect(await app.output()).toContainText("h_a: 0 1 4 9 ... 65025");
});

test("a step that cannot run says why, and the rest still runs", async ({ app }) => {
  const builder = await Builder.blank(app, { ideal_units: true });
  await builder.button("More").click();
  await builder.append(1, "Event wait", "Kernel");
  await expect(builder.pane).toContainText("“Event wait” is left out. Choose an event to wait for.");
  await expect(app.total).toHaveText("1 unit");
});

test("a line of code lights up its step", async ({ app }) => {
  const builder = await Builder.blank(app);
  await builder.append(1, "Upload", "Kernel");
  await app.code.locator(".cm-line", { hasText: "cudaMemcpyAsync" }).hover();
  await expect(builder.card("Upload a")).toHaveClass(/hovered/);
  await expect(builder.card("Kernel")).not.toHaveClass(/hovered/);
});

test("a renamed copy has its new name in the timeline and in exports", async ({ app }) => {
  const builder = await Builder.blank(app);
  await builder.append(1, "Upload");
  await builder.card("Upload a").click();
  await app.settled();
  await builder.enter("Name", "Weights");
  await expect.poll(async () => (await app.table())[0]?.[0]).toBe("Weights");
  expect((await app.exported(/^SVG/)).bytes.toString()).toContain("Weights");
});

test("cards show a kernel's data, a second wait is refused, and Remove leaves the focus near", async ({ app, page }) => {
  const builder = await Builder.blank(app);
  await builder.append(0, "Upload");
  await builder.append(1, "Kernel");
  await builder.append(2, "Kernel");
  await expect(builder.card("Kernel, Stream 1")).toContainText("a → a");
  await expect(builder.card("Kernel 2")).toContainText("no data");
  const link = async (from: string, to: string) => {
    await builder.card(from).click();
    await page.keyboard.press("l");
    await builder.card(to).click();
  };
  await link("Kernel, Stream 1", "Kernel 2");
  await link("Kernel, Stream 1", "Kernel 2");
  await expect(page.getByText("already waits for this one")).toBeVisible();
  await link("Kernel 2", "Kernel, Stream 1");
  await expect(page.getByText("would close a cycle")).toBeVisible();
  expect(await builder.rows()).toHaveLength(5);
  await builder.button("Remove").press("Enter");
  await expect(builder.editor).toBeHidden();
  await expect(builder.pane.locator(":focus")).toHaveCount(1);
});

test("several selected steps are edited together, as one step of undo", async ({ app, page }) => {
  const builder = await Builder.blank(app, { ideal_units: true });
  await builder.append(1, "Upload", "Kernel");
  await builder.append(2, "Upload");
  await builder.card("Upload a").click();
  await builder.enter("Length in units", "2");
  await builder.card("Upload b").click({ modifiers: ["Shift"] });
  await expect(builder.field("Length in units")).toHaveAttribute("placeholder", "Mixed");
  await builder.enter("Length in units", "3");
  await builder.field("Stream").selectOption("Stream 2");
  await builder.expectRows("Upload a, Stream 2", "Kernel, Stream 2", "Upload b, Stream 2");
  await expect(app.total).toHaveText("9 units");
  await builder.field("Host memory").selectOption("Pageable");
  await expect(page.locator(".builder-card", { hasText: "pageable" })).toHaveCount(2);
  await app.button("Undo").click();
  await expect(page.locator(".builder-card", { hasText: "pageable" })).toHaveCount(0);
});

test("what is being typed in a form survives a reload", async ({ app, page }) => {
  const builder = await Builder.blank(app);
  await builder.append(1, "Kernel");
  await builder.card("Kernel").click();
  await builder.field("Runs").selectOption("My own code");
  await builder.field("Kernel code").press("ControlOrMeta+End");
  await page.keyboard.insertText("// half typed");
  await page.reload();
  await builder.card("scale").click();
  await expect(builder.field("Kernel code")).toContainText("// half typed");
  await builder.field("Name").pressSequentially("Mine");
  await page.reload();
  await builder.expectRows("Mine, Stream 1");
});
