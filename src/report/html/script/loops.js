// Loops side by side: score against round and cost, and what it took each to reach a score.

import { SERIES, chart } from "./chart.js";
import { badge, html, section, table } from "./dom.js";
import { count, distance, duration, percent, short } from "./format.js";
import { data, live, set, state } from "./state.js";

/** @import { Loop, Round, Spending } from "./types.js" */

/** @typedef {{name: string, amount: (spent: Spending) => number | null, write: (amount: number) => string}} Measure */

/** The scores whose cost is always shown, as far as a loop started above them. 2 is the default threshold. */
const MILESTONES = [20, 10, 5, 2, 0];

/** @type {Measure[]} The most telling first. */
const MEASURES = [
  { name: "cost", amount: (spent) => spent.cost, write: (cost) => cost.toFixed(cost < 1 ? 4 : 2) },
  { name: "tokens", amount: ({ tokens }) => tokens && tokens.input + tokens.output, write: short },
  { name: "seconds", amount: (spent) => spent.seconds, write: duration },
];

/**
 * @param {Measure} measure
 * @param {Spending} spent
 */
function spelled(measure, spent) {
  const amount = measure.amount(spent);
  return amount === null ? "–" : measure.write(amount);
}

/**
 * @param {Loop} loop
 * @param {number} index
 */
function legend(loop, index) {
  return html("span.legend", { "data-series": index % SERIES }, loop.label);
}

/** @param {Loop} loop */
function outcomeBadge({ outcome }) {
  return outcome ? badge(["converged", "improved"].includes(outcome) ? "pass" : "fail", outcome) : badge("", "unfinished");
}

/**
 * @param {Loop[]} loops
 * @param {string} axis
 * @param {(loop: Loop, index: number) => number} x Of the end of a round.
 * @param {"score" | "distance"} figure
 */
function progressChart(loops, axis, x, figure) {
  const lines = loops.map((loop) => [
    { x: 0, score: loop.start[figure] ?? null, label: `${loop.label}, at the start` },
    ...loop.rounds.map((round, index) => ({ x: x(loop, index), score: round[figure] ?? null, label: `${loop.label}, round ${round.round}` })),
  ]);
  const drawing = chart({ lines, axis, isDistance: figure === "distance", isWhole: axis === "round", width: 400, height: 240 });
  return section(`${figure} against ${axis}`, html("div.card", {}, drawing));
}

/** @param {Loop[]} loops */
function loopTable(loops) {
  const rows = loops.map((loop, index) => [
    legend(loop, index),
    outcomeBadge(loop),
    percent(loop.start.score),
    percent((loop.rounds.find(({ round }) => round === loop.best) ?? loop.start).score),
    loop.holdout ? percent(loop.holdout.score) : "–",
    String(loop.rounds.length),
    String(loop.total.checks),
    ...MEASURES.map((measure) => spelled(measure, loop.total)),
  ]);
  return table(
    ["loop", "outcome", ">start", ">best", ">holdout", ">rounds", ">checks", ">cost", ">tokens", ">time"],
    rows,
  );
}

/**
 * @param {Loop[]} loops
 * @param {Measure} measure
 */
function milestoneTable(loops, measure) {
  const asked = state.target === "" ? data.target : Number(state.target);
  const usual = MILESTONES.filter((score) => loops.some((loop) => (loop.start.score ?? Infinity) > score));
  const scores = [...new Set(asked !== null && asked >= 0 ? [...usual, asked] : usual)].sort((a, b) => b - a);
  const cell = (/** @type {Loop} */ loop, /** @type {number} */ target) => {
    if ((loop.start.score ?? Infinity) <= target) return html("small", {}, "from the start");
    const index = loop.rounds.findIndex(({ score }) => score !== null && score <= target);
    if (index < 0) return html("small", {}, "not reached");
    return [spelled(measure, loop.totals[index]), html("small", {}, ` round ${loop.rounds[index].round}`)];
  };
  const rows = loops.map((loop, index) => [legend(loop, index), ...scores.map((score) => cell(loop, score))]);
  return table(["loop", ...scores.map((score) => `>${score}%`)], rows);
}

/**
 * @param {Loop[]} loops
 * @param {Measure} measure
 */
function milestones(loops, measure) {
  const input = (/** @type {{target: HTMLInputElement}} */ { target }) => set({ target: target.value });
  const name = "Another score";
  const field = { id: "target", type: "number", min: 0, step: "any", placeholder: name, "aria-label": name };
  const title = html("h2", {}, `${measure.name} to reach a score`);
  const heading = html("div.row", {}, title, html("input", { ...field, value: state.target, input }));
  return html(
    "section.milestones",
    {},
    heading,
    live("div", ["target"], () => [milestoneTable(loops, measure)]),
  );
}

/** @param {Round} round */
function remarks({ model, failure, gates_failed, reviews }) {
  const answers = reviews.map(({ name, accepted, message }) => (accepted ? `${name} accepts` : `${name}: ${message}`));
  const all = [model, failure, gates_failed > 0 && `${count(gates_failed, "gate")} failed`, ...answers];
  return html("span.reason", {}, all.filter(Boolean).join("; "));
}

/**
 * @param {Loop} loop
 * @param {number} index
 */
function roundTable(loop, index) {
  const rows = loop.rounds.map((round) => [
    String(round.round),
    badge(round.verdict),
    percent(round.score),
    distance(round.distance),
    `${round.views_failed} of ${round.views}`,
    String(round.checks),
    ...MEASURES.map((measure) => spelled(measure, round)),
    remarks(round),
  ]);
  return html(
    "section",
    {},
    html("div.row", {}, html("h3", {}, legend(loop, index)), outcomeBadge(loop)),
    loop.reason && html("p.quiet", {}, loop.reason),
    loop.flags.map(({ round, message }) => html("p.notice", {}, `Round ${round}: ${message}`)),
    table([">round", "", ">score", ">distance", ">views failed", ">checks", ">cost", ">tokens", ">time", "notes"], rows),
  );
}

/** @param {Loop[]} loops */
export function loopsPage(loops) {
  if (!loops.length) return html("main.summary", {}, html("p.empty", {}, "No loop has run yet."));
  const worked = loops.filter((loop) => loop.rounds.length);
  const measure = MEASURES.find((one) => worked.every((loop) => one.amount(loop.total) !== null)) ?? MEASURES[2];
  const charts = [
    progressChart(loops, "round", (loop, index) => loop.rounds[index].round, "distance"),
    progressChart(loops, "round", (loop, index) => loop.rounds[index].round, "score"),
    progressChart(loops, measure.name, (loop, index) => measure.amount(loop.totals[index]) ?? 0, "score"),
  ];
  const parts = [loopTable(loops), html("div.columns", {}, charts), milestones(loops, measure)];
  return html("main.summary", {}, parts, loops.map(roundTable));
}
