import { playwright } from "@vitest/browser-playwright";
import { fidelis } from "fidelis/vitest/plugin";

import settings from "../playwright.config.js";

export default {
  plugins: [fidelis()],
  test: {
    include: ["browser/card.test.js"],
    provide: { color: process.env.COLOR },
    browser: { enabled: true, headless: true, screenshotFailures: false, provider: playwright(settings.use), instances: [{ browser: "chromium" }] },
  },
};
