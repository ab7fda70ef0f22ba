// The half of `toLookLike` that runs in Node.js, for Vitest's browser mode.

import { isAbsolute, relative } from "node:path";

import { designOf } from "../design.js";
import { compare } from "../index.js";
import { checkSnapshot, snapshotOf } from "../matcher.js";
/** @import { Assertion } from "../matcher.js" */

/** All that a page may say. The other options name programs and folders. */
const PAGE_OPTIONS = ["threshold", "shift", "rule", "ignore", "scale", "pages", "forgive", "folder"];

/**
 * @param {{testPath?: string, project: {config: {root: string}}}} context
 * @param {string} base64 A PNG.
 * @param {number[][]} masked Areas of it, in parts of its width.
 * @param {Omit<Assertion, "testPath">} asked
 */
async function fidelisCheck({ testPath = "", project }, base64, masked, asked) {
  const refused = Object.keys(asked.options ?? {}).find((key) => !PAGE_OPTIONS.includes(key));
  if (refused) throw new Error(`there is no option \`${refused}\` in the browser; there are mask, timeout, ${PAGE_OPTIONS.join(", ")}`);
  const bytes = Buffer.from(base64, "base64");
  // A pixel more on each side covers the rounding.
  const areas = masked.map((area) => area.map((part, at) => Math.round(part * bytes.readUInt32BE(16)) + (at < 2 ? -1 : 2)).join());
  const design = asked.name && designOf(asked.name, testPath);
  const options = { ...asked.options, ignore: [...(asked.options?.ignore ?? []), ...areas] };
  const assertion = { ...asked, testPath, options, name: design ? undefined : asked.name };
  const snapshot = snapshotOf(assertion);
  const inside = relative(project.config.root, snapshot.path);
  if (inside.startsWith("..") || isAbsolute(inside)) throw new Error(`${snapshot.path} lies outside the project; keep snapshots inside it`);
  if (!design) return checkSnapshot(bytes, assertion);
  const { passed, text } = await compare(design, bytes, snapshot.options);
  return { pass: passed, message: passed ? `the element looks like ${design}` : `the element does not look like ${design}\n\n${text}` };
}

/** @returns {{name: string, config(): object}} */
export function fidelis() {
  return {
    name: "fidelis",
    config: () => ({ test: { browser: { commands: { fidelisCheck } } }, optimizeDeps: { exclude: ["fidelis/vitest/browser"] } }),
  };
}
