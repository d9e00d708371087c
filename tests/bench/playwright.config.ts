import { defineConfig } from "@playwright/test";
import tests from "../browser/playwright.config.ts";

export default defineConfig({
  ...tests,
  globalSetup: "../browser/server.ts",
  testMatch: "*.bench.ts",
  reporter: "dot",
  fullyParallel: false,
  workers: 1,
  timeout: 900_000,
});
