// `expect(picture).toLookLike()` for Vitest and Jest. Snapshots have the names that jest-image-snapshot gives them.

import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

import kebabCase from "lodash/kebabCase.js";

import { measured, requestFor } from "./comparison.js";
import { writeAtomically } from "./files.js";
import { callSync } from "./worker.js";
/** @import { Options } from "./comparison.js" */

/** @typedef {Options & {folder?: string}} MatcherOptions `folder` holds the snapshots; by default `__image_snapshots__` beside the test. */

/**
 * What both runners tell a matcher.
 * @typedef {object} State
 * @property {boolean} [isNot]
 * @property {string} [testPath]
 * @property {string} [currentTestName]
 * @property {{id: string}} [task]
 * @property {any} [snapshotState]
 */

/** Counts a snapshot among the test's text snapshots, named or not, and gives its number. */
function countSnapshot(/** @type {State} */ { currentTestName = "", snapshotState, task }) {
  const count = (snapshotState._counters.get(currentTestName) ?? 0) + 1;
  snapshotState._counters.set(currentTestName, count);
  // Before a retry, Jest clears all counts, and Vitest takes back those that it finds here.
  if (task) snapshotState._testIdToKeys?.get(task.id).push(`${currentTestName} ${count}`);
  return count;
}

/**
 * It is synchronous, so that a forgotten `await` cannot hide a failure.
 * @this {State}
 * @param {unknown} picture
 * @param {string | MatcherOptions} [nameOrOptions]
 * @param {MatcherOptions} [moreOptions]
 */
export function toLookLike(picture, nameOrOptions, moreOptions) {
  if (!ArrayBuffer.isView(picture)) throw new TypeError("toLookLike needs a picture as a Buffer or a Uint8Array");
  const bytes = new Uint8Array(picture.buffer, picture.byteOffset, picture.byteLength);
  const numbered = `${kebabCase(`${basename(this.testPath ?? "")}-${this.currentTestName}-${countSnapshot(this)}`)}-snap`;
  const [name, given] = typeof nameOrOptions === "string" ? [nameOrOptions.replace(/\.png$/, ""), moreOptions] : [numbered, nameOrOptions];
  const { folder = join(dirname(this.testPath ?? ""), "__image_snapshots__"), ...options } = given ?? {};
  const [path, out] = [resolve(folder, `${name}.png`), resolve(folder, "__diff_output__", name)];
  const mode = this.isNot ? "none" : this.snapshotState._updateSnapshot;
  const isNew = !existsSync(path);
  if (isNew && mode === "none") throw new Error(`there is no snapshot at ${path}; run the tests with -u to write it`);

  // Against itself, a new picture shows whether it can be read.
  const result = measured(callSync(requestFor(isNew ? bytes : path, bytes, { out, ...options })));
  const isWritten = isNew || (mode === "all" && !result.passed);
  if (isWritten) writeAtomically(path, bytes);
  const message = result.passed ? `the picture looks like ${path}` : `the picture does not look like ${path}\n\n${result.text}\nTo accept it, run the tests with -u.`;
  return { pass: result.passed || isWritten, message: () => message };
}
