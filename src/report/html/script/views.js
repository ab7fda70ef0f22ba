// Which view of a case is shown, and the chart and buttons that choose another.

import { isShown, worstFirst } from "./cases.js";
import { chart } from "./chart.js";
import { html, neighbour } from "./dom.js";
import { percent } from "./format.js";
import { choice, live, set, state, watch } from "./state.js";

/** @import { Case, View } from "./types.js" */

/** @param {View} view */
export function viewLabel(view) {
  return view.page === null ? `${view.width}px` : `page ${view.page}`;
}

/**
 * How the URL names a view: `390` or `page-2`, and its index if an earlier view has that name.
 * @param {Case} subject
 * @param {View} view
 */
export function viewKey({ views }, view) {
  const name = view.page === null ? `${view.width}` : `page-${view.page}`;
  const first = views.find((other) => other.page === view.page && (view.page !== null || other.width === view.width));
  return first === view ? name : `${name}-${views.indexOf(view)}`;
}

/** @param {Case} subject */
export function namedView(subject) {
  return subject.views.find((view) => viewKey(subject, view) === state.view);
}

/**
 * The view that the URL names, else the worst that was measured. The case must have one.
 * @param {Case} subject
 */
export function currentView(subject) {
  return namedView(subject) ?? subject.views.filter((view) => view.score !== null).sort(worstFirst)[0] ?? subject.views[0];
}

/**
 * The chosen finding stays chosen, also over a view that lacks it.
 * @param {Case} subject
 * @param {View} view
 */
function showView(subject, view) {
  set({ view: viewKey(subject, view) });
}

/**
 * @param {Case} subject
 * @param {number} by
 */
export function stepView(subject, by) {
  const current = currentView(subject);
  const next = neighbour(
    subject.views.filter((view) => view === current || isShown(view)),
    current,
    by,
  );
  if (next && next !== current) showView(subject, next);
}

/** @param {Case} subject */
function scoreChart(subject) {
  const current = currentView(subject);
  const isPaged = subject.views.some((view) => view.page !== null);
  const points = subject.views.map((view) => ({
    x: isPaged ? (view.page ?? 0) : view.width,
    score: view.score,
    verdict: view.verdict,
    label: viewLabel(view),
    isCurrent: view === current,
    choose: () => showView(subject, view),
  }));
  const bands = [
    ...(subject.failing ?? []).map((span) => ({ ...span, kind: "failing" })),
    ...(subject.unverified ?? []).map((span) => ({ ...span, kind: "unverified" })),
  ];
  const threshold = subject.rule === "exact" ? undefined : subject.threshold;
  const axis = isPaged ? "page" : "width";
  const lines = [points.sort((a, b) => a.x - b.x)];
  return chart({ lines, axis, isWhole: true, width: 368, height: 130, threshold, bands });
}

/** @param {Case} subject */
function viewButtons(subject) {
  const button = (/** @type {View} */ view, /** @type {number} */ index) => {
    const title = `${view.page ?? view.width}: ${view.verdict}, ${percent(view.score)} differs`;
    const attributes = { "data-tone": view.verdict, title, "aria-label": title, click: () => showView(subject, view) };
    return html("button", { id: `view-${index}`, ...attributes }, String(view.page ?? view.width));
  };
  const buttons = subject.views.map(button);
  const list = html("div.views", {}, buttons);
  return watch(list, ["view", "show"], () => {
    const current = currentView(subject);
    subject.views.forEach((view, index) => {
      buttons[index].hidden = !isShown(view);
      buttons[index].ariaPressed = String(view === current);
    });
    const chosen = buttons[subject.views.indexOf(current)];
    queueMicrotask(() => (list.scrollTop = chosen.offsetTop - (list.clientHeight - chosen.offsetHeight) / 2));
  });
}

/** @param {Case} subject */
export function viewPicker(subject) {
  const failing = subject.views.filter((view) => view.verdict !== "pass").length;
  const filter = choice("show", { all: `All ${subject.views.length}`, failing: `Failing ${failing}` });
  const heading = html("div.row", {}, html("h2", {}, "Views"), filter);
  return html(
    "section",
    {},
    heading,
    live("div", ["view"], () => [scoreChart(subject)]),
    viewButtons(subject),
  );
}
