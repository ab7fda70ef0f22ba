// The controls for accepting and rejecting changed cases.

import { hasOverview, headline, isListed, opening } from "./cases.js";
import { alikeSets, alikeTo, areDecisionsKept, changedCases, commands, decide, decisionOf } from "./decisions.js";
import { badge, bar, copyable, html } from "./dom.js";
import { count } from "./format.js";
import { caseChangedAt, linkTo, live, set } from "./state.js";

/** @import { Shortcut } from "./case.js" */
/** @import { Decision } from "./decisions.js" */
/** @import { Case } from "./types.js" */

/** How many names of a set of cases are spelled out. */
const MAX_NAMES = 6;

/** A click this soon after the page changed is the second of a double click or tap, and was meant for the page before. */
const DOUBLE_CLICK_MILLISECONDS = 500;

const undecided = () => changedCases.filter((one) => !decisionOf(one));

/** @param {Case} one */
export function decisionBadge(one) {
  const decision = decisionOf(one);
  return changedCases.includes(one) && badge({ accepted: "pass", rejected: "fail", "": "" }[decision], decision || "to review");
}

/** Decides, and goes on to the next case that is left, or to the overview with its command. @type {(subject: Case, cases: Case[], decision: Decision) => void} */
function decideAndGoOn(subject, cases, decision) {
  decide(cases, decision);
  const left = undecided().filter(isListed);
  const next = left.find((one) => changedCases.indexOf(one) > changedCases.indexOf(subject)) ?? left[0];
  if (hasOverview()) set(opening(next?.name));
}

/** @type {(subject: Case) => Shortcut[]} */
export function reviewShortcuts(subject) {
  if (!changedCases.includes(subject)) return [];
  const decision = (/** @type {number} */ key) => (key ? "rejected" : "accepted");
  return [
    { keys: ["a", "r"], meaning: "Accept, reject this change", act: (key) => decideAndGoOn(subject, [subject], decision(key)) },
    { keys: ["A", "R"], meaning: "The same for all cases with its causes", act: (key) => decideAndGoOn(subject, alikeTo(subject), decision(key)) },
    { keys: ["x"], meaning: "Take the decision back", act: () => decide([subject], "") },
  ];
}

/** @type {(id: string, text: string, key: string, act: () => void) => HTMLElement} */
function action(id, text, key, act) {
  const click = (/** @type {MouseEvent} */ event) => event.detail < 2 && event.timeStamp - caseChangedAt > DOUBLE_CLICK_MILLISECONDS && act();
  // The focus stays on the button of the same id, where a held Enter would click again.
  const keydown = (/** @type {KeyboardEvent} */ event) => event.repeat && event.key === "Enter" && event.preventDefault();
  return html("button.action", { id, click, keydown }, text, key && html("kbd", { "aria-hidden": true }, key));
}

function commandBlock() {
  const text = commands();
  return [
    text && html("p.quiet", {}, "Run this where the check ran, and commit what it changes. Deciding here changes no file."),
    text && copyable(text, "Copy the command"),
    !areDecisionsKept && html("p.notice", {}, "This browser keeps no decisions here. Download the report to keep them over a reload."),
  ];
}

/** @param {Case} subject */
export function reviewBar(subject) {
  const alike = alikeTo(subject);
  const choose = (/** @type {Case[]} */ cases, /** @type {Decision} */ decision) => () => decideAndGoOn(subject, cases, decision);
  const draw = () => [
    html(
      "div.row",
      {},
      action("accept", "Accept", "a", choose([subject], "accepted")),
      action("reject", "Reject", "r", choose([subject], "rejected")),
      decisionOf(subject) && [decisionBadge(subject), action("undo", "Undo", "x", () => decide([subject], ""))],
      html("small.left", { role: "status" }, `${undecided().length} of ${changedCases.length} left`),
    ),
    alike.length > 1 &&
      html(
        "div.row",
        {},
        html("small", {}, `${alike.length} cases changed alike:`),
        action("accept-all", "Accept all", "A", choose(alike, "accepted")),
        action("reject-all", "Reject all", "R", choose(alike, "rejected")),
      ),
    !hasOverview() && commandBlock(),
  ];
  return changedCases.includes(subject) && live("div.review", ["decisions"], draw);
}

/** @type {(cases: Case[], index: number) => HTMLElement} */
function alikeCard(cases, index) {
  const names = cases.slice(0, MAX_NAMES).map((one) => linkTo(opening(one.name), one.name));
  const isDecided = cases.every((one) => decisionOf(one) === decisionOf(cases[0]));
  const buttons = [
    action(`accept-${index}`, `Accept all ${cases.length}`, "", () => decide(cases, "accepted")),
    action(`reject-${index}`, `Reject all ${cases.length}`, "", () => decide(cases, "rejected")),
  ];
  const more = cases.length > MAX_NAMES && html("small", {}, `and ${cases.length - MAX_NAMES} more`);
  return html("div.card", {}, html("span.message", {}, headline(cases[0])), html("div.row", {}, names, more), html("div.row", {}, buttons, isDecided && decisionBadge(cases[0])));
}

export function reviewPanel() {
  const draw = () => {
    const [left, all] = [undecided(), changedCases.length];
    const tally = (/** @type {Decision} */ decision) => `${changedCases.filter((one) => decisionOf(one) === decision).length} ${decision}`;
    const listed = left.filter(isListed);
    const label = `${left.length < all ? "Go on reviewing" : "Start reviewing"}${listed.length < left.length ? ` the ${listed.length} listed` : ""}`;
    const start = listed.length > 0 && html("button.action.primary", { id: "start", click: () => set(opening(listed[0].name)) }, label);
    const progress = `${left.length} of ${count(all, "changed case")} left; ${tally("accepted")}, ${tally("rejected")}`;
    const sets = alikeSets.filter((cases) => cases.length > 1).map(alikeCard);
    return [
      html("h2", {}, "Review"),
      html("div.card", {}, html("div.row", {}, start, html("span.left", { role: "status" }, progress), bar(1 - left.length / all)), commandBlock()),
      sets.length > 0 && [html("h2", {}, "Changed for the same causes"), html("div.columns", {}, sets)],
    ];
  };
  return changedCases.length > 0 && live("section.reviewing", ["decisions", "cases", "show"], draw);
}
