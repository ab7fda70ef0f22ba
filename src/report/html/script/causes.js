// A finding's number. It is that of its cause, so it is the same in every view.

import { matchesQuery, state } from "./state.js";
import { viewKey } from "./views.js";

/** @import { Case, Finding, View } from "./types.js" */

/** @typedef {{finding: Finding, number: string}} Numbered */

/**
 * A finding in a view that passes has no cause, and is numbered after the causes.
 * @type {(subject: Case, view: View) => Numbered[]}
 */
export function numbered(subject, view) {
  const at = subject.views.indexOf(view);
  const numbers = new Map(subject.causes.flatMap(({ findings }, cause) => findings.filter(([own]) => own === at).map(([, index]) => [index, cause + 1])));
  const all = view.findings.map((finding, index) => ({ finding, number: numbers.get(index) ?? subject.causes.length + index + 1 }));
  return all.sort((a, b) => a.number - b.number).map(({ finding, number }) => ({ finding, number: String(number) }));
}

/** @param {Finding} finding */
export function isWanted(finding) {
  const lines = finding.properties?.map(({ rule }) => rule && `${rule.file}:${rule.line}`);
  return (!state.kind || finding.kind === state.kind) && matchesQuery(state.search, [finding, lines]);
}

/** The changes of state that show a finding, given as the indices of its view and of itself. @type {(subject: Case, place: [number, number]) => {view: string, finding: string}} */
export function showing(subject, [at, index]) {
  const view = subject.views[at];
  return { view: viewKey(subject, view), finding: numbered(subject, view).find(({ finding }) => finding === view.findings[index])?.number ?? "" };
}
