// Stepping as a teacher does, the stage, and its exports.

import { ALL_FORMATS, BufferSource, Input } from "mediabunny";
import { GifReader } from "omggif";
import { PNG } from "pngjs";
import { extractImages, getDocumentProxy } from "unpdf";
import { type App, expect, test } from "./app.ts";
import { TWO_STREAMS } from "./programs.ts";

/** Five calls, and then five events. */
const STEPS = 10;
/** The step, counted from 1, in which the second upload is stuck, and the colour that it then has. */
const STUCK = 7;
const RED = [0xd9, 0x2d, 0x20];
const FIRST_STREAM = [0xb3, 0xd3, 0xf8];

async function runStuckCopy(app: App) {
  await app.visit();
  await app.run(TWO_STREAMS);
  await app.page.getByRole("checkbox", { name: "Ideal units" }).check();
  await app.chooseGpu("c1060");
  await expect(app.total).toHaveText("4 units");
}

async function press(app: App, key: string, times = 1) {
  for (let count = 0; count < times; count++) await app.page.keyboard.press(key);
}

/** Whether a token's worth of the pixels have about this colour. */
function covers(colour: number[], pixels: ArrayLike<number>, channels = 4) {
  let count = 0;
  for (let at = 0; at < pixels.length; at += channels) {
    if (colour.every((level, channel) => Math.abs((pixels[at + channel] ?? 0) - level) < 24)) count++;
  }
  return count > pixels.length / channels / 1000;
}

test("each press issues one call, and then events follow, forwards and back", async ({ app, page }) => {
  await runStuckCopy(app);
  const sentence = page.getByTestId("sentence");
  await app.canvas.focus();
  await press(app, "ArrowRight", 2);
  await expect(sentence).toHaveText("The host issues add into s, behind Upload h.");
  await expect(app.code.locator(".line-current")).toContainText("add<<<");

  await app.button("Inside the GPU").click();
  await press(app, "ArrowRight", STUCK - 2);
  await expect(sentence).toContainText(/is ready, but stuck behind Download \w+, which waits for add/);
  const stage = page.locator(".stage-frame > div");
  const stuck = stage.locator('[data-operation="3"] rect[fill="#d92d20"]');
  await expect(stage).toContainText("Blocked in cudaDeviceSynchronize");
  await expect(stuck.first()).toBeVisible();
  await press(app, "ArrowLeft");
  await expect(stuck).toHaveCount(0);

  await press(app, "ArrowRight");
  await expect(stage).toHaveAttribute("aria-busy", "false");
  await stage.locator('[data-operation="3"]').click();
  await app.button("Inside the GPU").click();
  await expect(app.code.locator(".line-selected")).toContainText("h + 100");
});

test("a student's stage and steps wait for the answer", async ({ app, page }) => {
  await app.visit("./#lesson:blocked-queue");
  await expect(page.getByText("The run appears when you have answered")).toBeVisible();
  await app.button("Next step").click();
  await app.button("Inside the GPU").click();
  await app.button("Next step").click();
  await expect(app.region("Inside the GPU")).toContainText("This is hidden");
  await expect(page.getByTestId("sentence")).toHaveCount(0);

  await app.button("Inside the GPU").click();
  await app.button("Present").click();
  await app.button("Next step").click();
  await expect(page.getByTestId("sentence")).toContainText("The host issues");
  await press(app, "Escape");
  await expect(page.getByText("The run appears when you have answered")).toBeVisible();
  await expect(page.getByTestId("sentence")).toHaveCount(0);
});

test("the clicker works from a field, and on the textbook scheduler", async ({ app, page }) => {
  await app.visit("./#lesson:textbook-scheduling");
  await page.getByLabel("Quantum", { exact: true }).waitFor();
  await app.button("Present").click();
  const turns = page.getByTestId("turns").getByRole("button");
  await page.getByLabel("Burst of task 1").focus();
  await press(app, "PageDown", 3);
  await expect(turns).toHaveCount(3);
  await expect(page.getByText("the ready queue is")).toBeVisible();
  await expect(page.getByTestId("mean-waiting")).toBeHidden();
  await press(app, "PageUp");
  await expect(turns).toHaveCount(2);
  await press(app, "PageDown", 40);
  await expect(page.getByTestId("mean-waiting")).toBeVisible();
});

test("a presenter enlarges text, fills the screen, draws, and edits only when wanted", async ({ app, page }) => {
  await app.visit();
  await app.button("Present").click();
  await press(app, "b");
  await expect(app.button("Upload")).toBeHidden();
  await app.button("Edit").click();
  await expect(app.button("Upload")).toBeVisible();
  await app.button("Edit").click();

  const height = async () => (await app.total.boundingBox())?.height ?? 0;
  const before = await height();
  await app.button("View").click();
  await app.button("Larger").click();
  await expect.poll(height).toBeGreaterThan(before);
  await page.getByRole("group", { name: "Fill the screen" }).getByRole("button", { name: "Timeline" }).click();
  await expect(app.builder).toBeHidden();
  await app.button("View").click();

  await press(app, "p");
  await page.mouse.move(300, 400);
  await page.mouse.down();
  await page.mouse.move(500, 450);
  await page.mouse.up();
  await expect(page.locator(".glass path")).toHaveAttribute("d", "M300 400h0L500 450");
  await press(app, "e");
  await expect(page.locator(".glass path")).toHaveAttribute("d", "");
  await press(app, "l");
  await expect(page.locator(".glass")).toHaveCSS("background-image", /circle at 500px 450px/);
  await press(app, "Escape");
  await expect(page.locator(".glass")).toHaveCSS("background-image", "none");
  await expect(app.button("Stop presenting")).toBeVisible();
});

