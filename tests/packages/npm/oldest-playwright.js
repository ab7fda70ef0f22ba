// `toLookLike` in Playwright 1.56. Later versions drive only their own build of Firefox, and not the system's.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";

import { run } from "./support.js";

const SNAPSHOTS = "pages/plain.spec.js-snapshots";

test("a new snapshot fails by default, although that mode is called missing", () => {
  assert.match(run(1, "playwright test -g anywhere"), /There is no snapshot/);
  run(0, "playwright test -g anywhere");
});

test("in Firefox pixels are stored and compared, and Chromium's recording stays", () => {
  const inFirefox = (code, flags, EXTRA_CSS = "") => run(code, `playwright test -g anywhere ${flags}`.trim(), { EXTRA_CSS, PAGE_BROWSER: "firefox" });
  assert.match(inFirefox(0, "--update-snapshots"), /stored as pixels.*this is /);
  inFirefox(0, "");
  assert.match(inFirefox(1, "", "h1{color:#c1121f}"), /#c1121f/);
  assert.ok(existsSync(`${SNAPSHOTS}/anywhere.recording.json`) && existsSync(`${SNAPSHOTS}/anywhere-linux.png`));
});
