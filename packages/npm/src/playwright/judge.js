// Compares a test's page with a reference. The verdict rests on what the test's own browser drew.

import { measured, requestFor } from "../comparison.js";
import { call } from "../worker.js";
import { MASK, SUBJECT, deviceOf } from "./guest.js";
import { read, withRecording } from "./recording.js";
import { steadyScreenshot } from "./screenshot.js";
/** @import { Page } from "@playwright/test" */
/** @import { Options, Result, Scaled, Source } from "../comparison.js" */
/** @import { Screenshot, Subject } from "./screenshot.js" */

export const RECORDING_SUFFIX = ".recording.json";

/** The highest score at which a recording stands for its page, as for `fidelis record`. */
const MAX_RECORDING_SCORE = 0.1;

/** @type {(reference: Source | Scaled, candidate: Source | Scaled, options: Options) => Promise<Result>} */
const compare = async (reference, candidate, options) => measured(await call(requestFor(reference, candidate, options)));

/** @type {(reference: Screenshot, candidate: Screenshot, options: Options) => Promise<boolean>} */
async function isAlike(reference, candidate, options) {
  const ignore = [...reference.masked, ...candidate.masked].map(areaText);
  return (await compare(reference, candidate, { ...options, ignore, findings: false })).passed;
}

const areaText = (/** @type {Screenshot["area"]} */ { x, y, width, height }) => `${x},${y},${width},${height}`;

const isRecording = (/** @type {Source} */ source) => typeof source === "string" && source.endsWith(RECORDING_SUFFIX);

/** Why no page of this browser can be recorded, if that is so. @param {Page} page */
export function whyNoRecording(page) {
  const browser = page.context().browser()?.browserType().name();
  if (browser !== "chromium") return browser ? `pages are recorded in Chromium alone, and this is ${browser}` : "this browser makes no new contexts";
}

/** @type {(subject: Subject) => Promise<Screenshot>} */
export const capture = (subject) => steadyScreenshot(subject, (previous, latest) => isAlike(previous, latest, { rule: "exact" }));

/**
 * Records the page at `path`, and gives what was read if that recording draws what the screenshot shows.
 * @type {(subject: Subject, screenshot: Screenshot, path: string) => Promise<object | undefined>}
 */
export async function faithfulRecording(subject, screenshot, path) {
  if (whyNoRecording(subject.page) || (await subject.element?.evaluate(() => window !== top))) return undefined;
  const page = await read(subject, screenshot);
  await call({ method: "record", page, path });
  return (await isAlike(await withRecording(path, subject, capture), screenshot, { threshold: MAX_RECORDING_SCORE })) ? page : undefined;
}

/** @type {(reference: Source, subject: Subject, screenshot: Screenshot, options: Options) => Promise<Result>} */
export async function judge(reference, subject, screenshot, options) {
  const drawn = isRecording(reference) ? await withRecording(String(reference), subject, capture) : undefined;
  const ignore = [...(options.ignore ?? []), ...[...screenshot.masked, ...(drawn?.masked ?? [])].map(areaText)];
  return compare(drawn ?? reference, screenshot, { ...options, ignore });
}

/**
 * Compares a recording of the failing page, so that the findings have selectors, properties and values. Gives nothing if
 * the page has no faithful recording, or if that does not fail too.
 * @type {(reference: Source, subject: Subject, screenshot: Screenshot, path: string, options: Options) => Promise<Result | undefined>}
 */
export async function explain(reference, subject, screenshot, path, options) {
  if (!(await faithfulRecording(subject, screenshot, path))) return undefined;
  const { viewport, deviceScaleFactor, isMobile, colorScheme, reducedMotion, forcedColors, isPrint } = await deviceOf(subject.page);
  const reply = await call(
    requestFor(reference, path, {
      ...options,
      ...(isRecording(reference) ? { scale: deviceScaleFactor } : {}),
      widths: [viewport.width],
      height: viewport.height,
      mobile: isMobile,
      dark: colorScheme === "dark",
      reducedMotion: reducedMotion === "reduce",
      forcedColors: forcedColors === "active",
      print: isPrint,
      firstScreen: !subject.fullPage && !subject.element,
      element: subject.element && `[${SUBJECT}]`,
      ignoreSelectors: screenshot.masked.length ? [`[${MASK}]`] : [],
      acceptProblems: true,
    }),
  );
  return reply.verdict === "fail" && reply.causes.length ? measured(reply) : undefined;
}
