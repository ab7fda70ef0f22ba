// What a first-time reader needs: the diff's colours, the meaning of each number, and what to do next.

import { html } from "./dom.js";
import { data } from "./state.js";

/** @import { Case } from "./types.js" */

/** As the diff pictures are drawn. */
const DIFF_COLORS = { "#ff0000": "differs", "#ff6060": "on one side only",  "#f09600": "right, but pushed out of place", "#bed7f5": "ignored", "#c8c8c8": "the same" };

const TERMS = {
  Reference: "How it should look.",
  Candidate: "How it looks now.",
  Score: "The percentage of visible content that differs, in the worst view. 0% is the same. One spot that is plainly wrong fails a view too.",
  Distance: "How far off the candidate is, from 0 to 100. It shows progress, and decides no verdict.",
  "Without text": "The score of a document once its words are erased on both sides.",
  View: "One width of a page, or one page of a document.",
  Finding: "One cause of difference. It has the same number in every view.",
  Tried: "The page was drawn with that edit, and its distance fell as shown.",
  Ceiling: "The recorded score that a case may not exceed.",
};

export function diffLegend() {
  const entry = (/** @type {string[]} */ [color, meaning]) => html("span", {}, html("i.swatch", { style: `background: ${color}` }), meaning);
  return html("p.diff-legend", {}, html("b", {}, "In the diff:"), Object.entries(DIFF_COLORS).map(entry));
}

export function glossary() {
  return html("dl", {}, Object.entries(TERMS).flatMap(([term, meaning]) => [html("dt", {}, term), html("dd", {}, meaning)]));
}

/** @param {Case} subject */
export function nextStep({ verdict, problems, causes, fixture, gates = [] }) {
  if (fixture || data.run?.versus) return undefined;
  if (verdict === "pass") return "This passes. There is nothing to do.";
  if (verdict === "error" || problems.some(({ severity }) => severity === "spoils")) return "Fix the problem below, then check again.";
  if (causes.some(({ finding }) => finding.gain)) return "To undo the difference, make the edits marked as tried, then check again.";
  if (causes.length) return "To undo the difference, start with finding 1. Choose a finding to see where it is.";
  return gates.some((gate) => gate.verdict !== "pass" && gate.name !== "pixels") ? "Fix what the failed gate says, then check again." : undefined;
}
