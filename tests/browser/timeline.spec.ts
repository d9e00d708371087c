import { type App, expect, test } from "./app.ts";
import { withSpin } from "./programs.ts";

/** Two uploads that compete for the engine, each in its own stream: one unit, and then three. */
const RIVALS = withSpin(`char *host, *a, *b;
cudaMallocHost(&host, 4096); cudaMalloc(&a, 4096); cudaMalloc(&b, 4096);
cudaStream_t one, two;
cudaStreamCreate(&one); cudaStreamCreate(&two);
cudaMemcpyAsync(a, host, 4096, cudaMemcpyHostToDevice, one);
UNITS(3);
cudaMemcpyAsync(b, host, 4096, cudaMemcpyHostToDevice, two);
cudaDeviceSynchronize();`);

/** The point in a lane that lies this part of the way across the plot. */
async function pointIn(app: App, lane: string, part: number) {
  const title = await app.timeline.locator(".lane-title", { hasText: lane }).boundingBox();
  const canvas = await app.canvas.boundingBox();
  if (!title || !canvas) throw new Error(`there is no lane ${lane}`);
  return [canvas.x + title.width + part * (canvas.width - title.width), title.y + title.height / 2] as const;
}

test("the first visit shows a pipeline already playing", async ({ app }) => {
  await app.visit();
  await expect(app.button("Pause")).toBeVisible();
  await expect(app.timeline).toContainText(/× faster than serial/);
  const first = await app.picture();
  await expect.poll(() => app.picture()).not.toBe(first);
});

test.describe("with reduced motion", () => {
  test.use({ contextOptions: { reducedMotion: "reduce" } });

  test.beforeEach(async ({ app }) => {
    await app.visit();
    await expect(app.button("Play")).toBeVisible();
    await app.run(RIVALS);
    await app.page.getByLabel("Ideal units").check();
    await expect(app.total).toHaveText("4 units");
  });

  test("an operation lights up in the code, and Why says what it waited for", async ({ app }) => {
    await app.page.mouse.move(...(await pointIn(app, "Upload", 0.1)));
    await expect(app.code.locator(".line-hovered")).toContainText("one);");
    await app.page.mouse.click(...(await pointIn(app, "Upload", 0.6)));
    await expect(app.code.locator(".line-selected")).toContainText("two);");

    const why = app.page.getByRole("tabpanel");
    await expect(why).toContainText("It waited 1 unit for the upload engine");
    await why.getByRole("button", { name: /\(one\)/ }).first().click();
    await expect(why).toContainText("Nothing held it up: it ran from 0 to 1.");
  });

  test("the arrow keys step through the calls, and then from event to event", async ({ app }) => {
    await app.canvas.focus();
    const sentence = app.page.getByTestId("sentence");
    await app.page.keyboard.press("ArrowRight");
    await expect(sentence).toContainText("The host issues");
    while ((await sentence.innerText()).includes("issues")) await app.page.keyboard.press("ArrowRight");
    for (const [key, position] of [["ArrowRight", "0"], ["ArrowRight", "250"], ["ArrowLeft", "0"]] as const) {
      await app.page.keyboard.press(key);
      await expect(app.page.getByLabel("Playhead")).toHaveValue(position);
    }
  });

  test("Ctrl+wheel zooms at the pointer, and 0 fits the run again", async ({ app }) => {
    const tooltip = app.timeline.locator(".tooltip");
    await app.page.mouse.move(...(await pointIn(app, "Upload", 0.05)));
    await app.page.keyboard.down("Control");
    for (let notch = 0; notch < 6; notch++) await app.page.mouse.wheel(0, -120);
    await app.page.keyboard.up("Control");
    await app.page.mouse.move(...(await pointIn(app, "Upload", 0.8)));
    await expect(tooltip).toContainText("from 0 to 1");
    await app.page.keyboard.press("0");
    await app.page.mouse.move(...(await pointIn(app, "Upload", 0.7)));
    await expect(tooltip).toContainText("from 1 to 4");
  });

  test("lanes switch to streams, and ? lists the keys", async ({ app }) => {
    await app.button("Streams").click();
    await expect(app.timeline.locator(".lane-title b")).toHaveText(["Host", "one", "two"]);
    await app.page.keyboard.press("?");
    await expect(app.page.getByRole("dialog", { name: "Keys" })).toContainText("Play or pause");
  });
});

test("every example runs to its end with nothing to warn of", async ({ app }) => {
  await app.visit();
  await app.button("Examples").click();
  const titles = await app.page.locator(".library > :first-child .choice > :first-child").allTextContents();
  await app.page.keyboard.press("Escape");
  expect(titles.length).toBeGreaterThan(5);
  // The textbook scheduler is a table, with no program and no timeline.
  for (const title of titles.filter((it) => it !== "The textbook scheduler")) {
    await app.example(title);
    // A capture is no document, so it has no title to edit.
    if (title === "A real training loop") await expect(app.region("What if")).toContainText("Replayed");
    else await expect(app.title).toHaveValue(title);
    await expect(app.total).toBeVisible();
    await expect(app.timeline.locator(".banner")).toHaveText([]);
  }
});

test("a phone shows every pane without scrolling sideways", async ({ app }) => {
  await app.page.setViewportSize({ width: 390, height: 844 });
  await app.visit();
  await expect(app.timeline).toBeInViewport({ ratio: 1 });
  for (const pane of [app.builder, app.code, await app.output()]) await expect(pane).toBeVisible();
  expect(await app.page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});
