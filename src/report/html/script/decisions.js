// What the reviewer has accepted and rejected. It is kept in the browser's storage.

import { allCases } from "./cases.js";
import { announce, data } from "./state.js";

/** @import { Case, Cause } from "./types.js" */
/** @typedef {"accepted" | "rejected" | ""} Decision */

const commandOf = new Map(Object.entries(data.review ?? {}));

/** The cases that wait for a decision, or have one, worst first. */
export const changedCases = allCases.filter(({ name = "" }) => commandOf.has(name));

/** A decision is about what a case looks like, so it lapses when a later check sees something else. @param {Case} one */
function keyOf({ name, status, reference, views }) {
  return `fidelis ${JSON.stringify([location.pathname, name, status, reference, views.map((view) => view.fingerprint ?? view.score)])}`;
}

/** False where the browser denies storage, as in a sandboxed frame. */
export let areDecisionsKept = true;

/** @type {Map<Case, string>} */
const decisions = new Map();

function load() {
  try {
    for (const one of changedCases) decisions.set(one, localStorage.getItem(keyOf(one)) ?? "");
  } catch {
    areDecisionsKept = false;
  }
}

load();
// Another tab may decide too, also while this one is frozen in the background or the history.
for (const event of ["storage", "pageshow", "visibilitychange"]) {
  addEventListener(event, () => {
    const before = [...decisions.values()].join();
    if (areDecisionsKept) load();
    if ([...decisions.values()].join() !== before) announce(["decisions"]);
  });
}

export const decisionOf = (/** @type {Case} */ one) => /** @type {Decision} */ (decisions.get(one) ?? "");

/** @type {(cases: Case[], decision: Decision) => void} */
export function decide(cases, decision) {
  for (const one of cases) decisions.set(one, decision);
  try {
    for (const one of cases) {
      if (decision) localStorage.setItem(keyOf(one), decision);
      else localStorage.removeItem(keyOf(one));
    }
  } catch {
    areDecisionsKept = false;
  }
  announce(["decisions"]);
}

/** The commands that carry out the acceptances, one a line. */
export function commands() {
  const accepted = changedCases.filter((one) => decisionOf(one) === "accepted").flatMap(({ name = "" }) => [commandOf.get(name) ?? []]);
  const starts = [...new Set(accepted.map(([start]) => start))];
  return starts.map((start) => [start, ...accepted.filter(([own]) => own === start).map(([, argument]) => argument).sort()].join(" ")).join("\n");
}

/** What is the same about a cause in any case that has it. Nothing, if too little is known of it to tell. @param {Cause} cause */
function signatureOf({ finding: { kind, properties = [], group, expected, actual, dx, dy, dw, dh, selector } }) {
  const edits = properties.map(({ name, rule, expected, actual }) => [name, rule?.selector ?? selector, expected, actual]);
  if (edits.length) return JSON.stringify(edits);
  const measures = [expected && actual && [expected, actual], dx, dy, dw, dh];
  return measures.some(Boolean) ? JSON.stringify([kind, group, measures]) : undefined;
}

/** Cases are alike only if all their causes are, so that no other change is decided unseen. @param {Case} one */
function causesOf(one) {
  const signatures = one.causes.map(signatureOf);
  return one.status ?? (signatures.length && signatures.every(Boolean) ? [...new Set(signatures)].sort().join() : one);
}

/** The changed cases, in sets that changed for the same causes. */
export const alikeSets = [...Map.groupBy(changedCases, causesOf).values()];

export const alikeTo = (/** @type {Case} */ one) => alikeSets.find((set) => set.includes(one)) ?? [];
