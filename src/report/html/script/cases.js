// The cases of a run: their order, which are listed, and which is on show.

import { neighbour } from "./dom.js";
import { data, matchesQuery, set, state } from "./state.js";

/** @import { Case, View } from "./types.js" */

/**
 * Orders views or cases: those that do not pass first, then by falling distance. No score is the worst.
 * @param {View | Case} a
 * @param {View | Case} b
 */
export function worstFirst(a, b) {
  const far = (/** @type {typeof a} */ one) => one.distance ?? one.score ?? 101;
  return Number(a.verdict === "pass") - Number(b.verdict === "pass") || far(b) - far(a);
}

export const allCases = (data.run?.cases ?? []).toSorted(worstFirst);

export const caseNamed = (/** @type {string} */ name) => allCases.find((one) => one.name === name);

/** A run with one case and nothing to say beyond it has no overview. */
export function hasOverview() {
  const { run } = data;
  return Boolean(run && (run.cases.length !== 1 || run.gates.length > 0 || run.problems.length > 0 || run.holdout));
}

export function currentCase() {
  return data.comparison ?? (hasOverview() ? caseNamed(state.case) : allCases[0]);
}

/** @param {View | Case} item */
export function isShown(item) {
  return state.show !== "failing" || item.verdict !== "pass";
}

/** Whether a case passes the filters of the overview, which read what its row shows. @param {Case} one */
export function isListed(one) {
  return isShown(one) && matchesQuery(state.cases, [one.verdict, one.name, one.tags, headline(one)]);
}

/** The changes of state that open a case, or with no name the overview. */
export function opening(name = "") {
  return { case: name, view: "", finding: "", kind: "", search: "", at: "", zoom: "auto" };
}

/** @param {number} by */
export function stepCase(by) {
  const current = currentCase();
  const cases = allCases.filter((one) => one === current || isListed(one));
  const next = neighbour(cases, current, by);
  if (next && next !== current) set(opening(next.name));
}

/**
 * The one thing to know about a case.
 * @param {Case} subject
 */
export function headline({ fixture, status, error, problems, gates = [], causes, verdict }) {
  if (fixture) return fixture.note ?? `expected to ${fixture.expected}, and ${fixture.actual ? `got ${fixture.actual}` : "skipped"}`;
  if (status) return { new: "New: it has no recording yet.", removed: "Removed: it is still recorded, and no longer listed." }[status];
  const gate = gates.find((one) => one.verdict !== "pass" && one.name !== "pixels");
  const problem = problems.find((one) => one.severity === "spoils" && verdict !== "pass");
  return error ?? problem?.message ?? (gate && `${gate.name}: ${gate.message}`) ?? causes[0]?.message ?? "";
}
