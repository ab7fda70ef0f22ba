// How fast the report of 500 cases opens and scrolls: `node benches/report.js FIDELIS`, after `npm ci`.
/// <reference types="node" />

import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

import puppeteer from "puppeteer-core";

const CASES = 500;
const RUNS = 5;
const [program, folder] = [resolve(process.argv[2]), mkdtempSync(join(tmpdir(), "fidelis-bench-"))];

// Each case has pictures of its own, and fails.
const drawing = readFileSync("corpus/diagram/reference.svg", "utf8");
mkdirSync(join(folder, "converted"));
for (let number = 0; number < CASES; number += 1) {
  const marked = (/** @type {number} */ x) => drawing.replace("</svg>", `<rect x="${x}" y="8" width="30" height="30" fill="rgb(${number % 250} ${number >> 2} 90)"/></svg>`);
  writeFileSync(join(folder, `${number}.svg`), marked(10));
  writeFileSync(join(folder, "converted", `${number}.svg`), marked(20 + (number % 40)));
}
writeFileSync(join(folder, "fidelis.toml"), '[[case]]\nreference = "*.svg"\ncandidate = "converted/{stem}.svg"\nwidths = [390, 768, 1280]\n');
execFileSync(program, ["lock"], { cwd: folder });
const check = spawnSync(program, ["check", "--json", "--report", "report.html"], { cwd: folder, encoding: "utf8", maxBuffer: Infinity });
/** @type {{cases: {score: number | null}[]}} */
const { cases } = JSON.parse(check.stdout);
if (check.status !== 1 || cases.filter(({ score }) => score && score < 100).length !== CASES) throw new Error("each case must be measured, and fail");

const executablePath = execFileSync("sh", ["-c", "command -v chromium-headless-shell || command -v chrome-headless-shell"], { encoding: "utf8" }).trim();
const browser = await puppeteer.launch({ executablePath, headless: "shell", args: ["--disable-gpu", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])] });

/** Runs in the page from its start. Gives the milliseconds until the list is drawn and until the page is read, then of each frame of a scroll. */
async function measure() {
  const frame = () => new Promise(requestAnimationFrame);
  const loaded = new Promise((done) => addEventListener("load", () => done(performance.now())));
  while (!document.querySelector(".cases tbody tr")) await frame();
  await frame();
  const [shown, read, frames] = [performance.now(), await loaded, /** @type {number[]} */ ([])];
  for (let step = 0, last = await frame(); step < 200; step += 1) {
    scrollBy(0, 100);
    const now = await frame();
    frames.push(now - last);
    last = now;
  }
  return { shown, read, frame: frames.sort((a, b) => a - b)[Math.floor(0.95 * frames.length)] };
}

/** @type {Record<string, number>[]} */
const runs = [];
for (let run = 0; run < RUNS; run += 1) {
  const page = await browser.newPage();
  await page.setViewport({ width: 1280, height: 800 });
  await page.evaluateOnNewDocument(`globalThis.measured = (${measure})()`);
  await page.goto(`file://${folder}/report.html`);
  runs.push(/** @type {Record<string, number>} */ (await page.evaluate("measured")));
  await page.close();
}
await browser.close();
const median = (/** @type {string} */ name) => runs.map((run) => run[name]).sort((a, b) => a - b)[RUNS >> 1].toFixed(0);
console.log(`| ${CASES} cases at three widths, ${(statSync(join(folder, "report.html")).size / 1e6).toFixed(0)} MB | Time |\n|---|--:|`);
console.log(`| The list is drawn | ${median("shown")} ms |\n| All pictures are at hand | ${median("read")} ms |\n| 19 in 20 frames of a scroll are within | ${median("frame")} ms |`);
rmSync(folder, { recursive: true });
