// Adds `await expect(locator).toLookLike()` to Vitest's browser mode. `plugin.mjs` compares the pictures.

import { expect } from "vitest";
import * as browser from "vitest/browser";

import { nextTitle } from "./title.mjs";
/** @import { MatcherOptions } from "../matcher.js" */

/** @typedef {MatcherOptions & {mask?: (Element | {elements(): Element[]})[], timeout?: number}} LocatorOptions `timeout` is in milliseconds. */

const DEFAULT_TIMEOUT = 5000;

// Their types come with the provider that the user has installed.
const { commands, page, server } = /** @type {any} */ (browser);

/**
 * Vitest scales a test's frame to fit its window, and the frame cuts off what is taller. Until the function that this
 * gives is called, the frame has its true size and room for the element.
 * @param {Element} element
 */
function makeRoomFor(element) {
  /** @type {HTMLElement[]} */
  const holders = [];
  for (let own = frameElement; own; own = own.parentElement) holders.push(/** @type {HTMLElement} */ (own));
  const [before, size] = [holders.map(({ style }) => style.cssText), `width:${innerWidth}px;height:${Math.max(innerHeight, Math.ceil(element.getBoundingClientRect().height))}px`];
  for (const [at, { style }] of holders.entries()) style.cssText += `;transform:none;overflow:visible;${at ? "" : size}`;
  return () => holders.forEach(({ style }, at) => (style.cssText = before[at]));
}

/** An element's picture in base 64, and the masked areas in parts of its width. @type {(element: Element, masked: Element[], timeout: number) => Promise<[string, number[][]]>} */
async function capture(element, masked, timeout) {
  const restore = makeRoomFor(element);
  try {
    const size = element.getBoundingClientRect();
    if (size.width > innerWidth + 1 || size.height > innerHeight + 1) throw new Error("the element is larger than the viewport, and would be cut off; make room with `page.viewport`");
    const base64 = await steadyScreenshot(element, masked, timeout);
    const [whole, ...areas] = [element, ...masked].map((own) => own.getBoundingClientRect());
    return [base64, areas.map(({ x, y, width, height }) => [x - whole.x, y - whole.y, width, height].map((length) => length / whole.width))];
  } finally {
    restore();
  }
}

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
  const [title, { mask = [], timeout = DEFAULT_TIMEOUT, ...options }] = [nextTitle(this, name), given ?? {}];
  const element = target instanceof Element ? target : await target.findElement({ timeout });
  const [base64, parts] = await capture(element, mask.flatMap((own) => (own instanceof Element ? own : own.elements())), timeout);
  const update = this.isNot ? "none" : this.snapshotState._updateSnapshot;
  const { pass, message } = await commands.fidelisCheck(base64, parts, { title, name, options, update, suffix: `-${server.browser}-${server.platform}` });
  return { pass, message: () => message };
}

expect.extend({ toLookLike });
