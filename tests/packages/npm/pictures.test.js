// The matcher for pictures, in the real Vitest and Jest.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";

import { filesIn, run } from "./support.js";

const SNAPSHOTS = "pictures/__image_snapshots__";

for (const site of ["original", "rebuild"]) run(0, `fidelis render ${site} --widths 390 --out ${site}.shots`);

for (const [line, stem, onCi] of [
  ["vitest run pictures/vitest --retry 1", "vitest-test-js", "--update=none"],
  ["jest pictures/jest", "jest-test-cjs", "--ci"],
]) {
  test(`${line} writes, checks and updates snapshots`, () => {
    const runWith = (code, site, flags = "", variables = {}) => run(code, `${line} ${flags}`.trim(), { PICTURE: `${site}.shots/390.png`, ...variables });
    rmSync(SNAPSHOTS, { recursive: true, force: true });
    assert.match(runWith(1, "original", onCi, { CI: "true" }), /there is no snapshot/);
    runWith(0, "original");
    const names = [1, 2].map((count) => `${stem}-the-home-pages-2-views-${count}-snap.png`);
    assert.deepEqual(filesIn(SNAPSHOTS), [...names, `${stem}-width-≥-768-2-snap.png`, "named.png"].sort());
    assert.match(runWith(1, "rebuild"), /has background #2563eb, expected #0b7a99[^]*__diff_output__/);
    runWith(0, "rebuild", "-u");
    runWith(0, "rebuild");
    runWith(1, "original");
  });
}
