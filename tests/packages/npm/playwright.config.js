import { execFileSync } from "node:child_process";

const installed = (...names) => execFileSync("sh", ["-c", names.map((name) => `command -v ${name}`).join(" || ")], { encoding: "utf8" }).trim();

const BROWSERS = {
  chromium: { launchOptions: { executablePath: installed("chromium-headless-shell", "chrome-headless-shell"), args: ["--disable-gpu"] } },
  firefox: { browserName: "_bidiFirefox", channel: "moz-firefox", launchOptions: { executablePath: installed("firefox-esr", "firefox") } },
};

export default {
  testDir: "pages",
  fullyParallel: true,
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 20_000, toHaveScreenshot: { pathTemplate: process.env.PATH_TEMPLATE } },
  reporter: [["list"], ["json", { outputFile: "report.json" }]],
  use: { viewport: { width: 600, height: 400 }, ...BROWSERS[process.env.PAGE_BROWSER ?? "chromium"] },
};
