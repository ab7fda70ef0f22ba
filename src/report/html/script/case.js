// The page of one comparison: the stage, and beside it the chart and what to fix.

import { allCases, hasOverview, headline, opening } from "./cases.js";
import { showing } from "./causes.js";
import { badge, html, section } from "./dom.js";
import { findingsPanel, stepFinding } from "./findings.js";
import { percent } from "./format.js";
import { gateList, problemLists } from "./gates.js";
import { diffLegend, nextStep } from "./guide.js";
import { MODES, flip, toggleBlinking } from "./panes.js";
import { patchPanel } from "./patch.js";
import { reviewBar } from "./review.js";
import { pan, stage, stepZoom } from "./stage.js";
import { choice, linkTo, live, set, state } from "./state.js";
import { currentView, namedView, stepView, viewLabel, viewPicker } from "./views.js";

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
    { keys: ["v"], meaning: "Start, stop blinking", act: () => (state.mode === "blink" ? toggleBlinking() : set({ mode: "blink" })) },
    { keys: ["ArrowUp", "ArrowDown"], meaning: "Pan up, down", act: (key) => pan(0, key || -1) },
    { keys: ["Shift+ArrowLeft", "Shift+ArrowRight"], meaning: "Pan left, right", act: (key) => pan(key || -1, 0) },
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
  return html("button", { title: meaning, "aria-label": `${text} ${meaning}`, click }, text);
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

/** The other states of the same page. @param {Case} subject */
function states({ name = "" }) {
  const [page] = name.split("@");
  const all = allCases.filter((one) => one.name === page || one.name?.startsWith(`${page}@`)).sort((a, b) => String(a.name).localeCompare(String(b.name)));
  const entry = (/** @type {Case} */ one) => {
    const label = one.name?.slice(page.length + 1) || "at first";
    return html("span", {}, one.name === name ? html("b", {}, label) : linkTo(opening(one.name), label), " ", badge(one.verdict));
  };
  return all.length > 1 && section("States", html("div.row.states", {}, all.map(entry)));
}

/** @param {Case} subject */
export function casePage(subject) {
  const hasViews = subject.views.length > 0;
  // A link to a finding alone leads to the view where it costs most.
  const costliest = !state.view && subject.causes[Number(state.finding) - 1]?.findings[0];
  if (costliest) Object.assign(state, showing(subject, costliest));
  const gates = subject.gates ?? [];
  // Failed pixels speak for themselves. Any other failure is told before the findings.
  const isUrgent = gates.some((gate) => gate.verdict !== "pass" && gate.name !== "pixels");
  const [[problems, warnings], step] = [problemLists(subject.problems, subject.verdict), nextStep(subject)];
  const panels = html(
    "div.panels",
    { tabindex: 0, role: "group", "aria-label": "Details" },
    step && html("p.next", {}, step),
    !hasOverview() && patchPanel(),
    problems,
    isUrgent && gateList(gates),
    !isUrgent && section("Shortcuts", (subject.shortcuts ?? []).map(({ message }) => html("div.card.message", {}, message))),
    states(subject),
    hasViews && findingsPanel(subject),
    subject.views.length > 1 && viewPicker(subject),
    warnings,
    !isUrgent && gateList(gates),
    sinceLastCheck(subject),
    facts(subject),
  );
  const reason = subject.error ?? subject.fixture?.note;
  const unknownView = () => [state.view && !namedView(subject) && html("p.notice", {}, `There is no view "${state.view}" here, so this is the worst one.`)];
  const work = hasViews
    ? [reason && html("p.notice", {}, reason), live("div", ["view"], unknownView), toolbar(subject), stage(subject), diffLegend()]
    : [html("p.empty", {}, headline(subject) || "Nothing was measured.")];
  return html("main.case", {}, html("div.work", {}, work), html("div.side", {}, reviewBar(subject), panels));
}
