// Where a test's references lie, and how they are written.

import { existsSync, rmSync } from "node:fs";
import { dirname, resolve } from "node:path";

import { writeAtomically } from "../files.js";
import { call } from "../worker.js";
import { RECORDING_SUFFIX, faithfulRecording } from "./judge.js";
/** @import { TestInfo } from "@playwright/test" */
/** @import { Source } from "../comparison.js" */
/** @import { Screenshot, Subject } from "./screenshot.js" */

/** @typedef {{recording: string, picture: string}} Snapshot Its two possible files. The recording counts if both are there. */

/** The design that `expected` stands for, unless it is a snapshot's name. @type {(expected: Source, test: TestInfo) => Source | undefined} */
export function designOf(expected, test) {
  if (typeof expected !== "string" || /^(https?|file|figma):/.test(expected)) return expected;
  if (!/\.(png|jpe?g|webp|avif|gif|bmp|tiff?|svg|pdf)$/i.test(expected)) return undefined;
  const path = resolve(dirname(test.file), expected);
  if (existsSync(path)) return path;
  throw new Error(`there is no design at ${path}; to record a snapshot instead, give a name without an extension`);
}

/** @type {(name: string, test: TestInfo) => Snapshot} */
export function snapshotOf(name, test) {
  const [picture, platform] = [test.snapshotPath(`${name}.png`), test.snapshotSuffix];
  // A recording holds on every system, so its name has none.
  test.snapshotSuffix = "";
  const recording = test.snapshotPath(`${name}.json`).replace(/(\.json)?$/, RECORDING_SUFFIX);
  test.snapshotSuffix = platform;
  return { recording, picture };
}

export const storedFile = (/** @type {Snapshot} */ { recording, picture }) => [recording, picture].find(existsSync);

/**
 * Stores the page as a recording, or as a picture if no recording draws it faithfully. Gives the file.
 * @type {(snapshot: Snapshot, subject: Subject, screenshot: Screenshot, draft: string) => Promise<string>}
 */
export async function store({ recording, picture }, subject, screenshot, draft) {
  const page = await faithfulRecording(subject, screenshot, draft);
  if (page) {
    await call({ method: "record", page, path: recording });
    return recording;
  }
  writeAtomically(picture, screenshot.bytes);
  rmSync(recording, { force: true });
  console.warn(`${picture} is stored as pixels, which hold only with this machine's fonts: the page could not be drawn again from its DOM.`);
  return picture;
}
