// Puts the header and the right page on the screen, and listens to the keyboard.

import { casePage, caseShortcuts } from "./case.js";
import { currentCase, hasOverview, opening, stepCase } from "./cases.js";
import { badge, html } from "./dom.js";
import { count, distance, percent } from "./format.js";
import { diffLegend, glossary } from "./guide.js";
import { loopsPage } from "./loops.js";
import { reviewShortcuts } from "./review.js";
import { data, linkTo, linked, live, set, state, watch } from "./state.js";
import { suitePage } from "./suite.js";

/** @import { Shortcut } from "./case.js" */

/** @type {Record<string, string>} */
const KEY_CAPS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };

const help = /** @type {HTMLDialogElement} */ (html("dialog", { "aria-label": "Help", click: (event) => event.target === help && help.close() }));

/** How far the overview was scrolled when it was left. */
let overviewScroll = 0;

function toggleTheme() {
  const isDark = state.theme ? state.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  set({ theme: isDark ? "light" : "dark" });
}

function showHelp() {
  const cap = (/** @type {string} */ key) => html("kbd", {}, key.replace(/\w{2,}$/, (name) => KEY_CAPS[name] ?? name));
  const row = (/** @type {Shortcut} */ { keys, meaning }) => [html("dt", {}, keys.map(cap)), html("dd", {}, meaning)];
  const top = html("div.row", {}, html("h2", {}, "Words and numbers"), html("button.action", { click: () => help.close() }, "Close"));
  help.replaceChildren(html("section", {}, top, glossary(), diffLegend(), html("h2", {}, "Keys"), html("dl", {}, shortcuts().flatMap(row))));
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
    ...(subject ? [...reviewShortcuts(subject), ...caseShortcuts(subject)] : []),
    ...(hasOverview() ? ofSuite : []),
    ...(data.loops ? [] : ofResults),
    { keys: ["t"], meaning: "Light, dark", act: toggleTheme },
    { keys: ["?"], meaning: "This help", act: showHelp },
  ];
}

/** @param {KeyboardEvent} event */
function press(event) {
  const { target, shiftKey } = event;
  const isArrow = event.key.startsWith("Arrow");
  if (event.ctrlKey || event.metaKey || event.altKey || help.open) return;
  if (target instanceof HTMLInputElement && (target.type !== "range" || isArrow)) {
    if (event.key === "Enter" || event.key === "Escape") target.blur();
    return;
  }
  // In whatever scrolls and has the focus, the arrows do as they do anywhere.
  if (isArrow && !shiftKey && target instanceof Element && target.matches(".scroller:focus-visible, .panels:focus-visible, pre")) return;
  const key = isArrow && shiftKey ? `Shift+${event.key}` : event.key;
  const shortcut = shortcuts().find(({ keys }) => keys.includes(key));
  if (!shortcut) return;
  event.preventDefault();
  // A decision moves on to the next case, so a key that is held down would decide cases unseen.
  if (!event.repeat || !/^[ar]$/i.test(key)) shortcut.act(shortcut.keys.indexOf(key));
}

function title() {
  const subject = currentCase();
  const verdict = (subject ?? data.run)?.verdict;
  const whole = data.run && (data.run.versus?.names.join(" versus ") ?? `${data.run.kind} of ${count(data.run.cases.length, "case")}`);
  const name = subject ? (subject.name ?? `${subject.candidate} against ${subject.reference}`) : (whole ?? count(data.loops?.length ?? 0, "loop"));
  document.title = `${verdict ? `${verdict}: ` : ""}${name} - fidelis`;
  const figures = typeof subject?.score === "number" && [
    html("span", {}, html("b.score", {}, percent(subject.score)), html("small", {}, " differs")),
    html("small.far", {}, `distance ${distance(subject.distance)}`),
  ];
  return [subject && hasOverview() && linkTo(opening(), "All cases"), verdict && badge(verdict), html("h1", { title: name }, name), figures];
}

function header() {
  const steps = hasOverview() && [
    html("button", { click: () => stepCase(-1) }, "‹ Case"),
    html("button", { click: () => stepCase(1) }, "Case ›"),
  ];
  const tools = [html("button", { click: toggleTheme }, "Theme"), html("button", { click: showHelp }, "Help")];
  return html("header", {}, html("span.brand", {}, "fidelis"), live("div.title", ["case"], title), html("div.choice", {}, steps, tools));
}

function page() {
  const subject = currentCase();
  if (document.querySelector("main.summary")) overviewScroll = scrollY;
  queueMicrotask(() => scrollTo(0, subject ? 0 : overviewScroll));
  if (subject) return casePage(subject);
  return data.run ? suitePage(data.run) : loopsPage(data.loops ?? []);
}

Object.assign(state, linked());
history.scrollRestoration = "manual";
watch(document.documentElement, ["theme"], () => (document.documentElement.dataset.theme = state.theme));
document.getElementById("report")?.replaceChildren(
  header(),
  live("div.page", ["case"], () => [page()]),
  help,
);
addEventListener("hashchange", () => set(linked(), true));
addEventListener("keydown", press);
