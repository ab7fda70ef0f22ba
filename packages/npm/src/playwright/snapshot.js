// Where a test's snapshots lie, and how they are written.

import { existsSync, rmSync } from "node:fs";

import { writeAtomically } from "../files.js";
import { call } from "../worker.js";
import { RECORDING_SUFFIX, faithfulRecording, whyNoRecording } from "./judge.js";
/** @import { Page, TestInfo } from "@playwright/test" */
/** @import { Screenshot, Subject } from "./screenshot.js" */

/** @typedef {{recording?: string, picture: string}} Snapshot Its possible files. The recording counts if both are there. */

/** @type {(name: string, test: TestInfo, page: Page) => Snapshot} */
export function snapshotOf(name, test, page) {
  const path = (/** @type {string} */ extension) => test.snapshotPath(`${name}.${extension}`, { kind: "screenshot" });
  const [picture, platform] = [path("png"), test.snapshotSuffix];
  if (whyNoRecording(page)) return { picture };
  // A recording holds on every system, so its name has none.
  test.snapshotSuffix = "";
  const places = [path("json"), test.snapshotPath(`${name}.json`)].map((file) => file.replace(/(\.json)?$/, RECORDING_SUFFIX));
  test.snapshotSuffix = platform;
  // One that lies with the text snapshots stays there.
  return { recording: places.find(existsSync) ?? places[0], picture };
}

export const storedFile = (/** @type {Snapshot} */ { recording, picture }) => [recording, picture].find((file) => file && existsSync(file));

/**
 * Stores the page as a recording, or as a picture if no recording draws it faithfully. Gives the file.
 * @type {(snapshot: Snapshot, subject: Subject, screenshot: Screenshot, draft: string) => Promise<string>}
 */
export async function store({ recording, picture }, subject, screenshot, draft) {
  const page = await faithfulRecording(subject, screenshot, draft);
  if (page && recording) {
    await call({ method: "record", page, path: recording });
    return recording;
  }
  writeAtomically(picture, screenshot.bytes);
  if (recording) rmSync(recording, { force: true });
  const reason = whyNoRecording(subject.page) ?? "the page could not be drawn again from its DOM";
  console.warn(`${picture} is stored as pixels, which hold only with this machine's fonts: ${reason}.`);
  return picture;
}
