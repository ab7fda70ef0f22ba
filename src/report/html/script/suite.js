// The overview of a run: its figures, its scoreboard and its cases, worst first.

import { badge, bar, html, section, table } from "./dom.js";
import { count, distance, part, percent, signed } from "./format.js";
import { gateList, problemList } from "./gates.js";
import { choice, isSearched, link, live, searchField } from "./state.js";
import { isShown, worstFirst } from "./views.js";

/** @import { Case, Run, Scoreboard, Tally } from "./types.js" */

/**
 * @param {string} name
 * @param {string} figure
 * @param {string} [note]
 */
function tile(name, figure, note) {
  return html("div.tile", {}, html("small", {}, name), html("b", {}, figure), note && html("small", {}, note));
}

/** @param {Run} run */
function tiles({ cases, score, skipped, scoreboard, holdout }) {
  const tally = (/** @type {Tally} */ { passed, total }) => `${passed} of ${total}`;
  const passed = cases.filter((one) => one.verdict === "pass").length;
  const { all, ceilings } = scoreboard ?? {};
  const moves = ceilings && `${ceilings.better} better, ${ceilings.worse} worse, ${ceilings.same} the same`;
  return html(
    "div.tiles",
    {},
    cases.length > 0 &&
      tile("Cases passed", tally({ passed, total: cases.length }), skipped ? `${skipped} not run` : ""),
    all &&
      tile("Mean", percent(all.mean), all.unscored ? `${count(all.unscored, "case")} without a score, as 100%` : ""),
    all && [tile("Median", percent(all.median)), tile("P90", percent(all.p90))],
    all && tile("Distance", distance(all.distance), "0 is the same, 100 unrelated"),
    score !== null && tile("Worst", percent(score)),
    ceilings && tile("Against the ceilings", signed(ceilings.mean_change), moves ?? ""),
    holdout && [
      tile("Held-back widths passed", tally(holdout.widths)),
      tile("Held-back cases passed", tally(holdout.cases)),
      tile("Gap", signed(holdout.gap), `to the visible ${percent(holdout.visible)}, ${count(holdout.looks, "look")}`),
    ],
  );
}

/**
 * @param {string} name
 * @param {Scoreboard["tags"]} groups
 */
function groupTable(name, groups) {
  const rows = groups.map((group) => [
    group.name,
    `${group.passed} of ${group.cases}`,
    ...[group.mean, group.median, group.p90].map(percent),
    distance(group.distance),
  ]);
  return section(`By ${name}`, rows.length > 0 && table([name, ">passed", ">mean", ">median", ">P90", ">distance"], rows));
}

/** @param {Scoreboard} scoreboard */
function breakdown({ formats, tags, kinds }) {
  const rows = kinds.map(({ kind, share, cases }) => [kind, bar(share), part(share), String(cases)]);
  const costs = section("What costs most", rows.length > 0 && table(["kind", "", ">share", ">cases"], rows));
  return html("div.columns", {}, costs, formats.length > 1 && groupTable("format", formats), groupTable("tag", tags));
}

/**
 * The one thing to know about a case.
 * @param {Case} subject
 */
function headline({ fixture, error, problems, gates = [], causes }) {
  if (fixture)
    return (
      fixture.note ?? `expected to ${fixture.expected}, and ${fixture.actual ? `got ${fixture.actual}` : "skipped"}`
    );
  const gate = gates.find((one) => one.verdict !== "pass" && one.name !== "pixels");
  const problem = problems.find((one) => one.severity === "spoils");
  return error ?? problem?.message ?? (gate && `${gate.name}: ${gate.message}`) ?? causes[0]?.message ?? "";
}

/**
 * The changes of state that open a case, or with no name the overview.
 * @param {string} name
 */
export function opening(name = "") {
  return { case: name, view: "", finding: "", kind: "", search: "" };
}

/** @param {Run} run */
function caseTable({ cases }) {
  const worst = cases.reduce((most, one) => Math.max(most, one.distance ?? 0), 1);
  const hasCeilings = cases.some((one) => one.ceiling !== undefined);
  const isFound = (/** @type {Case} */ one) => isSearched(one.name, one.format, one.tags?.join(" "), headline(one));
  const row = (/** @type {Case} */ one) => [
    one.fixture && !one.fixture.actual ? badge("", "skipped") : badge(one.verdict),
    html("a", { href: link(opening(one.name)) }, one.name),
    percent(one.score),
    distance(one.distance),
    bar((one.distance ?? 0) / worst),
    ...(hasCeilings ? [one.ceiling !== undefined && one.score !== null && signed(one.score - one.ceiling)] : []),
    html("span.reason", {}, headline(one)),
  ];
  const rows = cases.filter(isShown).filter(isFound).sort(worstFirst).map(row);
  const heads = ["", "case", ">score", ">distance", "", ...(hasCeilings ? [">to ceiling"] : []), "why"];
  return rows.length ? table(heads, rows) : html("p.quiet", {}, "No case matches the filters.");
}

/** @param {Run} run */
export function suitePage(run) {
  const filters = [searchField("Filter by name, tag or cause"), choice("show", { all: "All", failing: "Failing" })];
  const heading = html("div.row", {}, html("h2", {}, "Cases, worst first"), filters);
  const cases = html(
    "section.cases",
    {},
    heading,
    live("div", ["show", "search", "theme"], () => [caseTable(run)]),
  );
  const parts = [problemList(run.problems), gateList(run.gates), run.scoreboard && breakdown(run.scoreboard)];
  return html("main.summary", {}, tiles(run), parts, run.cases.length > 0 && cases);
}
