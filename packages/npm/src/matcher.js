// `expect(picture).toLookLike()` for Vitest and Jest. Snapshots have the names that jest-image-snapshot gives them.

import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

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
 * @property {number} [assertionCalls]
 * @property {any} [snapshotState]
 */

/** For each test, its unnamed snapshots so far, and its assertions at the last. @type {Map<string, {count: number, calls: number}>} */
const counters = new Map();

function kebabCase(/** @type {string} */ text) {
  const plain = text.replace(/[\u00c0-\u017f]/g, (letter) => letter.normalize("NFD")[0]).replace(/['’]/g, "");
  const words = plain.match(/\d*(?:1st|2nd|3rd|\dth)\b|\d+|\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|[\p{L}\p{M}]+/gu) ?? [];
  return words.join("-").toLowerCase();
}

function nextName(/** @type {State} */ { testPath = "", currentTestName, assertionCalls = 0 }) {
  const test = `${testPath}-${currentTestName}`;
  const last = counters.get(test);
  // The runner counts assertions from 0 again when it retries a test, which must then meet the same snapshots.
  const count = last && last.calls < assertionCalls ? last.count + 1 : 1;
  counters.set(test, { count, calls: assertionCalls });
  return `${kebabCase(`${basename(testPath)}-${currentTestName}-${count}`)}-snap`;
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
  const [name, given] = typeof nameOrOptions === "string" ? [nameOrOptions.replace(/\.png$/, ""), moreOptions] : [nextName(this), nameOrOptions];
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
