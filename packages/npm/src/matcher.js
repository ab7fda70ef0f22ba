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
 * @typedef {object} Assertion
 * @property {string} testPath
 * @property {string} title The test's title with the snapshot's number.
 * @property {string} [name]
 * @property {string} [suffix] What ends the snapshot's name.
 * @property {"all" | "new" | "none"} update Which snapshots are written.
 * @property {MatcherOptions} [options]
 */

/** The snapshot's file, the folder for its diff pictures, and the options of the comparison. @param {Assertion} assertion */
export function snapshotOf({ testPath, title, name, suffix = "", options: given = {} }) {
  const stem = (name?.replace(/\.png$/, "") ?? `${kebabCase(`${basename(testPath)}-${title}`)}-snap`) + suffix;
  const { folder = join(dirname(testPath), "__image_snapshots__"), ...options } = given;
  return { path: resolve(folder, `${stem}.png`), options: { out: resolve(folder, "__diff_output__", stem), ...options } };
}

/** For each test with a picture that differed, the title of that snapshot. @type {Map<string, string>} */
const failures = new Map();

/** Compares a picture with its snapshot, or writes that. @type {(bytes: Uint8Array, assertion: Assertion) => {pass: boolean, message: string}} */
export function checkSnapshot(bytes, asked) {
  // A helper that tries again, such as `waitFor`, asks for the next number. It must not pass by writing that snapshot.
  const test = `${asked.testPath} ${asked.title.replace(/\d+$/, "")}`;
  const assertion = existsSync(snapshotOf(asked).path) ? asked : { ...asked, title: failures.get(test) ?? asked.title };
  const { path, options } = snapshotOf(assertion);
  const isNew = !existsSync(path);
  if (isNew && assertion.update === "none") throw new Error(`there is no snapshot at ${path}; run the tests with -u to write it`);

  // Against itself, a new picture shows whether it can be read.
  const result = measured(callSync(requestFor(isNew ? bytes : path, bytes, options)));
  const isWritten = isNew || (assertion.update === "all" && !result.passed);
  if (isWritten) writeAtomically(path, bytes);
  const isRight = result.passed || isWritten;
  if (isRight && failures.get(test) === asked.title) failures.delete(test);
  if (!isRight && assertion.update === "new" && assertion.name === undefined) failures.set(test, assertion.title);
  const message = result.passed ? `the picture looks like ${path}` : `the picture does not look like ${path}\n\n${result.text}\nTo accept it, run the tests with -u.`;
  return { pass: isRight, message };
}

/**
 * The matcher is synchronous, so that a forgotten `await` cannot hide a failure.
 * @param {(state: any, name?: string) => string} nextTitle Counts a snapshot of the running test, and gives its `title`.
 */
export function makeMatcher(nextTitle) {
  /** The title that each unnamed snapshot's file was used for. @type {Map<string, string>} */
  const owners = new Map();

  /** @type {(this: any, picture: unknown, nameOrOptions?: string | MatcherOptions, moreOptions?: MatcherOptions) => {pass: boolean, message: () => string}} */
  return function toLookLike(picture, nameOrOptions, moreOptions) {
    if (!ArrayBuffer.isView(picture)) throw new TypeError("toLookLike needs a picture as a Buffer or a Uint8Array");
    const [name, options] = typeof nameOrOptions === "string" ? [nameOrOptions, moreOptions] : [undefined, nameOrOptions];
    const assertion = { testPath: this.testPath ?? "", title: nextTitle(this, name), name, options, update: this.isNot ? "none" : this.snapshotState._updateSnapshot };
    if (name === undefined) {
      const { path } = snapshotOf(assertion);
      if ((owners.get(path) ?? assertion.title) !== assertion.title) throw new Error(`another test has the snapshot ${path}; give this one a name`);
      owners.set(path, assertion.title);
    }
    const { pass, message } = checkSnapshot(new Uint8Array(picture.buffer, picture.byteOffset, picture.byteLength), assertion);
    return { pass, message: () => message };
  };
}
