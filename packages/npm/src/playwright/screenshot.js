// Takes a steady screenshot of a page or an element.

import { load } from "./load.js";
/** @import { Locator, Page } from "@playwright/test" */
/** @import { Rect } from "../schema/compare.js" */

/** @typedef {{page: Page, element?: Locator, masks: Locator[], fullPage: boolean, timeout: number}} Subject */
/** @typedef {{bytes: Buffer, scale: 1, area: Rect, masked: Rect[]}} Screenshot `area` is in the page, and `masked` in the picture. */

/** The whole pixels that a box touches, from an origin. @type {(box: Rect, origin: {x: number, y: number}) => Rect} */
function pixelsOf({ x, y, width, height }, origin) {
  const [left, top] = [Math.floor(x - origin.x), Math.floor(y - origin.y)];
  return { x: left, y: top, width: Math.ceil(x - origin.x + width) - left, height: Math.ceil(y - origin.y + height) - top };
}

/**
 * @param {Subject} subject
 * @param {(previous: Screenshot, latest: Screenshot) => Promise<boolean>} isSame Whether nothing that counts has changed.
 */
export async function steadyScreenshot(subject, isSame) {
  const deadline = Date.now() + (subject.timeout || Infinity);
  await subject.element?.waitFor({ timeout: subject.timeout });
  await load(subject.page, subject.timeout);
  for (let previous = await screenshot(subject); ; ) {
    const latest = await screenshot(subject);
    if (latest.bytes.equals(previous.bytes) || (await isSame(previous, latest))) return latest;
    if (Date.now() > deadline) throw new Error(`the page was still changing after ${subject.timeout} ms; wait for it, or leave that part out with \`mask\``);
    previous = latest;
  }
}

/** @type {(subject: Subject) => Promise<Screenshot>} */
async function screenshot({ page, element, masks, fullPage }) {
  // What is masked is painted over, since the picture may be stored or attached to a report.
  const options = /** @type {const} */ ({ animations: "disabled", caret: "hide", scale: "css", mask: masks });
  const bytes = await (element ? element.screenshot(options) : page.screenshot({ ...options, fullPage }));
  // Playwright's boxes start at the viewport.
  const { zoom, ...pageOrigin } = await page.evaluate(() => ({ x: -scrollX, y: -scrollY, zoom: visualViewport?.scale ?? 1 }));
  // A phone shows a page without a viewport tag zoomed out, and only a picture of its viewport is so too.
  const scale = element || fullPage ? 1 : zoom;
  const zoomed = (/** @type {Rect} */ { x, y, width, height }) => ({ x: x * scale, y: y * scale, width: width * scale, height: height * scale });
  const corner = (await element?.boundingBox()) ?? (fullPage ? pageOrigin : { x: 0, y: 0 });
  // An element's picture starts at the whole pixel that holds its corner.
  const origin = { x: Math.floor(corner.x), y: Math.floor(corner.y) };
  const masked = await Promise.all((await Promise.all(masks.map((mask) => mask.all()))).flat().map((mask) => mask.boundingBox()));
  const area = pixelsOf({ ...origin, width: bytes.readUInt32BE(16), height: bytes.readUInt32BE(20) }, pageOrigin);
  return { bytes, scale: 1, area, masked: masked.flatMap((box) => (box?.width && box.height ? pixelsOf(zoomed(box), origin) : [])) };
}
