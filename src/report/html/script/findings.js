// What to fix: the findings of the current view, and the causes across all views.

import { isWanted, numbered, showing } from "./causes.js";
import { badge, bar, html, neighbour, section } from "./dom.js";
import { distance, part, percent } from "./format.js";
import { choice, live, searchField, set, state, watch } from "./state.js";
import { currentView, viewLabel } from "./views.js";

/** @import { Numbered } from "./causes.js" */
/** @import { Child } from "./dom.js" */
/** @import { Case, Cause, Finding, Property, View } from "./types.js" */

/** The first finding of each cause in the current view, as far as they pass the filters. @param {Case} subject */
function listed(subject) {
  const wanted = numbered(subject, currentView(subject)).filter(({ finding }) => isWanted(finding));
  return wanted.filter(({ number }, index) => number !== wanted[index - 1]?.number);
}

/** @type {(subject: Case, by: number) => void} */
export function stepFinding(subject, by) {
  set({ finding: neighbour(listed(subject).map(({ number }) => number), state.finding, by) ?? "" });
}

/**
 * A value, with a swatch if it is a colour.
 * @param {string} text
 */
function value(text) {
  return html("code", {}, /^#[0-9a-f]{6,8}$/i.test(text) && html("i.swatch", { style: `background: ${text}` }), text);
}

/** @type {(actual: string, expected: string) => Child[]} */
const values = (actual, expected) => [value(actual || "none"), " should be ", value(expected || "none")];

/** @param {Property} property */
function propertyLine({ name, selector, actual, expected, rule, replacement, verified }) {
  const media = rule?.media ? ` in @media ${rule.media}` : "";
  const place = rule ? `${rule.file}:${rule.line}${name === "class" ? "" : `  ${rule.selector}${media}`}` : `${selector} has no rule for it`;
  const edit = name !== "class" && [rule?.text && html("del", {}, rule.text), verified && replacement && html("ins", {}, replacement)];
  return html("div.property", {}, html("b", {}, name), " ", values(actual, expected), html("small", {}, place), edit);
}

/** @param {Finding} finding */
function details({ kind, properties = [], actual, expected, gain }) {
  if (gain) return [...properties.map(propertyLine), badge("pass", `Tried: distance ${distance(gain.before)} to ${distance(gain.after)}`)];
  if (properties.length) return [...properties.map(propertyLine), badge("", "A guess, not tried")];
  return actual && expected && kind !== "missing" && kind !== "extra" ? [html("div.property", {}, values(actual, expected))] : [];
}

/**
 * Only its head is a button, so the rest can be selected and copied. A click there chooses the card too.
 * @type {(entry: Numbered, summary: {message: string, share: number}, click: () => void, mark?: Child) => HTMLElement}
 */
function card({ finding, number }, { message, share }, click, mark) {
  const hover = (/** @type {PointerEvent} */ event) => {
    for (const box of document.querySelectorAll(`.box[data-finding="${number}"]`)) box.classList.toggle("hovered", event.type === "pointerenter");
  };
  const top = html("span.row", {}, html("span.pin", {}, number), badge("", finding.kind), mark, bar(share), html("small", {}, `${part(share)} of the difference`));
  const head = html("button", { id: `finding-${number}`, "aria-pressed": state.finding === number, click }, top, html("span.message", {}, message));
  const choose = (/** @type {MouseEvent} */ event) => !event.composedPath().includes(head) && state.finding !== number && click();
  return html("div.card.finding", { pointerenter: hover, pointerleave: hover, click: choose }, head, details(finding));
}

/** Why a view fails although its score would pass. @type {(subject: Case, view: View) => HTMLElement | false} */
function whyItFails({ rule, threshold }, { verdict, score, spots = [] }) {
  if (verdict !== "fail" || score === null || (rule !== "exact" && score > threshold)) return false;
  if (rule === "exact") return html("p.why", {}, "The rule is exact, so any pixel that differs fails.");
  const reason = spots.length ? `the spot of ${spots[0].width} × ${spots[0].height} at ${spots[0].x}, ${spots[0].y} is plainly wrong` : "a problem fails this view";
  return html("p.why", {}, `The score is within the threshold of ${threshold}%, but ${reason}.`);
}

/** @param {Case} subject */
function findingList(subject) {
  const [view, here] = [currentView(subject), listed(subject)];
  const isNew = (/** @type {Cause | undefined} */ cause) => cause && subject.change?.new.includes(cause.id) && badge("fail", "new");
  const cards = here.map((entry) => {
    const click = () => getSelection()?.isCollapsed !== false && set({ finding: state.finding === entry.number ? "" : entry.number });
    return card(entry, entry.finding, click, isNew(subject.causes[Number(entry.number) - 1]));
  });
  const elsewhere = subject.causes.map((cause, index) => {
    const entry = { finding: cause.finding, number: String(index + 1) };
    const click = () => cause.findings[0] && set(showing(subject, cause.findings[0]));
    return isWanted(cause.finding) && !here.some(({ number }) => number === entry.number) && card(entry, cause, click, isNew(cause));
  });
  const none = view.findings.length ? "None matches the filters." : view.score === 0 ? "Nothing to fix." : "None.";
  const withoutText = view.score_without_text === undefined ? "" : `, ${percent(view.score_without_text)} without text`;
  const figures = view.score === null ? "Not measured" : `${percent(view.score)} differs${withoutText}; distance ${distance(view.distance)}`;
  const heading = html("div.row", {}, html("h2", {}, `Findings at ${viewLabel(view)}`), badge(view.verdict));
  return [heading, html("p.quiet", {}, figures), whyItFails(subject, view), cards.length ? cards : html("p.quiet", {}, none), section("In other views", elsewhere)];
}

/** @param {Case} subject */
export function findingsPanel(subject) {
  const all = subject.views.flatMap((view) => view.findings);
  const kinds = [...new Set(all.map((finding) => finding.kind))].sort();
  const labels = Object.fromEntries([["", "all"], ...kinds.map((kind) => [kind, kind])]);
  const list = live("section", ["view", "finding", "kind", "search"], () => findingList(subject));
  const reveal = () => document.getElementById(`finding-${state.finding}`)?.parentElement?.scrollIntoView({ block: "nearest" });
  watch(list, ["view", "finding"], () => queueMicrotask(reveal));
  return [all.length > 1 && html("div.filters", {}, searchField("search", "Filter by text, property, value or file"), kinds.length > 1 && choice("kind", labels)), list];
}
