// Waits for what a page still has to load. It works in any browser.

import { setTimeout } from "node:timers/promises";
/** @import { Page } from "@playwright/test" */

/** Runs in the page. Has its lazy pictures load too. `pending` names what has not arrived, and `end` makes them lazy again. */
function beginLoading() {
  /** @type {Set<Document | ShadowRoot>} */
  const roots = new Set([document]);
  for (const root of roots) for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) roots.add(shadowRoot);
  const images = [...roots].flatMap((root) => [...root.querySelectorAll("img")]);
  const lazy = images.filter((image) => image.loading === "lazy");
  for (const image of lazy) image.loading = "eager";
  return {
    // A layout asks for the fonts and the backgrounds.
    done: Promise.allSettled(images.map((image) => image.decode())).then(() => (document.documentElement.getBoundingClientRect(), document.fonts.ready)),
    pending: () => images.find((image) => !image.complete)?.src.replace(/\?.*/, "") ?? "a font",
    end: () => lazy.forEach((image) => (image.loading = "lazy")),
  };
}

/** Waits for the pictures and the fonts. The time is kept here, since the test may have stopped the page's clock. @type {(page: Page, timeout: number) => Promise<void>} */
export async function load(page, timeout) {
  const [loading, timer] = [await page.evaluateHandle(beginLoading), new AbortController()];
  try {
    const limit = timeout ? [setTimeout(timeout, false, { signal: timer.signal })] : [];
    if (await Promise.race([loading.evaluate(({ done }) => done.then(() => true)), ...limit])) return;
    throw new Error(`${await loading.evaluate(({ pending }) => pending())} was still loading after ${timeout} ms; answer or abort it with \`page.route\``);
  } finally {
    timer.abort();
    await loading.evaluate(({ end }) => end());
    await loading.dispose();
  }
}
