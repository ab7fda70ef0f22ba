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
  zoom: "fit",
  boxes: "on",
  show: "all",
  kind: "",
  search: "",
  theme: "",
  target: "",
};

/** @typedef {keyof typeof DEFAULTS} Key */

export const state = { ...DEFAULTS };

/** @type {Set<{keys: Key[], element: Element, update: () => void}>} */
const watchers = new Set();

/** @param {Partial<typeof DEFAULTS>} changes */
export function link(changes) {
  const entries = Object.entries({ ...state, ...changes });
  return `#${new URLSearchParams(entries.filter(([key, value]) => value !== DEFAULTS[/** @type {Key} */ (key)]))}`;
}

/** @param {Partial<typeof DEFAULTS>} changes */
export function set(changes) {
  const changed = /** @type {Key[]} */ (Object.keys(changes)).filter((key) => changes[key] !== state[key]);
  Object.assign(state, changes);
  const focused = document.activeElement?.id;
  for (const watcher of [...watchers]) {
    if (!watcher.element.isConnected) watchers.delete(watcher);
    else if (watcher.keys.some((key) => changed.includes(key))) watcher.update();
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  // Last, since a browser may refuse it: in a sandboxed frame, or under a key that is held down.
  history.replaceState(null, "", link({}));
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
 * @param {Key[]} keys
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
 * @param {Key[]} keys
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

/** @param {string} placeholder */
export function searchField(placeholder) {
  const input = (/** @type {{target: HTMLInputElement}} */ { target }) => set({ search: target.value });
  const value = state.search;
  return html("input", { id: "search", type: "search", placeholder, "aria-label": placeholder, value, input });
}

/** @param {(string | undefined)[]} texts */
export function isSearched(...texts) {
  return texts.join(" ").toLowerCase().includes(state.search.trim().toLowerCase());
}
