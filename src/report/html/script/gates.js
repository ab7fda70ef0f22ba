// Gates and problems, as a case and a whole run both show them.

import { badge, html, section } from "./dom.js";
import { count } from "./format.js";

/** @import { Gate, Problem, Violation } from "./types.js" */

/** @param {Violation} violation */
function violationLine({ file, line, message, rule }) {
  return html("span.property", {}, message, html("small", {}, `${file}${line ? `:${line}` : ""} (${rule})`));
}

/** @param {Gate[]} gates */
export function gateList(gates) {
  const card = (/** @type {Gate} */ { name, verdict, message, violations = [], output }) =>
    html(
      "div.card",
      {},
      html("span.row", {}, html("b", {}, name), badge(verdict)),
      html("span.message", {}, message),
      violations.map(violationLine),
      output && html("pre", { tabindex: 0 }, output),
    );
  return section("Gates", gates.map(card));
}

/** @type {(problem: Problem, mark?: HTMLElement) => HTMLElement} */
function problemCard({ side, kind, message }, mark) {
  return html("div.card", {}, html("span.row", {}, html("b", {}, `${side}: ${kind}`), mark), html("span.message", {}, message));
}

/**
 * What spoils the measurement, and apart from that the warnings, folded. Under a pass, nothing has been spoiled.
 * @type {(problems: Problem[], verdict: string) => [HTMLElement | false, HTMLElement | false]}
 */
export function problemLists(problems, verdict) {
  const spoils = (/** @type {Problem} */ problem) => problem.severity === "spoils" && verdict !== "pass";
  const warnings = problems.filter((problem) => !spoils(problem)).map((problem) => problemCard(problem));
  return [
    section("Problems", problems.filter(spoils).map((problem) => problemCard(problem, badge("error", "fix this first")))),
    warnings.length > 0 && html("details", {}, html("summary", {}, count(warnings.length, "warning")), html("section", {}, warnings)),
  ];
}
