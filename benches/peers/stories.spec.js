// A screenshot test for each story of a built Storybook. Its files are answered by the test, so no port is opened.
/// <reference types="node" />

import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";

/** @type {{entries: Record<string, object>}} */
const { entries } = JSON.parse(readFileSync("storybook-static/index.json", "utf8"));

test.use({ launchOptions: { executablePath: process.env.BROWSER_PATH, args: ["--disable-gpu"] } });

for (const id of Object.keys(entries)) {
  test(id, async ({ page }) => {
    await page.route("**", (route) => route.fulfill({ path: `storybook-static${new URL(route.request().url()).pathname}` }));
    await page.goto(`http://localhost/iframe.html?id=${id}&viewMode=story`);
    await page.locator("#storybook-root > *").waitFor();
    await expect(page).toHaveScreenshot(`${id}.png`, { fullPage: true });
  });
}
