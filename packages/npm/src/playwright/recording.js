// Reads a page for a recording, and draws a recording in the test's own browser.

import { call } from "../worker.js";
import { MASK, SUBJECT, deviceOf, withGuest } from "./guest.js";
/** @import { ElementHandle, Page } from "@playwright/test" */
/** @import { Screenshot, Subject } from "./screenshot.js" */

/** Where a page is said to be if it has no address on the web, as after `setContent`. */
const LOCAL_ORIGIN = "http://fidelis.localhost";

const webAddress = (/** @type {string} */ url) => (/^https?:/.test(url) ? url : LOCAL_ORIGIN + (url.startsWith("file:") ? url.slice("file://".length) : "/"));

/** The stylesheets, pictures and fonts of a page as the browser got them, so that mocked ones are right too. */
async function filesOf(/** @type {Page} */ page) {
  const session = await page.context().newCDPSession(page);
  await session.send("Page.enable");
  const { frame, resources } = (await session.send("Page.getResourceTree")).frameTree;
  const drawn = resources.filter(({ type, url }) => /^(Stylesheet|Image|Font)$/.test(type) && /^(https?|file):/.test(url));
  const files = drawn.map(async ({ url, mimeType, failed }) => {
    const body = failed ? null : await session.send("Page.getResourceContent", { frameId: frame.id, url }).catch(() => null);
    const text = body && { type: `${mimeType};charset=utf-8`, base64: Buffer.from(body.content).toString("base64") };
    return [webAddress(url), body?.base64Encoded ? { type: mimeType, base64: body.content } : text];
  });
  return Object.fromEntries(await Promise.all(files).finally(() => session.detach()));
}

/** Whether the subject can be stored as DOM: files are read through Chromium's protocol, and only the top frame is. */
export async function isRecordable(/** @type {Subject} */ { page, element }) {
  return page.context().browser()?.browserType().name() === "chromium" && (await element?.evaluate(() => window === top)) !== false;
}

/** The page as the program needs it to make a recording. @type {(subject: Subject, screenshot: Screenshot) => Promise<object>} */
export async function read({ page, element, masks }, { bytes, area }) {
  /** @type {[ElementHandle, string][]} */
  const marks = element ? [[await element.elementHandle(), SUBJECT]] : [];
  for (const handle of (await Promise.all(masks.map((mask) => mask.elementHandles()))).flat()) {
    if ((await handle.ownerFrame()) === page.mainFrame()) marks.push([handle, MASK]);
  }
  const document = await withGuest(page, (guest) => guest.evaluate((calls, marks) => calls.serialize(marks), marks));
  return {
    document: { ...document, url: webAddress(page.url().replace(/[?#].*/, "")) },
    width: (await deviceOf(page)).viewport.width,
    files: await filesOf(page),
    cookies: (await page.context().cookies()).map(({ value }) => value),
    screenshot: bytes.toString("base64"),
    area,
  };
}

/**
 * Draws a recording as the subject's page is drawn, in a context of its own that reaches no network.
 * @type {<T>(path: string, subject: Subject, use: (copy: Subject) => Promise<T>) => Promise<T>}
 */
export async function withCopy(path, subject, use) {
  const device = await deviceOf(subject.page);
  const { url, doctype, nodes, files } = await call({ method: "replay", path, width: device.viewport.width });
  const browser = subject.page.context().browser();
  if (!browser) throw new Error(`${path} can be drawn only in a browser that makes new contexts`);
  const context = await browser.newContext({ ...device, javaScriptEnabled: true, storageState: undefined, recordVideo: undefined });
  try {
    const page = await context.newPage();
    /** @type {Promise<unknown>[]} */
    const loads = [];
    page.on("request", (request) => loads.push(request.response().then((response) => response?.finished(), () => {})));
    await page.route("**", async (route, request) => {
      if (request.isNavigationRequest()) return route.fulfill({ contentType: "text/html;charset=utf-8", body: doctype });
      const file = files[request.url()] ?? files[await call({ method: "key", url: request.url() })];
      return file ? route.fulfill({ contentType: file.type, body: Buffer.from(file.base64, "base64"), headers: { "access-control-allow-origin": "*" } }) : route.abort();
    });
    await page.goto(url);
    await withGuest(page, async (guest) => {
      await guest.evaluate((calls, json) => calls.rebuild(JSON.parse(json)), JSON.stringify(nodes));
      // A stylesheet asks for more files once it has arrived.
      do {
        await Promise.all(loads.splice(0));
        await guest.evaluate((calls) => calls.load());
      } while (loads.length);
      const mouse = await guest.evaluate((calls) => calls.restore());
      if (mouse) await page.mouse.move(mouse.x, mouse.y);
    });
    const element = page.locator(`[${SUBJECT}]`);
    return await use({ ...subject, page, element: (await element.count()) ? element : undefined, masks: [page.locator(`[${MASK}]`)] });
  } finally {
    await context.close();
  }
}
