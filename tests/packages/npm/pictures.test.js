// The matcher for pictures, in the real Vitest and Jest.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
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

test("tests with equal titles, and tests that run at once, each have their own snapshot in every run", () => {
  run(0, "vitest run names/vitest");
  run(0, "vitest run names/vitest --update=none", { REVERSED: "1" });
  run(0, "jest names/jest");
  const stems = ["jest-test-cjs-original", "jest-test-cjs-rebuild", "vitest-test-js-a-page", "vitest-test-js-a-page-test-2", "vitest-test-js-a-page-test-3"];
  assert.deepEqual(filesIn("names/__image_snapshots__"), stems.map((stem) => `${stem}-1-snap.png`));
});

test("trying again never passes by writing a new snapshot", () => {
  for (const line of ["jest retries/jest", "vitest run retries/vitest"]) {
    run(0, line, { PICTURE: "original.shots/390.png" });
    assert.match(run(1, line, { PICTURE: "rebuild.shots/390.png" }), /expected #0b7a99/);
  }
  assert.equal(filesIn("retries/__image_snapshots__").filter((name) => name.endsWith("snap.png")).length, 2);
});

test("Jest's files share one worker", () => {
  mkdirSync("many", { recursive: true });
  const workers = 'require("node:child_process").execSync(`pgrep -P ${process.pid} -f "[f]idelis worker"`)';
  const code = `test("a call", async () => {
    expect((await require("fidelis").compare("original.shots/390.png", "original.shots/390.png")).problems).toStrictEqual([]);
    require("node:fs").appendFileSync("workers.txt", ${workers});
  });`;
  for (const number of [1, 2, 3, 4, 5]) writeFileSync(`many/${number}.test.cjs`, code);
  run(0, "jest many --runInBand");
  assert.equal(new Set(readFileSync("workers.txt", "utf8").trim().split("\n")).size, 1);
});

test("in Vitest's browser mode a locator is compared, without what is masked", () => {
  const inBrowser = (code, COLOR, flags = "") => run(code, `vitest run --config browser/vitest.config.js ${flags}`.trim(), { COLOR });
  inBrowser(0, "#264653");
  const stored = () => filesIn("browser/__image_snapshots__").filter((name) => name.endsWith("linux.png"));
  const names = ["a-tall-element", "polling", "the-card"].map((title) => `card-test-js-${title}-1-snap-chromium-linux.png`);
  const tall = readFileSync(`browser/__image_snapshots__/${names[0]}`);
  assert.deepEqual([stored(), tall.readUInt32BE(16), tall.readUInt32BE(20) >= 1800], [names, 100, true]);
  inBrowser(0, "#264653", "--update=none");
  assert.match(inBrowser(1, "#c1121f"), /3 failed[^]*#c1121f, expected #264653/);
  assert.deepEqual(stored(), names);
  inBrowser(0, "#c1121f", "-u");
  inBrowser(0, "#c1121f", "--update=none");
});
