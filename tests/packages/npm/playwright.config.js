import { execFileSync } from "node:child_process";

const executablePath = execFileSync("sh", ["-c", "command -v chromium-headless-shell || command -v chrome-headless-shell"], { encoding: "utf8" }).trim();

export default {
  testDir: "pages",
  fullyParallel: true,
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: [["list"], ["json", { outputFile: "report.json" }]],
  use: { viewport: { width: 600, height: 400 }, launchOptions: { executablePath, args: ["--disable-gpu"] } },
};
