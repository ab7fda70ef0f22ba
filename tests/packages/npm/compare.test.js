// The command and `compare()`.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";

import { createRequire } from "node:module";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { MeasurementError, compare } from "fidelis";

import { run, scratch, waitUntil } from "./support.js";

const page = (css) => Buffer.from(`<!doctype html><style>h1{font:20px 'Liberation Sans';${css}}</style><h1>Quinces and medlars</h1>`);
const VIEW = { widths: [400], height: 300 };

test("the command gives the program's output and exit codes", () => {
  assert.match(run(0, "fidelis compare original original --widths 390"), /PASS/);
  assert.match(run(1, "fidelis compare original rebuild --widths 390 --trials 0"), /has background #2563eb, expected #0b7a99/);
  assert.match(run(2, "fidelis compare original absent"), /absent/);
});

test("paths, URLs and buffers are compared, and CommonJS gets the same function", async () => {
  assert.equal(createRequire(import.meta.url)("fidelis").compare, compare);
  const result = await compare("original", pathToFileURL("rebuild/index.html"), { widths: "390", trials: 0 });
  assert.deepEqual([result.passed, result.verdict, result.views[0].width], [false, "fail", 390]);
  assert.match(result.text, /has background #2563eb, expected #0b7a99/);
  run(0, "fidelis render original --widths 390 --out shots");
  const shot = readFileSync("shots/390.png");
  assert.equal((await compare(new Uint8Array([0, ...shot]).subarray(1), "original")).distance, 0);
});

test("calls at the same time each get their own answer", async () => {
  const margins = [30, 0, 12, 0, 20, 40];
  const results = await Promise.all(margins.map((left) => compare(page(""), page(`margin-left:${left}px`), { ...VIEW, trials: 0 })));
  assert.deepEqual(results.map(({ causes }) => causes[0]?.finding.dx ?? 0), margins);
  assert.equal((await compare(page(""), page("color:red"), { ...VIEW, addCss: "h1{color:blue!important}" })).passed, true);
});

test("relative paths follow the working folder", async (context) => {
  await compare("original/sun.svg", "original/sun.svg");
  process.chdir("original");
  context.after(() => process.chdir(".."));
  assert.equal((await compare("sun.svg", "tide.svg")).passed, false);
});

test("what cannot be measured and a wrong call are rejected with their cause", async () => {
  const isUnmeasured = (error) => error instanceof MeasurementError && error.result.score === null && /^ERROR: candidate: the file is empty/.test(error.message);
  await assert.rejects(compare(page(""), Buffer.alloc(0)), isUnmeasured);
  await assert.rejects(compare(page(""), page(""), { treshold: 1 }), /did you mean `threshold`/);
  await assert.rejects(compare(page(""), page(""), { shift: "far" }), /`shift` is wrong/);
  await assert.rejects(compare(page(""), undefined), TypeError);
});

test("the types hold in both module systems", () => {
  run(0, "tsc --noEmit --strict --skipLibCheck --module node20 --types node types/imported.mts types/required.cts");
});

/** The browsers whose profile is in `folder`. */
const browsersIn = (folder) => execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" }).split("\n").filter((line) => line.includes(folder));

for (const [ending, last] of Object.entries({ ends: "", "is killed in a call": "await compare(page, Buffer.from('<p><script>for(;;);</script>'))" })) {
  test(`one browser serves all calls, and nothing is left when the caller ${ending}`, async () => {
    const script = `import { compare } from "fidelis"; import { readdirSync } from "node:fs";
      const [page, seen] = [Buffer.from("<p>Pears"), new Set()];
      for (const width of [400, 410, 420]) {
        await compare(page, page, { widths: [width] });
        for (const name of readdirSync(process.env.TMPDIR)) seen.add(name);
      }
      console.log([...seen].filter((name) => name.startsWith("fidelis-browser")).length); ${last}`;
    const folder = scratch();
    const child = spawn("node", ["--input-type=module", "-e", script], { env: { ...process.env, TMPDIR: folder } });
    const exit = once(child, "exit");
    assert.equal(String(await once(child.stdout, "data")).trim(), "1");
    if (last) child.kill("SIGKILL");
    assert.deepEqual(await exit, last ? [null, "SIGKILL"] : [0, null]);
    await waitUntil(() => !browsersIn(folder).length && !readdirSync(folder).length);
    rmSync(folder, { recursive: true });
  });
}

test("the browser that Playwright has installed is found", () => {
  const [cache, shell] = [scratch(), execFileSync("sh", ["-c", "command -v chromium-headless-shell || command -v chrome-headless-shell"], { encoding: "utf8" })];
  const folder = `${cache}/chromium_headless_shell-1200/chrome-headless-shell-linux64`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/chrome-headless-shell`, `#!/bin/sh\nPATH='${process.env.PATH}' exec '${shell.trim()}' "$@"\n`, { mode: 0o755 });
  const program = `node_modules/fidelis/programs/${process.platform}-${process.arch}/fidelis`;
  const doctor = execFileSync("sh", ["-c", 'PATH=/nowhere "$0" doctor; true', program], { env: { PLAYWRIGHT_BROWSERS_PATH: cache }, encoding: "utf8" });
  // Google Chrome is found by its place, with no PATH.
  assert.match(doctor, /chromium_headless_shell-1200|\/opt\/google/);
  rmSync(cache, { recursive: true });
});
