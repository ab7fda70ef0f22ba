// What is shown and how. It lives in the URL's fragment, so every state of the report has a link.

import { html } from "./dom.js";

/** @import { Child } from "./dom.js" */
/** @import { Data } from "./types.js" */

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

const DEFAULTS = {
  case: "",
  view: "",
  finding: "",
  mode: "side",
  zoom: "auto",
  at: "",
  boxes: "on",
  show: "all",
  kind: "",
  search: "",
  cases: "",
  theme: "",
  target: "",
};

/** @typedef {keyof typeof DEFAULTS} Key */

export const state = { ...DEFAULTS };

/** When another case, or the overview, last came on show. */
export let caseChangedAt = -Infinity;

/** @typedef {Key | "decisions"} Topic What an element can depend on: a key, or the reviewer's decisions. */

/** @type {Set<{keys: Topic[], element: Element, update: () => void}>} */
const watchers = new Set();

/** @param {Partial<typeof DEFAULTS>} changes */
function link(changes) {
  const entries = Object.entries({ ...state, ...changes });
  return `#${new URLSearchParams(entries.filter(([key, value]) => value !== DEFAULTS[/** @type {Key} */ (key)]))}`;
}

/**
 * A link within the report. It keeps whatever else is set when it is followed.
 * @param {Partial<typeof DEFAULTS>} changes
 * @param {...Child} children
 */
export function linkTo(changes, ...children) {
  const click = (/** @type {MouseEvent} */ event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    set(changes);
  };
  return html("a", { href: link(changes), click }, ...children);
}

/** Draws anew what depends on these. The focus stays on the element of the same id. @param {Topic[]} changed */
export function announce(changed) {
  const focused = document.activeElement?.id;
  for (const watcher of [...watchers]) {
    if (!watcher.element.isConnected) watchers.delete(watcher);
    else if (watcher.keys.some((key) => changed.includes(key))) watcher.update();
  }
  if (focused && document.activeElement === document.body) document.getElementById(focused)?.focus({ preventScroll: true });
}

/**
 * Another case is a new entry in the browser's history, unless the browser itself has gone there.
 * @param {Partial<typeof DEFAULTS>} changes
 */
export function set(changes, isFromHistory = false) {
  const changed = /** @type {Key[]} */ (Object.keys(changes)).filter((key) => changes[key] !== state[key]);
  Object.assign(state, changes);
  if (changed.includes("case")) caseChangedAt = performance.now();
  try {
    history[changed.includes("case") && !isFromHistory ? "pushState" : "replaceState"](null, "", link({}));
  } catch {
    // A browser refuses in a sandboxed frame, and under a key that is held down. Only the address lags behind.
  }
  announce(changed);
}

/** The state that the URL asks for. */
export function linked() {
  const asked = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(Object.entries(DEFAULTS).map(([key, value]) => [key, asked.get(key) ?? value]));
}

/**
 * Calls `update` now, and whenever one of `keys` changes while `element` is on the page.
 * @template {Element} E
 * @param {E} element
 * @param {Topic[]} keys
 * @param {() => void} update
 */
export function watch(element, keys, update) {
  watchers.add({ keys, element, update });
  update();
  return element;
}

/**
 * An element that is drawn anew whenever one of `keys` changes.
 * @param {string} tag
 * @param {Topic[]} keys
 * @param {() => (Child | Child[])[]} draw
 */
export function live(tag, keys, draw) {
  const element = html(tag);
  return watch(element, keys, () => element.replaceChildren(...html("div", {}, ...draw()).childNodes));
}

/**
 * A row of buttons that sets one key.
 * @param {Key} key
 * @param {Record<string, string>} labels By value.
 */
export function choice(key, labels) {
  const button = (/** @type {string} */ value) => {
    const click = () => set({ [key]: value });
    return html("button", { id: `${key}-${value}`, "aria-pressed": state[key] === value, click }, labels[value]);
  };
  return live("div.choice", [key], () => Object.keys(labels).map(button));
}

/** @type {(key: "search" | "cases", placeholder: string) => HTMLElement} */
export function searchField(key, placeholder) {
  const input = () => set({ [key]: field.value });
  const field = /** @type {HTMLInputElement} */ (html("input", { id: "search", type: "search", placeholder, "aria-label": placeholder, input }));
  return watch(field, [key], () => (field.value = state[key]));
}

/** Whether each word of `query` is in some value, however deep. @type {(query: string, values: unknown) => boolean} */
export function matchesQuery(query, values) {
  /** @type {(value: unknown) => string} */
  const textOf = (value) => (value && typeof value === "object" ? Object.values(value).map(textOf).join(" ") : typeof value === "string" ? value : "");
  const text = query.trim() && textOf(values).toLowerCase();
  return query.toLowerCase().split(/\s+/).every((word) => text.includes(word));
}