test("a GIF rests on each step, and shows the stuck copy in that step alone", async ({ app }) => {
  await runStuckCopy(app);
  const { name, bytes } = await app.exported(/^GIF/);
  const gif = new GifReader(bytes);
  expect([name, gif.width, gif.height, gif.loopCount()]).toEqual(["program-cu.gif", 960, 540, 0]);
  const pixels = new Uint8Array(4 * gif.width * gif.height);
  const rests: boolean[] = [];
  for (let frame = 0; frame < gif.numFrames(); frame++) {
    gif.decodeAndBlitFrameRGBA(frame, pixels);
    if (gif.frameInfo(frame).delay > 10) rests.push(covers(RED, pixels));
  }
  expect(rests).toEqual(Array.from({ length: STEPS + 1 }, (_, step) => step === STUCK));
  expect(gif.numFrames()).toBeGreaterThan(9 * STEPS);
});

test("a video plays, and shows the stuck copy for one stretch", async ({ app, browser }) => {
  await runStuckCopy(app);
  const { name, bytes } = await app.exported(/^Video/);
  const input = new Input({ source: new BufferSource(bytes), formats: ALL_FORMATS });
  const track = await input.getPrimaryVideoTrack();
  expect(name).toBe(`program-cu${(await input.getFormat()).mimeType.replace("video/", ".")}`);
  expect((await track?.computePacketStats())?.packetCount).toBeGreaterThan(17 * STEPS);

  // In a page of its own, because the app's security policy allows no media.
  const player = await browser.newPage();
  const { size, stills } = await player.evaluate(async (base64) => {
    const video = document.createElement("video");
    const until = (event: string) =>
      new Promise((done) => {
        video.addEventListener(event, done, { once: true });
      });
    video.src = URL.createObjectURL(new Blob([Uint8Array.from(atob(base64), (it) => it.charCodeAt(0))]));
    await until("loadeddata");
    const canvas = Object.assign(document.createElement("canvas"), { width: 320, height: 180 });
    const stills: string[] = [];
    for (let time = 0.5; time < video.duration; time += 1.5) {
      video.currentTime = time;
      await until("seeked");
      canvas.getContext("2d")?.drawImage(video, 0, 0, canvas.width, canvas.height);
      stills.push(canvas.toDataURL().replace(/.*,/, ""));
    }
    return { size: [video.videoWidth, video.videoHeight], stills };
  }, bytes.toString("base64"));
  await player.close();
  expect(size).toEqual([1280, 720]);
  const reds = stills.map((still) => (covers(RED, PNG.sync.read(Buffer.from(still, "base64")).data) ? "R" : "."));
  expect(reds.join("")).toMatch(/^\.{6,}R{1,3}\.{3,}$/);
});

test("a handout has a page for each slide, with its picture", async ({ app }) => {
  await runStuckCopy(app);
  await app.button("Slides").click();
  await app.button("Add as slide").click();
  await app.canvas.focus();
  await press(app, "ArrowRight", STUCK);
  await app.button("Inside the GPU").click();
  await app.button("Add as slide").click();
  await app.button("Slides").click();

  const pdf = await getDocumentProxy(new Uint8Array((await app.exported(/^PDF handout/)).bytes));
  const pages: { hasBars: boolean; isStuck: boolean }[] = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    const [image] = await extractImages(pdf, number);
    const has = (colour: number[]) => covers(colour, image?.data ?? [], image?.channels);
    pages.push({ hasBars: has(FIRST_STREAM), isStuck: has(RED) });
  }
  expect(pages).toEqual([
    { hasBars: true, isStuck: false },
    { hasBars: true, isStuck: true },
  ]);
});

test("an export can be cancelled, and pictures show the stage, a comparison or the chart", async ({ app, page }) => {
  await runStuckCopy(app);
  await app.button("Export").click();
  await app.button(/^Video/).click();
  await app.button("Cancel").click();

  await app.button("Compare").click();
  await app.button(/^Tesla C2050/).click();
  await expect(app.region("Comparison")).toContainText("3 units");
  const both = await app.exported(/^SVG/);
  expect(both.name).toBe("program-cu.svg");
  expect(both.bytes.toString()).toMatch(/Simulated time 4 units[^]*On Tesla C2050[^]*Simulated time 3 units/);

  await app.canvas.focus();
  await press(app, "ArrowRight", STUCK);
  await app.button("Inside the GPU").click();
  const stage = PNG.sync.read((await app.exported(/^PNG/)).bytes);
  expect([stage.width, stage.height, covers(RED, stage.data)]).toEqual([2560, 1440, true]);

  await app.button("Examples").click();
  await page.getByRole("button", { name: /textbook/i }).first().click();
  const waiting = await page.getByTestId("mean-waiting").innerText();
  expect((await app.exported(/^SVG/)).bytes.toString()).toContain(`mean waiting ${waiting}.`);
});
