// The overview of a run: its figures, its scoreboard and its cases, worst first.

import { allCases, headline, isListed, opening } from "./cases.js";
import { changedGroups, rankedGroups, versusPanels } from "./corpus.js";
import { badge, html, section, table } from "./dom.js";
import { count, distance, percent, signed } from "./format.js";
import { gateList, problemLists } from "./gates.js";
import { patchPanel } from "./patch.js";
import { decisionBadge, reviewPanel } from "./review.js";
import { choice, data, linkTo, live, searchField, state } from "./state.js";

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
    all && tile("Mean score", percent(all.mean), all.unscored ? `${count(all.unscored, "case")} without a score, as 100%` : "of visible content differs"),
    all && tile("Median", percent(all.median), `9 in 10 are within ${percent(all.p90)}`),
    all?.without_text !== undefined && tile("Without text", percent(all.without_text), "with the words erased"),
    all && tile("Distance", distance(all.distance), "0 is the same, 100 unrelated"),
    score !== null && tile("Worst", percent(score), "in any view"),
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

function caseTable() {
  const hasCeilings = allCases.some((one) => one.ceiling !== undefined);
  const row = (/** @type {Case} */ one) => [
    [one.fixture && !one.fixture.actual ? badge("", "skipped") : badge(one.verdict), " ", decisionBadge(one)],
    [linkTo(opening(one.name), one.name), one.tags?.length ? html("small", {}, ` ${one.tags.join(", ")}`) : ""],
    percent(one.score),
    distance(one.distance),
    ...(hasCeilings ? [one.ceiling !== undefined && one.score !== null && signed(one.score - one.ceiling)] : []),
    html("span.reason", {}, headline(one)),
  ];
  const rows = allCases.filter(isListed).map(row);
  const heads = ["verdict", "case", ">differs", ">distance", ...(hasCeilings ? [">to ceiling"] : []), "why"];
  return rows.length ? table(heads, rows) : html("p.quiet", {}, "No case matches the filters.");
}

/** @param {Run} run */
export function suitePage(run) {
  const { scoreboard, versus } = run;
  const filters = [searchField("cases", "Filter by verdict, name, tag or reason"), choice("show", { all: "All", failing: "Failing" })];
  const heading = html("div.row", {}, html("h2", {}, "Cases, worst first"), filters);
  const cases = html("section.cases", {}, heading, live("div", ["show", "cases", "decisions"], () => [caseTable()]));
  const [problems, warnings] = problemLists(run.problems, run.verdict);
  const unknown = state.case && html("p.notice", {}, `There is no case "${state.case}" in this report.`);
  const causes = scoreboard && [rankedGroups(scoreboard), changedGroups("Since the baseline", ["before", "now"], scoreboard.group_changes ?? [])];
  const tables = scoreboard && [scoreboard.formats.length > 1 && groupTable("format", scoreboard.formats), groupTable("tag", scoreboard.tags)];
  // A corpus is read by its causes, and an application by its changes.
  const isCorpus = scoreboard?.all.without_text !== undefined;
  const parts = versus ? versusPanels(versus) : [tiles(run), isCorpus && causes, data.fix ? patchPanel() : reviewPanel()].flat();
  return html("main.summary", {}, unknown, problems, gateList(run.gates), parts, run.cases.length > 0 && cases, !versus && !isCorpus && causes, html("div.columns", {}, tables), warnings);
}
