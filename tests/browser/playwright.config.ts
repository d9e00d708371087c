import { defineConfig } from "@playwright/test";

// Chromium draws parts of its own windows as web pages, which takes a fifth of a short test. This list replaces
// Playwright's, so the later lines repeat that.
const DISABLED_FEATURES = [
  ...["InitialWebUI", "PreloadTopChromeWebUI", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "WebUIOmniboxPopup", "WebUIReloadButton"],
  ...["AvoidUnnecessaryBeforeUnloadCheckSync", "HttpsUpgrades", "PaintHolding", "SuppressFullscreenFromUnfocusedView"],
  ...["AimEnabled", "DestroyProfileOnBrowserClose", "LensOverlay", "MediaRouter", "OptimizationHints"],
];

export default defineConfig({
  globalSetup: "./server.ts",
  outputDir: "../../test-results",
  reporter: "list",
  fullyParallel: true,
  workers: 2,
  forbidOnly: Boolean(process.env.CI),
  // Generous, because nothing here measures speed and build machines are small.
  timeout: 180_000,
  expect: { timeout: 60_000 },
  use: {
    baseURL: process.env.STREAMLANES_URL,
    viewport: { width: 1440, height: 900 },
    // Only the tests of working offline need the site to copy itself.
    serviceWorkers: "block",
    screenshot: "only-on-failure",
    launchOptions: { executablePath: process.env.CHROMIUM, args: [`--disable-features=${DISABLED_FEATURES.join()}`] },
  },
});
