// Starts the page, and lends it what WebAssembly cannot do by itself.

import start from "../page.js";
import { keepOffline, takeWaitingVersion } from "./updates.ts";

const loading = document.getElementById("loading");

function pause(milliseconds: number) {
  return new Promise((done) => setTimeout(done, milliseconds));
}

// The editor is the largest script, and the timeline need not wait for it.
Object.assign(globalThis, { loadEditor: () => import(new URL("editor.js", import.meta.url).href) });

async function boot() {
  if (await takeWaitingVersion()) return;
  // A canvas does not redraw when its font arrives.
  await Promise.race([document.fonts.load("1em Inter").catch(() => []), pause(1000)]);
  await start();
  loading?.remove();
  // After the first timeline has had the network to itself.
  await pause(1000);
  await keepOffline();
}

boot().catch((error: unknown) => {
  if (loading) {
    loading.textContent = `Streamlanes could not start (${String(error)}). Reload the page, or try a newer browser.`;
  }
});
