// Adds `await expect(locator).toLookLike()` to Vitest's browser mode. `plugin.mjs` compares the pictures.

import { expect } from "vitest";
import * as browser from "vitest/browser";

import { nextTitle } from "./title.mjs";
/** @import { MatcherOptions } from "../matcher.js" */

/** @typedef {MatcherOptions & {mask?: {elements(): Element[]}[], timeout?: number}} LocatorOptions `timeout` is in milliseconds. */

const DEFAULT_TIMEOUT = 5000;

// Their types come with the provider that the user has installed.
const { commands, page, server } = /** @type {any} */ (browser);

/** In base 64, once two screenshots in a row are the same. @type {(element: unknown, mask: unknown[], timeout: number) => Promise<string>} */
async function steadyScreenshot(element, mask, timeout) {
  const take = () => page.screenshot({ element, mask, timeout, save: false, animations: "disabled", caret: "hide", scale: "css" });
  // Each screenshot takes a few frames, and counting them holds under fake timers too.
  const MILLISECONDS_EACH = 100;
  let previous = await take();
  for (let spent = 0; spent <= timeout; spent += MILLISECONDS_EACH) {
    const latest = await take();
    if (latest === previous) return latest;
    previous = latest;
  }
  throw new Error("the element keeps changing; wait for it, or leave that part out with `mask`");
}

/** @type {(this: any, target: any, nameOrOptions?: string | LocatorOptions, moreOptions?: LocatorOptions) => Promise<{pass: boolean, message: () => string}>} */
async function toLookLike(target, nameOrOptions, moreOptions) {
  if (!commands.fidelisCheck) throw new Error('add `plugins: [fidelis()]` to the settings of Vitest, with `import { fidelis } from "fidelis/vitest/plugin"`');
  if (!(target instanceof Element) && !target?.element) throw new TypeError("in the browser, toLookLike needs a locator or an element");
  const [name, given] = typeof nameOrOptions === "string" ? [nameOrOptions, moreOptions] : [undefined, nameOrOptions];
  const [title, { mask = [], timeout = DEFAULT_TIMEOUT, ...options }] = [nextTitle(this), given ?? {}];
  const base64 = await steadyScreenshot(target, mask, timeout);
  const whole = (target instanceof Element ? target : target.element()).getBoundingClientRect();
  const masked = mask.flatMap((locator) => locator.elements()).map((element) => element.getBoundingClientRect());
  const parts = masked.map(({ x, y, width, height }) => [x - whole.x, y - whole.y, width, height].map((length) => length / whole.width));
  const update = this.isNot ? "none" : this.snapshotState._updateSnapshot;
  const { pass, message } = await commands.fidelisCheck(base64, parts, { title, name, options, update, suffix: `-${server.browser}-${server.platform}` });
  return { pass, message: () => message };
}

expect.extend({ toLookLike });
