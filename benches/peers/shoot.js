// Takes full-page screenshots with Playwright, as a visual test does: `node shoot.js JOBS.json`.
/// <reference types="node" />

import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";

/**
 * @typedef {object} Shot
 * @property {string} url
 * @property {number} width
 * @property {string} path
 * @property {string=} css
 * @property {string=} script
 * @property {"disabled"=} animations
 */

/** @type {{browser: string, reloads: boolean, shots: Shot[]}} */
const { browser: executablePath, reloads, shots } = JSON.parse(readFileSync(process.argv[2], "utf8"));
const args = ["--disable-gpu", "--hide-scrollbars", "--force-color-profile=srgb", "--disable-lcd-text", "--font-render-hinting=none"];
const browser = await chromium.launch({ executablePath, args });
const page = await browser.newPage();
for (const { url, width, path, css, script, animations } of shots) {
  await page.setViewportSize({ width, height: 800 });
  if (reloads || page.url() !== url) await page.goto(url);
  if (css) await page.addStyleTag({ content: css });
  if (script) await page.evaluate(script);
  await page.screenshot({ path, fullPage: true, animations });
}
await browser.close();
