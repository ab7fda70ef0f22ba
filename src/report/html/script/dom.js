// Builds elements. Text only ever enters the page as text nodes and attribute values, never as markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes */

/**
 * Spells out controls and marks that reorder text, which would hide or disguise what stands beside them, and the private
 * characters of icon fonts, which would show as boxes.
 * @param {string} text
 */
function plain(text) {
  const spell = (/** @type {string} */ mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`;
  return text.replace(/(?![\n\t])[\p{Cc}\p{Co}\u202a-\u202e\u2066-\u2069]/gu, spell);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function is a listener; `undefined` is left out.
 * @param {(Child | Child[])[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) {
    if (child) element.append(typeof child === "string" ? plain(child) : child);
  }
  return element;
}

/**
 * @param {string} tag With any classes: `div.pane.wide`.
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function html(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  return fill(document.createElement(name), { class: classes.join(" ") || undefined, ...attributes }, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * A titled part of a page, or nothing when it would be empty.
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
export function section(title, ...children) {
  return children.flat().some(Boolean) && html("section", {}, html("h2", {}, title), ...children);
}

/**
 * @param {string[]} heads Those of columns that are set to the right start with `>`.
 * @param {(Child | Child[])[][]} rows
 */
export function table(heads, rows) {
  const align = (/** @type {number} */ column) => (heads[column].startsWith(">") ? ".number" : "");
  const head = html(
    "tr",
    {},
    heads.map((text, column) => html(`${text ? "th" : "td"}${align(column)}`, {}, text.replace(/^>/, ""))),
  );
  const body = rows.map((cells) =>
    html(
      "tr",
      {},
      cells.map((cell, column) => html(`td${align(column)}`, { "data-head": heads[column].replace(/^>/, "") }, cell)),
    ),
  );
  return html("div.table", { tabindex: 0 }, html("table", {}, html("thead", {}, head), html("tbody", {}, body)));
}

/**
 * @param {string} tone `pass`, `fail`, `error`, or anything else for grey.
 * @param {string} text
 */
export function badge(tone, text = tone) {
  return html("span.badge", { "data-tone": tone }, text);
}

/**
 * Text to paste elsewhere, with a button that copies it.
 * @param {string} text
 * @param {string} label
 */
export function copyable(text, label) {
  const block = html("pre", { tabindex: 0 }, text);
  async function click() {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      // A page that is not served over HTTPS has no clipboard.
      getSelection()?.selectAllChildren(block);
      button.textContent = "Selected: copy it now";
    }
  }
  const button = html("button.action", { click }, label);
  return html("div.copyable", {}, block, button);
}

/** @param {number} share From 0 to 1. */
export function bar(share) {
  return html("span.bar", { style: `--share: ${Math.min(share, 1)}` });
}

/**
 * The item `by` places on from `current`, stopping at the ends. From none, it is the first.
 * @template T
 * @param {T[]} items
 * @param {T | undefined} current
 * @param {number} by
 * @returns {T | undefined}
 */
export function neighbour(items, current, by) {
  const at = current === undefined ? -1 : items.indexOf(current);
  return items[at < 0 ? 0 : Math.max(0, Math.min(items.length - 1, at + by))];
}
