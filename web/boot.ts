// Starts the page, and lends it what WebAssembly cannot do by itself.

import start from "../page.js";
import type { Reel } from "./raster.ts";
import { keepFocus } from "./focus.ts";
import { keepOffline, takeWaitingVersion } from "./updates.ts";

const loading = document.getElementById("loading");

function pause(milliseconds: number) {
  return new Promise((done) => setTimeout(done, milliseconds));
}

async function loadProse() {
  const prose = await import("./prose.js");
  await prose.default();
  return prose;
}

let prose: ReturnType<typeof loadProse> | undefined;

// These load when they are first needed, so the first timeline does not wait for them.
Object.assign(globalThis, {
  loadEditor: () => import(new URL("editor.js", import.meta.url).href),
  writeReel: async (encoder: string, durations: Float64Array, svg: Reel["svg"]) => {
    const { write } = (await import(new URL(`${encoder}.js`, import.meta.url).href)) as typeof import("./gif.ts");
    return write({ durations, svg });
  },
  markdownToHtml: async (markdown: string) => (await (prose ??= loadProse())).to_html(markdown),
});

async function boot() {
  if (await takeWaitingVersion()) return;
  // A canvas does not redraw when its font arrives.
  await Promise.race([document.fonts.load("1em Inter").catch(() => []), pause(1000)]);
  const started = new Promise((done) => {
    addEventListener("streamlanes-started", done);
  });
  await start();
  loading?.remove();
  keepFocus();
  // After the first timeline, or the engine that a link needs for it, has had the network to itself.
  await started;
  await pause(1000);
  await keepOffline();
}

boot().catch((error: unknown) => {
  if (loading) {
    loading.textContent = `Streamlanes could not start (${String(error)}). Reload the page, or try a newer browser.`;
  }
});
