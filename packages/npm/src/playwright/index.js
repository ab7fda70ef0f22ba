// `await expect(pageOrLocator).toLookLike("name")` for Playwright Test.

import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";

import { expect as baseExpect, test } from "@playwright/test";

import { designOf } from "../design.js";
import { RECORDING_SUFFIX, capture, explain, judge } from "./judge.js";
import { snapshotOf, store, storedFile } from "./snapshot.js";
/** @import { ExpectMatcherState, Locator, Page, TestInfo } from "@playwright/test" */
/** @import { Options, Result, Source } from "../comparison.js" */

export { test };

const NO_RETRY = "_hasNonRetriableError";

/** Before Playwright 1.64, `missing` was the default, under which a new snapshot fails. @param {TestInfo} info */
const updateMode = ({ config: { updateSnapshots, version } }) => (updateSnapshots === "missing" && Number(version.split(".")[1]) < 64 ? "default" : updateSnapshots);

/**
 * @typedef {object} CaptureOptions
 * @property {Locator[]} [mask] Elements that do not count.
 * @property {boolean} [fullPage] Whether a page is compared whole, as by default, or only its viewport.
 * @property {number} [timeout] Milliseconds to wait for the element, and for the page to stop changing.
 */
/** @typedef {CaptureOptions & Pick<Options, "threshold" | "shift" | "rule" | "ignore" | "trials" | "scale" | "pages">} LookOptions */

/** Playwright's report shows attachments with these names side by side. @type {(info: TestInfo, name: string, result: Result) => Promise<void>} */
async function attachPictures(info, name, { views }) {
  const view = views.find(({ verdict }) => verdict === "fail");
  for (const [role, path] of Object.entries({ expected: view?.reference_picture, actual: view?.candidate_picture, diff: view?.diff })) {
    if (path) await info.attach(`${name}-${role}.png`, { path, contentType: "image/png" });
  }
}

/**
 * Compares a page or an element, as the test has left it, with a snapshot or a design.
 * @this {ExpectMatcherState}
 * @param {Page | Locator} target
 * @param {Source} expected A snapshot's name. Or a design: a picture or PDF beside the test, its content, or a Figma link.
 * @param {LookOptions} [lookOptions]
 */
async function toLookLike(target, expected, lookOptions = {}) {
  const [info, { mask = [], fullPage = true, timeout = this.timeout, ...options }] = [test.info(), lookOptions];
  if (!expected || !target || !("screenshot" in target)) throw new TypeError('write `await expect(pageOrLocator).toLookLike("name")`');
  const design = designOf(expected, info.file);
  const name = design ? "design" : String(expected).replace(/[^\p{L}\p{N}]+/gu, "-");
  /** @type {(pass: boolean, message?: string) => {name: string, pass: boolean, message: () => string}} */
  const outcome = (pass, message = "") => ({ name: "toLookLike", pass, message: () => message });
  if (!design && info.project.ignoreSnapshots) return outcome(!this.isNot);

  const subject = { ...("goto" in target ? { page: target } : { page: target.page(), element: target }), masks: mask, fullPage, timeout };
  const screenshot = await capture(subject);
  mkdirSync(info.outputDir, { recursive: true });
  const out = mkdtempSync(join(info.outputDir, `${name}-`));
  const draft = join(out, `actual${RECORDING_SUFFIX}`);
  const snapshot = design ? undefined : snapshotOf(String(expected), info, subject.page);
  const reference = design ?? (snapshot && storedFile(snapshot));
  const mode = this.isNot ? "none" : updateMode(info);
  const seen = reference && !(snapshot && mode === "all") ? await judge(reference, subject, screenshot, { ...options, out, keepPictures: true }) : undefined;

  if (snapshot && !seen?.passed && (mode === "all" || mode === "changed" || (mode === "missing" && !reference))) {
    console.log(`Wrote ${await store(snapshot, subject, screenshot, draft)}`);
  } else if (!reference || !seen) {
    const missing = `There is no snapshot at ${snapshot?.recording ?? snapshot?.picture}.`;
    // A retry would pass against a snapshot that nobody has looked at. Playwright's own matchers prevent it by this flag.
    if (!snapshot || mode === "none" || !(NO_RETRY in info)) throw new Error(`${missing} Run with --update-snapshots to write it.`);
    Reflect.set(info, NO_RETRY, true);
    baseExpect.soft(false, `${missing} Wrote ${await store(snapshot, subject, screenshot, draft)}`).toBe(true);
  } else if (!seen.passed && !this.isNot) {
    const result = (await explain(reference, subject, screenshot, draft, { ...options, out: join(out, "findings") })) ?? seen;
    await attachPictures(info, name, seen);
    const advice = snapshot ? "\nTo accept the change, run with --update-snapshots." : "";
    return outcome(false, `The page does not look like ${ArrayBuffer.isView(reference) ? "the design" : reference}\n\n${result.text}${advice}`);
  }
  rmSync(out, { recursive: true });
  return outcome(seen?.passed === true || !this.isNot, `The page looks like ${design ? "the design" : reference}`);
}

export const expect = baseExpect.extend({ toLookLike });
