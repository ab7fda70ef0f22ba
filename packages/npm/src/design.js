// Tells a design from the name of a snapshot.

import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
/** @import { Source } from "./comparison.js" */

/** The design that `expected` stands for, unless it is a snapshot's name. @type {(expected: Source, testFile: string) => Source | undefined} */
export function designOf(expected, testFile) {
  if (typeof expected !== "string" || /^(https?|file|figma):/.test(expected)) return expected;
  if (!/\.(png|jpe?g|webp|avif|gif|bmp|tiff?|svg|pdf)$/i.test(expected)) return undefined;
  const path = resolve(dirname(testFile), expected);
  if (existsSync(path)) return path;
  throw new Error(`there is no design at ${path}; to record a snapshot instead, give a name without an extension`);
}
