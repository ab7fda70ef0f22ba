// `toLookLike`, in the real Playwright Test.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { test } from "node:test";

import { filesIn, run } from "./support.js";

const SNAPSHOTS = "pages/shop.spec.js-snapshots";
const FONT = execFileSync("fc-match", ["--format=%{file}", "DejaVu Serif"], { encoding: "utf8" });

const playwright = (code, flags, EXTRA_CSS = "", variables = {}) => run(code, `playwright test ${flags}`, { EXTRA_CSS, FONT, ...variables });
const stored = () => filesIn(SNAPSHOTS).filter((name) => name.includes(".")).map((name) => [name, readFileSync(`${SNAPSHOTS}/${name}`, "latin1")]);

test("snapshots lie where those of toHaveScreenshot do", () => {
  playwright(0, "-g content|closed --update-snapshots", "", { PATH_TEMPLATE: "templated/{arg}{ext}" });
  assert.deepEqual(filesIn("templated").filter((name) => !name.startsWith("assets")), ["closed.png", "content.recording.json"]);
});

test("a missing snapshot is written, and fails without a retry", () => {
  rmSync(SNAPSHOTS, { recursive: true, force: true });
  assert.match(playwright(1, "-g phone --update-snapshots=none"), /There is no snapshot/);
  assert.ok(!existsSync(SNAPSHOTS));
  assert.match(playwright(1, "-g state|phone|closed|routed"), /^(?=[^]*4 failed)[^]*closed-linux.png is stored as pixels/);
  const names = stored().map(([name]) => name).filter((name) => !name.startsWith("assets"));
  assert.deepEqual(names, ["closed-linux.png", "menu.recording.json", "open.recording.json", "phone.recording.json", "routed.recording.json"]);
  const all = stored().join();
  assert.ok(all.includes("Quinces") && !all.includes("s3cr3t") && !all.includes("4242"));
  assert.ok(!readFileSync(`${SNAPSHOTS}/menu.recording.json`, "utf8").includes("Fruit shop"));
});

test("under --update-snapshots=missing new snapshots pass, and a page without an address or with masks is recorded", () => {
  assert.doesNotMatch(playwright(0, "-g content|fraction|zoomed --update-snapshots=missing"), /as pixels/);
  playwright(1, "-g state --update-snapshots=missing", "h1{color:#c1121f}");
});

test("unchanged pages pass, and designs are compared", () => {
  assert.match(playwright(0, "shop.spec --repeat-each 2"), /18 passed/);
});

test("a change fails with its property, its values and three pictures", () => {
  assert.match(playwright(1, "-g state", "h1{color:#c1121f}"), /shop.css:7 h1: change `color:#c1121f` to `color: #264653`/);
  const { attachments } = JSON.parse(readFileSync("report.json", "utf8")).suites[0].specs[0].tests[0].results[0];
  const pictures = attachments.filter(({ contentType }) => contentType === "image/png");
  assert.deepEqual(pictures.map(({ name, path }) => [name, existsSync(path)]), [["open-expected.png", true], ["open-actual.png", true], ["open-diff.png", true]]);
  assert.match(playwright(1, "-g state", "nav a:hover{background:pink}"), /#ffd700/);
  playwright(0, "-g state --ignore-snapshots", "h1{color:#c1121f}");
});

test("--update-snapshots rewrites only what has changed, and drops unused assets", () => {
  const before = stored();
  playwright(0, "-g state --update-snapshots");
  assert.deepEqual(stored(), before);
  // Both tests load the sheet, whose old asset stays for as long as either uses it.
  playwright(0, "-g state|routed --update-snapshots", "nav,h1{padding:20px}");
  playwright(0, "-g state|routed", "nav,h1{padding:20px}");
  assert.equal(stored().length, before.length);
});
