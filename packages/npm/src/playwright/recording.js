// Reads a page for a recording, and draws a recording.

import { call } from "../worker.js";
import { withCopy } from "./copy.js";
import { MASK, SUBJECT, deviceOf, withGuest } from "./guest.js";
/** @import { ElementHandle, Page } from "@playwright/test" */
/** @import { File } from "./copy.js" */
/** @import { Screenshot, Subject } from "./screenshot.js" */

/** Where a page is said to be if it has no address on the web, as after `setContent`. */
const LOCAL_ORIGIN = "http://fidelis.localhost";

const webAddress = (/** @type {string} */ url) => (/^https?:/.test(url) ? url : LOCAL_ORIGIN + (url.startsWith("file:") ? url.slice("file://".length) : "/"));

/** A file as the page got it, so that a mocked one is right too. @type {(page: Page, url: string) => Promise<File | null>} */
async function fileOf(page, url) {
  let request = (await page.requests()).findLast((request) => webAddress(request.url()) === url);
  while (request?.redirectedTo()) request = request.redirectedTo() ?? undefined;
  // Playwright remembers only a page's last requests.
  if (!request) return page.evaluate(fetchInPage, url);
  const response = await request.response();
  if (!response?.ok()) return null;
  const body = await response.body().catch(() => undefined);
  return body ? { type: response.headers()["content-type"] ?? "", base64: body.toString("base64") } : page.evaluate(fetchInPage, url);
}

/** The page's own request passes through the test's routes, as the first one did. @type {(url: string) => Promise<File | null>} */
async function fetchInPage(url) {
  const response = await fetch(url, { cache: "force-cache" }).catch(() => undefined);
  if (!response?.ok) return null;
  const bytes = Array.from(new Uint8Array(await response.arrayBuffer()), (byte) => String.fromCharCode(byte));
  return { type: response.headers.get("content-type") ?? "", base64: btoa(bytes.join("")) };
}

/** The page as the program needs it to make a recording. @type {(subject: Subject, screenshot: Screenshot) => Promise<object>} */
export async function read(subject, { bytes, area }) {
  const { page, element, masks } = subject;
  /** @type {[ElementHandle, string][]} */
  const marks = element ? [[await element.elementHandle(), SUBJECT]] : [];
  for (const handle of (await Promise.all(masks.map((mask) => mask.elementHandles()))).flat()) {
    if ((await handle.ownerFrame()) === page.mainFrame()) marks.push([handle, MASK]);
  }
  const scope = { ignored: marks.filter(([, name]) => name === MASK).map(([handle]) => handle), subject: element && marks[0][0] };
  const serialized = await withGuest(page, (guest) =>
    guest.evaluate(async (calls, { marks, scope }) => JSON.stringify(await calls.serialize(marks, scope)), { marks, scope }),
  );
  const document = { ...JSON.parse(serialized), url: webAddress(page.url().replace(/[?#].*/, "")) };
  // The files to keep are those that a copy asks for.
  /** @type {Record<string, File | null>} */
  const files = {};
  await withCopy(document, async (url) => (files[url] = await fileOf(page, url)), subject, async () => {});
  const cookies = (await page.context().cookies()).map(({ value }) => value);
  return { document, files, cookies, width: (await deviceOf(page)).viewport.width, screenshot: bytes.toString("base64"), area };
}

/** @type {<T>(path: string, subject: Subject, use: (copy: Subject) => Promise<T>) => Promise<T>} */
export async function withRecording(path, subject, use) {
  const { files, ...document } = await call({ method: "replay", path, width: (await deviceOf(subject.page)).viewport.width });
  return withCopy(document, async (url) => files[url] ?? files[await call({ method: "key", url })], subject, use);
}
