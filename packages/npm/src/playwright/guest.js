// Runs the program's own script in a page of Playwright's.

import { call } from "../worker.js";
/** @import { Page, JSHandle } from "@playwright/test" */

/** The attributes by which a recording knows the element that was captured, and those that were masked. */
export const SUBJECT = "fidelissubject";
export const MASK = "fidelismask";

/** @type {string | undefined} */
let script;

/** @type {<T>(page: Page, use: (guest: JSHandle<any>) => Promise<T>) => Promise<T>} */
export async function withGuest(page, use) {
  const guest = await page.evaluateHandle((script ??= /** @type {string} */ (await call({ method: "script" }))));
  try {
    return await use(guest);
  } finally {
    await guest.dispose();
  }
}

/** What a page can tell of the device that it is drawn for. */
export const deviceOf = (/** @type {Page} */ page) =>
  page.evaluate(() => ({
    viewport: { width: innerWidth, height: innerHeight },
    deviceScaleFactor: devicePixelRatio,
    isMobile: "orientation" in window,
    hasTouch: navigator.maxTouchPoints > 0,
    colorScheme: /** @type {"dark" | "light"} */ (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"),
    reducedMotion: /** @type {"reduce" | "no-preference"} */ (matchMedia("(prefers-reduced-motion)").matches ? "reduce" : "no-preference"),
    forcedColors: /** @type {"active" | "none"} */ (matchMedia("(forced-colors)").matches ? "active" : "none"),
    isPrint: matchMedia("print").matches,
  })).then((device) => ({ ...device, viewport: page.viewportSize() ?? device.viewport }));
