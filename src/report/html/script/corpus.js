// What a corpus's distance is made of, and two converters set against each other.

import { caseNamed, opening } from "./cases.js";
import { showing } from "./causes.js";
import { badge, bar, html, section, table } from "./dom.js";
import { count, distance, signed } from "./format.js";
import { linkTo } from "./state.js";

/** @import { Example, GroupChange, Scoreboard, Versus } from "./types.js" */

/** How many groups are shown before the rest is asked for. */
const FIRST_GROUPS = 6;

/** @param {Example} example */
function exampleLine({ case: name, finding, message }) {
  const subject = caseNamed(name);
  return html("li", {}, linkTo({ ...opening(name), ...(subject && finding ? showing(subject, finding) : {}) }, name), html("span.reason", {}, message));
}

/** @param {Scoreboard} scoreboard */
export function rankedGroups({ groups }) {
  const costliest = Math.max(...groups.map((group) => group.distance));
  const rows = groups.map(({ name, distance: own, forgivable, examples }) => {
    const figures = html("small", {}, `distance ${distance(own)}, in ${count(examples.length, "case")}`);
    // A large corpus has thousands of examples, so they are listed when they are asked for.
    const toggle = () => row.childElementCount < 2 && row.append(html("ul", {}, examples.map(exampleLine)));
    const row = html("details.group", { toggle }, html("summary", {}, html("b", {}, name, forgivable && [" ", badge("", "not for the candidate to fix")]), bar(own / costliest), figures));
    return row;
  });
  const rest = rows.length > FIRST_GROUPS && html("details", {}, html("summary", {}, count(rows.length - FIRST_GROUPS, "smaller cause")), rows.slice(FIRST_GROUPS));
  const note = html("p.quiet", {}, "By how much of the mean distance each accounts for. Open one for its examples, the smallest first.");
  return rows.length > 0 && section("Causes, costliest first", note, html("div.card", {}, rows.slice(0, FIRST_GROUPS), rest));
}

/** @type {(title: string, heads: string[], changes: GroupChange[]) => HTMLElement | false} */
export function changedGroups(title, heads, changes) {
  const rows = changes.map(({ name, before, after }) => [
    html("span.reason", {}, name),
    distance(before),
    distance(after),
    badge(after < before ? "pass" : "fail", signed(after - before)),
  ]);
  return section(title, rows.length > 0 && table(["cause", ...heads.map((head) => `>${head}`), ">change"], rows));
}

/** @param {Versus} versus */
export function versusPanels({ names, files, groups }) {
  const outcome = (/** @type {number[]} */ [first, second]) =>
    Math.abs(first - second) < 0.01 ? badge("", "tie") : first > second ? badge("pass", "win") : badge("fail", "loss");
  const rows = files.map(({ reference, cases, distances }) => [
    outcome(distances),
    linkTo(opening(cases[1]), reference),
    ...cases.map((name, side) => linkTo(opening(name), distance(distances[side]))),
  ]);
  const note = html("p.quiet", {}, `The distance of each file; lower is closer. A win is one of ${names[1]}. Open a file to see both side by side.`);
  return [
    section(`${names[0]} and ${names[1]}`, note, table(["outcome", "file", ...names.map((name) => `>${name}`)], rows)),
    changedGroups("Causes that differ", names, groups),
  ];
}
