import { App, expect, test } from "./app.ts";
import { Builder, middleOf } from "./builder.ts";

test("reordering a two-stream pipeline on a C1060 saves two units, and its link gives the same timeline", async ({
  app,
  browser,
}) => {
  await app.page.setViewportSize({ width: 1440, height: 1100 });
  const builder = await Builder.blank(app);
  await app.chooseGpu("c1060");
  await app.page.getByText("Ideal units", { exact: true }).click();
  await builder.append(1, "Upload", "Upload", "Kernel", "Download");
  await builder.append(2, "Upload", "Upload", "Kernel", "Download");
  await expect(app.total).toHaveText("8 units");

  await builder.move("Upload c", 2, 2);
  await builder.move("Upload d", 2, 4);
  await builder.move("Kernel 2", 2, 6);
  const breadthFirst = [
    ...["Upload a, Stream 1", "Upload c, Stream 2", "Upload b, Stream 1", "Upload d, Stream 2"],
    ...["Kernel, Stream 1", "Kernel 2, Stream 2", "Download a, Stream 1", "Download c, Stream 2"],
  ];
  await builder.expectRows(...breadthFirst);
  await expect(app.total).toHaveText("6 units");

  const link = await app.share();
  const profile = await browser.newContext();
  const fresh = new App(await profile.newPage());
  await fresh.visit(link);
  await new Builder(fresh).expectRows(...breadthFirst);
  await expect(fresh.total).toHaveText("6 units");
  expect(await fresh.table()).toEqual(await app.table());
  await profile.close();
});

test("the timeline previews a drag, and Escape leaves everything as it was", async ({ app }) => {
  const builder = await Builder.blank(app, { ideal_units: true });
  await builder.append(1, "Upload", "Kernel");
  await expect(app.total).toHaveText("2 units");
  await builder.hold(await middleOf(builder.card("Kernel")), await builder.cell(2, 2));
  await expect(app.total).toHaveText("1 unit");
  await app.page.keyboard.press("Escape");
  await app.page.mouse.up();
  await expect(app.total).toHaveText("2 units");
  await builder.expectRows("Upload a, Stream 1", "Kernel, Stream 1");
});

test("dragging from one step's dot to another adds a record and a wait", async ({ app }) => {
  const builder = await Builder.blank(app, { ideal_units: true });
  await builder.append(1, "Upload");
  await builder.append(2, "Kernel");
  await expect(app.total).toHaveText("1 unit");
  const kernel = await middleOf(builder.card("Kernel"));
  await builder.card("Upload a").hover();
  await builder.drag(await middleOf(builder.card("Upload a").locator(".builder-dot")), kernel);
  await builder.expectRows("Upload a, Stream 1", "Record e1, Stream 1", "Wait for e1, Stream 2", "Kernel, Stream 2");
  await expect(builder.pane.locator(".builder-arrows path")).toHaveCount(1);
  await expect(app.total).toHaveText("2 units");
});

test("several steps move together, go when dropped on the palette, and come back with undo", async ({ app }) => {
  const builder = await Builder.blank(app);
  await builder.append(1, "Upload", "Kernel", "Download");
  await builder.card("Upload a").click();
  await builder.card("Kernel").click({ modifiers: ["Shift"] });
  await builder.move("Upload a", 2, 2);
  const moved = ["Download a, Stream 1", "Upload a, Stream 2", "Kernel, Stream 2"];
  await builder.expectRows(...moved);
  await builder.drag(await middleOf(builder.card("Kernel")), await middleOf(builder.button("Event")));
  await builder.expectRows("Download a, Stream 1");
  await app.page.keyboard.press("Control+z");
  await builder.expectRows(...moved);
});

test("steps dropped into a chunk group take turns at its streams", async ({ app }) => {
  const builder = await Builder.blank(app, { ideal_units: true, device: "c1060" });
  await builder.button("More").click();
  await builder.append(0, "For each chunk");
  for (const [index, item] of ["Upload", "Kernel", "Download"].entries()) {
    await builder.drag(await middleOf(builder.button(item)), await builder.cell(1, index + 2));
  }
  await expect(builder.card("Download a, each chunk's stream")).toBeVisible();
  await builder.card("For each chunk").click();
  await builder.enter("Streams", "4");
  await expect(app.total).toHaveText("12 units");
  await builder.button("Breadth first").click();
  await expect(app.total).toHaveText("8 units");
});
