// Gates and problems, as a case and a whole run both show them.

import { badge, html, section } from "./dom.js";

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
      output && html("pre", {}, output),
    );
  return section("Gates", gates.map(card));
}

/** @param {Problem[]} problems */
export function problemList(problems) {
  const card = (/** @type {Problem} */ { side, kind, severity, message }) => {
    const gravity = severity === "spoils" ? badge("error", "spoils the view") : badge("", severity);
    const top = html("span.row", {}, html("b", {}, `${side}: ${kind}`), gravity);
    return html("div.card", {}, top, html("span.message", {}, message));
  };
  return section("Problems", problems.map(card));
}
