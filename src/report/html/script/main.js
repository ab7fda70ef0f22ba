// Puts the header and the right page on the screen, and listens to the keyboard.

import { casePage, caseShortcuts } from "./case.js";
import { badge, html, neighbour } from "./dom.js";
import { count, distance, percent } from "./format.js";
import { loopsPage } from "./loops.js";
import { data, link, linked, live, set, state, watch } from "./state.js";
import { opening, suitePage } from "./suite.js";
import { isShown, worstFirst } from "./views.js";

/** @import { Shortcut } from "./case.js" */

/** @type {Record<string, string>} */
const KEY_CAPS = { ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };

const help = /** @type {HTMLDialogElement} */ (html("dialog", { "aria-label": "Keys", click: () => help.close() }));

/** A run with one case and nothing to say beyond it has no overview. */
function hasOverview() {
  const { run } = data;
  return run && (run.cases.length !== 1 || run.gates.length > 0 || run.problems.length > 0 || Boolean(run.holdout));
}

function currentCase() {
  return data.comparison ?? data.run?.cases.find((one) => !hasOverview() || one.name === state.case);
}

/** @param {number} by */
function stepCase(by) {
  const current = currentCase();
  const cases = (data.run?.cases ?? []).filter((one) => one === current || isShown(one)).sort(worstFirst);
  set(opening(neighbour(cases, current, by)?.name));
}

function toggleTheme() {
  const isDark = state.theme ? state.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  set({ theme: isDark ? "light" : "dark" });
}

function showHelp() {
  const row = (/** @type {Shortcut} */ { keys, meaning }) => [
    html(
      "dt",
      {},
      keys.map((key) => html("kbd", {}, KEY_CAPS[key] ?? key)),
    ),
    html("dd", {}, meaning),
  ];
  help.replaceChildren(html("h2", {}, "Keys"), html("dl", {}, shortcuts().flatMap(row)));
  help.showModal();
}

/** @returns {Shortcut[]} */
function shortcuts() {
  const subject = currentCase();
  /** @type {Shortcut[]} */
  const ofSuite = [
    { keys: ["p", "n"], meaning: "Previous, next case", act: (key) => stepCase(key || -1) },
    { keys: ["u"], meaning: "Up to all cases", act: () => set(opening()) },
  ];
  const ofResults = [
    { keys: ["f"], meaning: "Failing only", act: () => set({ show: state.show === "failing" ? "all" : "failing" }) },
    { keys: ["/"], meaning: "Filter", act: () => document.getElementById("search")?.focus() },
  ];
  return [
    ...(subject ? caseShortcuts(subject) : []),
    ...(hasOverview() ? ofSuite : []),
    ...(data.loops ? [] : ofResults),
    { keys: ["t"], meaning: "Light, dark", act: toggleTheme },
    { keys: ["?"], meaning: "These keys", act: showHelp },
  ];
}

/** @param {KeyboardEvent} event */
function press(event) {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || help.open) return;
  if (target instanceof HTMLInputElement && (target.type !== "range" || key.startsWith("Arrow"))) {
    if (key === "Enter" || key === "Escape") target.blur();
    return;
  }
  const shortcut = shortcuts().find(({ keys }) => keys.includes(key));
  if (!shortcut) return;
  event.preventDefault();
  shortcut.act(shortcut.keys.indexOf(key));
}

function title() {
  const subject = currentCase();
  if (subject) {
    const name = subject.name ?? `${subject.candidate} against ${subject.reference}`;
    const back = hasOverview() && html("a", { href: link(opening()) }, "All cases");
    return [
      back,
      badge(subject.verdict),
      html("b.score", {}, percent(subject.score)),
      typeof subject.distance === "number" && html("small", {}, `distance ${distance(subject.distance)}`),
      html("h1", { title: name }, name),
    ];
  }
  if (data.run) return [badge(data.run.verdict), html("h1", {}, data.run.kind)];
  return [html("h1", {}, count(data.loops?.length ?? 0, "loop"))];
}

function header() {
  const steps = hasOverview() && [
    html("button", { click: () => stepCase(-1) }, "‹ Case"),
    html("button", { click: () => stepCase(1) }, "Case ›"),
  ];
  const tools = [html("button", { click: toggleTheme }, "Theme"), html("button", { click: showHelp }, "Keys")];
  const heading = live("div.title", ["case", "mode", "zoom", "boxes", "show", "theme"], title);
  return html("header", {}, html("span.brand", {}, "fidelis"), heading, html("div.choice", {}, steps, tools));
}

function page() {
  const subject = currentCase();
  if (subject) return casePage(subject);
  return data.run ? suitePage(data.run) : loopsPage(data.loops ?? []);
}

Object.assign(state, linked());
watch(document.documentElement, ["theme"], () => (document.documentElement.dataset.theme = state.theme));
document.body.replaceChildren(
  header(),
  live("div.page", ["case"], () => [page()]),
  help,
);
addEventListener("hashchange", () => set(linked()));
addEventListener("keydown", press);
