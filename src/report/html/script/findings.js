// What to fix: the findings of the current view, and the causes across all views.

import { badge, bar, html, neighbour, section } from "./dom.js";
import { distance, part, percent } from "./format.js";
import { choice, isSearched, live, searchField, set, state } from "./state.js";
import { currentView, showView, viewLabel } from "./views.js";

/** @import { Child } from "./dom.js" */
/** @import { Case, Cause, Finding, Property, View } from "./types.js" */

/** @param {Finding} finding */
function isWanted(finding) {
  return (!state.kind || finding.kind === state.kind) && isSearched(finding.message, finding.selector);
}

/**
 * The numbers, from 1, of the findings that pass the filters.
 * @param {View} view
 */
function wantedNumbers(view) {
  return view.findings.flatMap((finding, index) => (isWanted(finding) ? [String(index + 1)] : []));
}

/**
 * @param {Case} subject
 * @param {number} by
 */
export function stepFinding(subject, by) {
  set({ finding: neighbour(wantedNumbers(currentView(subject)), state.finding, by) ?? "" });
  document.getElementById(`finding-${state.finding}`)?.scrollIntoView({ block: "nearest" });
}

/**
 * A value, with a swatch if it is a colour.
 * @param {string} text
 */
function value(text) {
  return html("code", {}, /^#[0-9a-f]{6,8}$/i.test(text) && html("i.swatch", { style: `background: ${text}` }), text);
}

/** @param {Property} property */
function propertyLine({ name, selector, actual, expected, rule, replacement, verified }) {
  if (name === "class") {
    const place = html("small", {}, rule ? `${rule.file}:${rule.line}` : selector);
    return html("span.property", {}, html("b", {}, name), " ", value(actual || "none"), " should be ", value(expected || "none"), place);
  }
  const source = rule && `${rule.file}:${rule.line}  ${rule.selector} { ${rule.text} }`;
  const origin = html(
    "small",
    {},
    source ?? `${selector} has no rule for it`,
    rule?.media && ` in ${rule.media}`,
    verified ? `; write ${replacement}` : "; a guess, not tried",
  );
  return html("span.property", {}, html("b", {}, name), " ", value(actual), " should be ", value(expected), origin);
}

/** @param {Finding} finding */
function details({ properties = [], actual, expected, gain }) {
  const tried = gain && html("small", {}, `Tried: distance ${distance(gain.before)} to ${distance(gain.after)}`);
  if (tried) return [...properties.map(propertyLine), tried];
  if (properties.length || !actual || !expected) return properties.map(propertyLine);
  return [html("span.property", {}, value(actual), " should be ", value(expected))];
}

/**
 * @param {{kind: string, share: number, message: string}} entry
 * @param {Child} mark
 */
function summary({ kind, share, message }, mark) {
  const top = html("span.row", {}, mark, badge("", kind), bar(share), html("small", {}, part(share)));
  return [top, html("span.message", {}, message)];
}

/**
 * @param {Finding} finding
 * @param {string} number
 */
function findingCard(finding, number) {
  const isChosen = state.finding === number;
  const hover = (/** @type {PointerEvent} */ event) => {
    for (const box of document.querySelectorAll(`.box[data-finding="${number}"]`)) {
      box.classList.toggle("hovered", event.type === "pointerenter");
    }
  };
  const click = () => set({ finding: isChosen ? "" : number });
  const attributes = {
    id: `finding-${number}`,
    "aria-pressed": isChosen,
    click,
    pointerenter: hover,
    pointerleave: hover,
  };
  return html("button.card", attributes, summary(finding, html("span.pin", {}, number)), isChosen && details(finding));
}

/** @param {Case} subject */
function findingList(subject) {
  const view = currentView(subject);
  const cards = wantedNumbers(view).map((number) => findingCard(view.findings[Number(number) - 1], number));
  const none = view.findings.length ? "None matches the filters." : view.score === 0 ? "Nothing to fix." : "None.";
  const verdict = badge(view.verdict, `${view.verdict}, ${percent(view.score)}, distance ${distance(view.distance)}`);
  const heading = html("div.row", {}, html("h2", {}, `Findings at ${viewLabel(view)}`), verdict);
  return [heading, cards.length ? cards : html("p.quiet", {}, none)];
}

/**
 * A click goes to the view where the cause costs most.
 * @param {Case} subject
 * @param {Cause} cause
 */
function causeCard(subject, cause) {
  const view = subject.views[cause.views[0]];
  const key = (/** @type {Finding} */ finding) => JSON.stringify([finding.kind, finding.box]);
  const click = () => {
    const index = view.findings.findIndex((finding) => key(finding) === key(cause.finding));
    showView(subject, view, index < 0 ? "" : String(index + 1));
  };
  const mark = subject.change?.new.includes(cause.id) && badge("fail", "new");
  return html("button.card.cause", { click: view && click }, summary({ ...cause, kind: cause.finding.kind }, mark));
}

/** @param {Case} subject */
export function findingsPanel(subject) {
  const kinds = [...new Set(subject.views.flatMap((view) => view.findings.map((finding) => finding.kind)))].sort();
  const labels = Object.fromEntries([["", "all"], ...kinds.map((kind) => [kind, kind])]);
  const causes = () => subject.causes.filter((cause) => isWanted(cause.finding)).map((one) => causeCard(subject, one));
  return [
    kinds.length > 0 &&
      html("div.filters", {}, searchField("Filter findings"), kinds.length > 1 && choice("kind", labels)),
    live("section", ["view", "finding", "kind", "search"], () => findingList(subject)),
    subject.views.length > 1 && live("div", ["kind", "search"], () => [section("Causes across all views", causes())]),
  ];
}
