// The reports, as a person uses them with a real mouse and keyboard.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";

import axe from "axe-core";
import puppeteer from "puppeteer-core";

import { folder, shell, writeReports } from "./reports.js";

const SIZES = { desktop: { width: 1280, height: 800 }, phone: { width: 390, height: 720 } };

const installed = (names) => execFileSync("sh", ["-c", names.map((name) => `command -v ${name}`).join(" || ")], { encoding: "utf8" }).trim();

const BROWSERS = {
  chromium: () => ({
    executablePath: installed(["chromium-headless-shell", "chrome-headless-shell"]),
    headless: "shell",
    args: ["--disable-gpu", ...(process.getuid() === 0 ? ["--no-sandbox"] : [])],
  }),
  firefox: () => ({ browser: "firefox", executablePath: installed(["firefox-esr", "firefox"]) }),
};

/** The commands that the reviews ended with. */
const commands = new Set();

before(writeReports);
after(() => rmSync(folder, { recursive: true }));

/** Whether all of an element, or its start, is on the screen and not scrolled out of what holds it. Runs in the page. */
function isInSight(selector) {
  const element = document.querySelector(selector);
  const { left, top, height } = element.getBoundingClientRect();
  const frame = (element.closest(".scroller, .panels") ?? document.documentElement).getBoundingClientRect();
  const [x, y] = [left + 1, top + Math.min(height / 2, 30)];
  return x >= frame.left && x <= Math.min(frame.right, innerWidth) && y >= Math.max(frame.top, 0) && y <= Math.min(frame.bottom, innerHeight);
}

