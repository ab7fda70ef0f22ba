// Draws a page's nodes again, in a new context of the test's own browser that reaches no network.

import { MASK, SUBJECT, deviceOf, withGuest } from "./guest.js";
import { load } from "./load.js";
/** @import { Subject } from "./screenshot.js" */

/** @typedef {{type: string, base64: string}} File */

/**
 * @template T
 * @param {{url: string, doctype: string, nodes: unknown}} document
 * @param {(url: string) => Promise<File | null | undefined>} fileAt
 * @param {Subject} subject The copy gets the device of this page.
 * @param {(copy: Subject) => Promise<T>} use
 */
export async function withCopy({ url, doctype, nodes }, fileAt, subject, use) {
  const browser = subject.page.context().browser();
  if (!browser) throw new Error("a recording can be drawn only in a browser that makes new contexts");
  const { isPrint, ...device } = await deviceOf(subject.page);
  const context = await browser.newContext({ ...device, javaScriptEnabled: true, storageState: undefined, recordVideo: undefined });
  try {
    const page = await context.newPage();
    /** @type {Promise<unknown>[]} */
    const loads = [];
    page.on("request", (request) => loads.push(request.response().then((response) => response?.finished()).catch(() => {})));
    await page.route("**", async (route, request) => {
      if (request.isNavigationRequest()) return route.fulfill({ contentType: "text/html;charset=utf-8", body: doctype });
      const file = await fileAt(request.url());
      return file ? route.fulfill({ contentType: file.type, body: Buffer.from(file.base64, "base64"), headers: { "access-control-allow-origin": "*" } }) : route.abort();
    });
    if (isPrint) await page.emulateMedia({ media: "print" });
    await page.goto(url);
    await withGuest(page, async (guest) => {
      await guest.evaluate((calls, json) => calls.rebuild(JSON.parse(json)), JSON.stringify(nodes));
      // A stylesheet asks for more files once it has arrived, and so may a hovered element.
      async function loadAll() {
        do {
          await Promise.all(loads.splice(0));
          await load(page, subject.timeout);
        } while (loads.length);
      }
      await loadAll();
      const mouse = await guest.evaluate((calls) => calls.restore());
      if (mouse) await page.mouse.move(mouse.x, mouse.y).then(loadAll);
    });
    const element = page.locator(`[${SUBJECT}]`);
    return await use({ ...subject, page, element: (await element.count()) ? element : undefined, masks: [page.locator(`[${MASK}]`)] });
  } finally {
    await context.close();
  }
}
