import { defineConfig } from "@playwright/test";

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
    launchOptions: { executablePath: process.env.CHROMIUM },
  },
});
