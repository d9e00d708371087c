// Starts the page, and lends it what WebAssembly cannot do by itself.

import start from "../page.js";

const loading = document.getElementById("loading");

// The editor is the largest script, and the timeline need not wait for it.
Object.assign(globalThis, { loadEditor: () => import(new URL("editor.js", import.meta.url).href) });

try {
  // A canvas does not redraw when its font arrives.
  await Promise.race([document.fonts.load("1em Inter").catch(() => []), new Promise((done) => setTimeout(done, 1000))]);
  await start();
  loading?.remove();
} catch (error) {
  if (loading) {
    loading.textContent = `Streamlanes could not start (${String(error)}). Reload the page, or try a newer browser.`;
  }
}
