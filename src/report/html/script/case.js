// The page of one comparison: the stage, and beside it the chart and what to fix.

import { html, section } from "./dom.js";
import { findingsPanel, stepFinding } from "./findings.js";
import { percent } from "./format.js";
import { gateList, problemList } from "./gates.js";
import { MODES, flip, stage, stepZoom } from "./stage.js";
import { choice, live, set, state } from "./state.js";
import { currentView, stepView, viewLabel, viewPicker } from "./views.js";

/** @import { Case } from "./types.js" */

/** @typedef {{keys: string[], meaning: string, act: (index: number) => void}} Shortcut Gets the index of its key. */

const toggleBoxes = () => set({ boxes: state.boxes === "off" ? "on" : "off" });

/**
 * @param {Case} subject
 * @returns {Shortcut[]}
 */
export function caseShortcuts(subject) {
  if (!subject.views.length) return [];
  return [
    { keys: ["ArrowLeft", "ArrowRight"], meaning: "Previous, next view", act: (key) => stepView(subject, key || -1) },
    { keys: ["k", "j"], meaning: "Previous, next finding", act: (key) => stepFinding(subject, key || -1) },
    {
      keys: ["1", "2", "3", "4"],
      meaning: Object.values(MODES).join(", "),
      act: (key) => set({ mode: Object.keys(MODES)[key] }),
    },
    { keys: ["b"], meaning: "Blink by hand", act: () => (set({ mode: "blink" }), flip()) },
    { keys: ["-", "+", "="], meaning: "Zoom out, in", act: (key) => stepZoom(key || -1) },
    { keys: ["0"], meaning: "Fit", act: () => set({ zoom: "fit" }) },
    { keys: ["o"], meaning: "Boxes on, off", act: toggleBoxes },
    { keys: ["Escape"], meaning: "Choose no finding", act: () => set({ finding: "" }) },
  ];
}

/**
 * @param {string} text
 * @param {string} meaning
 * @param {() => void} click
 */
function tool(text, meaning, click) {
  return html("button", { title: meaning, "aria-label": meaning, click }, text);
}

/** @param {Case} subject */
function toolbar(subject) {
  const views = [
    tool("‹", "Previous view", () => stepView(subject, -1)),
    live("b", ["view"], () => [viewLabel(currentView(subject))]),
    tool("›", "Next view", () => stepView(subject, 1)),
  ];
  const zooms = [
    tool("−", "Zoom out", () => stepZoom(-1)),
    html("output", { id: "zoom" }),
    tool("+", "Zoom in", () => stepZoom(1)),
    tool("Fit", "Fit the width", () => set({ zoom: "fit" })),
    tool("1:1", "Actual size", () => set({ zoom: "1" })),
  ];
  const boxes = () => [
    html("button", { id: "boxes", "aria-pressed": state.boxes !== "off", click: toggleBoxes }, "Boxes"),
  ];
  const groups = [html("div.choice", {}, views), choice("mode", MODES), html("div.choice", {}, zooms)];
  return html("div.toolbar", {}, groups, live("div.choice", ["boxes"], boxes));
}

/** @param {Case} subject */
function sinceLastCheck({ change }) {
  const lines = [
    change?.same_render && "The render did not change at all.",
    change?.fixed.map((text) => `Fixed: ${text}`),
  ];
  return section(
    "Since the last check",
    lines.flat().map((line) => line && html("p.quiet", {}, line)),
  );
}

/** @param {Case} subject */
function facts({ reference, candidate, rule, threshold, ceiling, browser, failing, unverified }) {
  const ranges = (/** @type {Case["failing"]} */ spans) => spans?.map(({ from, to }) => `${from} to ${to}`).join(", ");
  const all = {
    Reference: reference,
    Candidate: candidate,
    Rule: rule === "exact" ? rule : `${rule}, at most ${threshold}%`,
    Ceiling: ceiling !== undefined && percent(ceiling),
    Failing: ranges(failing),
    Unverified: ranges(unverified),
    Browser: browser,
  };
  const rows = Object.entries(all).flatMap(([name, text]) =>
    text ? [html("dt", {}, name), html("dd", {}, text)] : [],
  );
  return section("Measured", html("dl", {}, rows));
}

/** @param {Case} subject */
export function casePage(subject) {
  const hasViews = subject.views.length > 0;
  const gates = subject.gates ?? [];
  // Failed pixels speak for themselves. Any other failure is told before the findings.
  const isUrgent = gates.some((gate) => gate.verdict !== "pass" && gate.name !== "pixels");
  const aside = html(
    "aside",
    {},
    hasViews && viewPicker(subject),
    problemList(subject.problems),
    isUrgent && gateList(gates),
    hasViews && findingsPanel(subject),
    !isUrgent && gateList(gates),
    sinceLastCheck(subject),
    facts(subject),
  );
  const reason = subject.error ?? subject.fixture?.note;
  const work = hasViews
    ? [reason && html("p.notice", {}, reason), toolbar(subject), stage(() => currentView(subject))]
    : [html("p.empty", {}, reason ?? "Nothing was measured.")];
  return html("main.case", {}, aside, html("div.work", {}, work));
}