for (const [name, options] of Object.entries(BROWSERS)) {
  for (const [size, viewport] of Object.entries(SIZES)) {
    describe(`${name} on a ${size}`, () => {
      let browser, page;
      const errors = [];
      before(async () => {
        browser = await puppeteer.launch({ ...options(), defaultViewport: viewport });
        page = await browser.newPage();
        page.on("pageerror", (error) => errors.push(error.message));
      });
      after(async () => {
        await browser.close();
        assert.deepEqual(errors, []);
      });

      const open = async (address) => (await page.goto("about:blank"), page.goto(`file://${join(folder, address)}`));
      const afresh = async (address) => (await open(address), await page.evaluate(() => localStorage.clear()), open(address));
      const text = (selector) => page.$$eval(selector, (all) => all.filter((one) => one.checkVisibility()).map((one) => one.textContent).join("|"));
      const inSight = (selector) => page.evaluate(isInSight, selector);
      const until = (condition, ...values) => page.waitForFunction(condition, { timeout: 20_000 }, ...values);
      const back = async (title) => (await page.evaluate(() => history.back()), until((title) => document.title.includes(title), title));
      const scrollOf = () => page.$eval(".scroller", (pane) => Math.round((pane.scrollTop + pane.clientHeight / 2) / pane.parentElement.parentElement.style.getPropertyValue("--zoom")));
      async function press(...keys) {
        for (const key of keys) await page.keyboard.press(key);
      }

      test("every finding comes into sight with its card and both its boxes", async () => {
        for (const view of [390, 900]) {
          await open(`comparison.html#view=${view}&zoom=2`);
          const count = await page.$$eval(".panels > section > .finding", (cards) => cards.length);
          assert.ok(count >= 4, String(count));
          for (let step = 0; step < count; step += 1) {
            await press("j");
            for (const part of ["[aria-pressed=true][id^=finding]", "[data-side=reference] .chosen", "[data-side=candidate] .chosen"]) {
              assert.ok(await inSight(part), `${part} of ${await text(".finding:has([aria-pressed=true])")}`);
            }
          }
        }
      });

      test("no pin covers another, and one leads to its card, whose rule can be selected", async () => {
        await open("comparison.html#view=900");
        const pins = await page.$$eval("[data-side=candidate] .box span", (all) => all.map((pin) => pin.getBoundingClientRect().toJSON()));
        assert.ok(pins.every((a, at) => pins.slice(0, at).every((b) => Math.abs(a.x - b.x) >= 20 || Math.abs(a.y - b.y) >= 20)));
        const last = (await text(".finding:has(ins) .pin")).split("|").at(-1);
        await page.click(`[data-side=candidate] [data-finding="${last}"] span`);
        assert.ok(await inSight("[aria-pressed=true][id^=finding]"));
        await page.click(".finding:has([aria-pressed=true]) .property small", { count: 3 });
        assert.match(await page.evaluate(() => String(getSelection())), /site.css:\d/);
        assert.ok(await page.$("[aria-pressed=true][id^=finding]"));
      });

      test("the place, the zoom and the finding outlast the mode, the width and a reload", async () => {
        await open("comparison.html#view=900&zoom=2&search=e07020");
        await press("j");
        const chosen = await text(".finding:has([aria-pressed=true]) :is(.pin, ins)");
        await press("ArrowDown", "ArrowDown");
        await setTimeout(400);
        const place = await scrollOf();
        for (const mode of ["3", "4", "2"]) {
          await press(mode);
          assert.ok(Math.abs((await scrollOf()) - place) <= 4, `mode ${mode}`);
        }
        await page.keyboard.down("Shift");
        await press(...Array(12).fill("ArrowRight"));
        await page.keyboard.up("Shift");
        await until(() => {
          const [sheet, pane] = [".sheet", ".scroller"].map((selector) => document.querySelector(selector));
          const line = parseFloat(sheet.style.getPropertyValue("--split")) - pane.scrollLeft;
          return pane.scrollLeft > 300 && line > 0 && line < pane.clientWidth;
        });
        await setTimeout(400);
        await page.reload();
        assert.ok(Math.abs((await scrollOf()) - place) <= 4, "after a reload");
        await press("ArrowLeft");
        assert.deepEqual([await text(".toolbar b, #zoom"), await text(".finding:has([aria-pressed=true]) :is(.pin, ins)")], ["390px|200%", chosen]);
        assert.ok(await inSight(".chosen"));
      });

      test("the filter reads properties, values and files, and hides the boxes too", async () => {
        await open("comparison.html#view=900");
        await press("/");
        await page.keyboard.type("site.css top 300px");
        assert.match(await text(".finding"), /^[^|]*lone[^|]*$/);
        assert.equal(await text("[data-side=candidate] .box"), await text(".finding .pin"));
      });

      test("the diff has a legend, blinking can be started again, and warnings are folded", async () => {
        await open("comparison.html#mode=diff");
        assert.match(await text("header, .diff-legend, .next"), /% differs[^]*on one side only[^]*pushed out of place[^]*make the edits/);
        assert.doesNotMatch(await page.$eval(".panels", (panels) => panels.innerText), /Unheard/);
        await press("b");
        await page.click("#blinking");
        assert.equal(await text("#blinking"), "Pause");
        await until(() => !document.querySelector(".flipped"));
        await open("passing.html");
        assert.match(await page.$eval(".panels", (panels) => panels.innerText), /^(?![^]*Problems)[^]*1 warning/i);
      });

      test("an unknown case or view is said to be unknown, and each case has its own title", async () => {
        await open("application.html#case=nothing");
        assert.match(await text(".notice"), /no case "nothing"/);
        await open("application.html#case=home&view=77");
        assert.match(await text(".notice"), /no view "77"/);
        assert.equal(await page.title(), "fail: home - fidelis");
        assert.match(await text(".states"), /at first.*hovered/);
      });

      test("Back returns through the cases to the same place in the list, and the filter holds", async () => {
        await open("application.html");
        await page.$eval(".cases tbody tr:last-child", (row) => row.scrollIntoView());
        const scrolled = await page.evaluate(() => scrollY);
        assert.ok(await page.$eval(".cases .reason", (reason) => reason.offsetWidth > 250 && document.documentElement.scrollWidth <= innerWidth));
        await page.click(".cases tbody tr:last-child a");
        assert.ok(await inSight("header"));
        const first = await page.title();
        await press("p");
        await back(first);
        await back("check of");
        assert.equal(await page.evaluate(() => scrollY), scrolled);
        await page.type("#search", "cart");
        await press("Enter", "n", "n", "n");
        assert.equal(await text("h1"), "cart");
      });

      test("cases are decided with one key, alone or with those alike, and the decisions are kept", async () => {
        await open("application.html#case=home");
        assert.match(await text(".review"), /4 of 4 left3 cases changed alike/);
        await press("R");
        assert.equal(await text("h1, .left"), "-it's $(x)|1 of 4 left");
        await press("a");
        await page.reload();
        assert.match(await text(".left"), /0 of 4 changed cases left; 1 accepted, 3 rejected/);
        await open("application.html#case=cart");
        await page.click("#accept");
        commands.add(await text(".reviewing pre"));
      });

      test("a double click, a double tap and a held Enter each decide one case", async () => {
        const tap = async () => (await page.tap("#accept"), page.tap("#accept"));
        const hold = async () => {
          await page.focus("#accept");
          for (let repeat = 0; repeat < 5; repeat += 1) await Promise.all([page.keyboard.down("Enter"), setTimeout(200)]);
          await page.keyboard.up("Enter");
        };
        for (const twice of [() => page.click("#accept", { count: 2 }), hold, ...(name === "chromium" ? [tap] : [])]) {
          await afresh("application.html#case=cart");
          await twice();
          assert.equal(await text(".left"), "3 of 4 left", String(twice));
        }
      });

      test("a decision in one tab shows in the other", async () => {
        await afresh("application.html#case=cart");
        await press("a", "u");
        assert.match(await text(".reviewing pre"), /approve cart/);
        const other = await browser.newPage();
        await other.goto(`file://${join(folder, "application.html#case=cart")}`);
        await other.keyboard.press("r");
        await other.close();
        await page.bringToFront();
        await until(() => !document.querySelector(".reviewing pre"));
        assert.match(await text(".left"), /0 accepted, 1 rejected/);
      });

      test("one wrong digit says why it fails, is zoomed to from any part of its card, and lies under no pin", async () => {
        await open("digit.html");
        assert.match(await text(".why"), /within the threshold of 2%, but the spot of \d+ × \d+ at \d+, \d+ is plainly wrong/);
        const isCovered = () =>
          page.$eval("[data-side=candidate] .box", (box) => {
            const [a, b] = [box, box.firstElementChild].map((element) => element.getBoundingClientRect());
            return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
          });
        assert.ok(parseInt(await text("#zoom")) < 50 && !(await isCovered()));
        await page.click(".finding .property");
        assert.ok(parseInt(await text("#zoom")) >= 100 && (await inSight("[data-side=candidate] .chosen")) && !(await isCovered()));
        assert.match(await text(".finding .message"), /\\u\{f007\}/);
        assert.doesNotMatch(await text("main"), /\p{Co}/u);
      });

      test("the next case opens whole, whatever the zoom was", async () => {
        await open("application.html#case=cart&zoom=8");
        await press("n");
        assert.ok(parseInt(await text("#zoom")) <= 100);
      });

      test("the overview's filter reads what its rows show, and the review keeps to it", async () => {
        for (const [words, rows] of Object.entries({ fail: 4, recordings: 0, spacing: 0, "fail it's": 1 })) {
          await afresh(`application.html#cases=${words}`);
          assert.equal((await page.$$(".cases tbody tr")).length, rows, words);
        }
        await afresh("application.html");
        await page.type("#search", "hovered");
        assert.equal(await text("#start"), "Start reviewing the 1 listed");
        await page.click("#start");
        assert.equal(await text("h1"), "home@hovered");
      });

      if (size === "phone") {
        test("controls suit a finger, a zoomed slider pans, and the name is whole in landscape", async () => {
          await open("application.html#case=home@hovered&mode=slider&zoom=2");
          const small = await page.$$eval("button, input", (all) => all.filter((one) => one.checkVisibility() && one.offsetHeight < 40).map((one) => one.outerHTML));
          assert.deepEqual(small, []);
          assert.equal(await page.$eval(".sheet", (sheet) => getComputedStyle(sheet).touchAction), "auto");
          await page.setViewport({ width: viewport.height, height: viewport.width });
          const isWhole = await page.$eval("h1", (title) => title.scrollWidth <= title.clientWidth);
          await page.setViewport(viewport);
          assert.ok(isWhole);
        });
      }

      test("a corpus's causes lead to their examples, and two converters stand side by side", async () => {
        await open("corpus.html");
        await page.click(".group:has(b) summary");
        await page.waitForSelector(".group a");
        await page.click(".group a");
        assert.match(await text(".finding:has([aria-pressed=true])"), /the text "autumn" is missing/);
        await open("versus.html");
        assert.equal(await text(".summary > section:first-of-type tbody .badge"), "win|loss");
        await page.click(".summary tbody a");
        await until(() => [...document.images].filter((image) => image.naturalWidth === 400).length === 3);
        assert.equal(await text("figcaption b"), "reference|one|two");
      });

      test("the patch is shown as fix prints it", async () => {
        await open("fix.html");
        assert.equal(await text(".copyable pre"), readFileSync(join(folder, "fix.patch"), "utf8"));
      });

      test("axe-core finds nothing serious in either theme", async () => {
        for (const address of ["comparison.html#finding=1&mode=slider", "application.html#", "application.html#case=home", "corpus.html#", "versus.html#", "fix.html#"]) {
          for (const theme of ["light", "dark"]) {
            await open(`${address}&theme=${theme}`);
            if (address.startsWith("fix")) await press("?");
            await page.evaluate(axe.source);
            const found = await page.evaluate(async () => (await window.axe.run()).violations.map(({ id, impact, nodes }) => `${impact} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`));
            assert.deepEqual(found.filter((line) => /^(serious|critical)/.test(line)), [], `${address} ${theme}`);
          }
        }
      });
    });
  }
}

describe("the command of a review", () => {
  test("approves the accepted cases and no others", () => {
    assert.equal(commands.size, 1);
    assert.match(shell(0, [...commands][0]), /Approved 2 cases/);
    const { cases } = JSON.parse(shell(1, "fidelis -C 'my suite' check --trials 0 --json"));
    assert.deepEqual(cases.filter(({ verdict }) => verdict !== "pass").map(({ name }) => name), ["home", "home@hovered"]);
  });
});
