import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const folders = process.env.PATH?.split(delimiter) ?? [];
const onPath = ["chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => folders.map((folder) => join(folder, name)))
  .find(existsSync);

export default defineConfig({
  testDir: "tests",
  workers: 1,
  reporter: "list",
  timeout: 300_000,
  expect: { timeout: 60_000, toPass: { timeout: 60_000 } },
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 60_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath: process.env.PLAIT_CHROMIUM ?? onPath, args: ["--disable-gpu", "--disable-quic"] },
  },
});
