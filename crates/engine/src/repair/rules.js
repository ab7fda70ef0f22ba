// Walks and changes the rules of a page in which edits are tried.
import { namesClass } from "./classes.js";

/** @typedef {CSSRule & {style: CSSStyleDeclaration}} StyledRule A style rule, or a run of declarations that is nested in one. */

export const PSEUDO_ELEMENT = /::[\w-]+(\([^)]*\))?|(?<!\\):(before|after|first-line|first-letter)\b/g;

/** @type {Map<string, Element[]>} What `select` has found. */
export const selections = new Map();

/** The elements that match, or that have a pseudo-element which does. A selector that cannot be read is taken to match. */
export function select(/** @type {string} */ selector) {
  let matches = selections.get(selector);
  try {
    matches ??= [...document.querySelectorAll(selector.replace(PSEUDO_ELEMENT, ":not(x-none)"))];
  } catch {
    matches = [document.documentElement];
  }
  selections.set(selector, matches);
  return matches;
}

/**
 * The sheets that a script may read, each after those that it imports.
 * @param {Iterable<CSSStyleSheet | null>} sheets
 * @returns {Generator<CSSStyleSheet>}
 */
export function* readableSheets(sheets) {
  for (const sheet of sheets) {
    try {
      if (!sheet || sheet.disabled) continue;
      yield* readableSheets([...sheet.cssRules].map((rule) => (rule instanceof CSSImportRule ? rule.styleSheet : null)));
      yield sheet;
    } catch {
      // A sheet from another origin is closed to scripts.
    }
  }
}

/** @param {CSSStyleSheet | CSSGroupingRule | CSSStyleRule} holder @returns {Generator<StyledRule>} */
export function* styleRules(holder) {
  for (const rule of holder.cssRules) {
    if (rule instanceof CSSStyleRule || rule.constructor.name === "CSSNestedDeclarations") yield /** @type {StyledRule} */ (rule);
    if (rule instanceof CSSStyleRule || rule instanceof CSSGroupingRule) yield* styleRules(rule);
  }
}

/** A rule's selector, with those of the rules around it put in. @param {CSSRule | null} rule @returns {string} */
export function selectorOf(rule) {
  if (!rule) return "";
  const outer = selectorOf(rule.parentRule);
  if (!(rule instanceof CSSStyleRule)) return outer;
  return outer ? rule.selectorText.replaceAll("&", () => `:is(${outer})`) : rule.selectorText;
}

/** Whether the media queries around a rule hold at this width. @param {CSSRule} rule @returns {boolean} */
export function appliesHere(rule) {
  const media = rule instanceof CSSMediaRule ? rule.media : rule.parentRule ? null : rule.parentStyleSheet?.media;
  return (!media?.length || matchMedia(media.mediaText).matches) && (!rule.parentRule || appliesHere(rule.parentRule));
}

/**
 * Adds an empty rule where it will be written: at the end of its query, or before the queries at the end of the sheet.
 * @param {CSSStyleSheet | undefined} sheet @param {string} selector @param {string | null} media
 */
export function insertRule(sheet, selector, media) {
  if (!sheet || !CSS.supports(`selector(:is(${selector}))`)) return undefined;
  /** @type {(holder: CSSStyleSheet | CSSGroupingRule, text: string, at?: number) => CSSRule} */
  const insert = (holder, text, at = holder.cssRules.length) => holder.cssRules[holder.insertRule(text, at)];
  const own = [...sheet.cssRules];
  if (!media) return /** @type {StyledRule} */ (insert(sheet, `${selector} {}`, own.findLastIndex((rule) => !(rule instanceof CSSMediaRule)) + 1));
  const query = own.findLast((rule) => rule instanceof CSSMediaRule && rule.media.mediaText === matchMedia(media).media) ?? insert(sheet, `@media ${media} {}`);
  return /** @type {StyledRule} */ (insert(/** @type {CSSMediaRule} */ (query), `${selector} {}`));
}

/**
 * Takes out the rules that match nothing, since the browser indexes a whole sheet again after each edit.
 * @param {CSSStyleSheet[]} sheets @param {Set<unknown>} bound The styles that stay. @param {string[]} classes So do the rules for these.
 */
export function prune(sheets, bound, classes) {
  const isIdle = (/** @type {CSSRule} */ rule) =>
    rule instanceof CSSStyleRule && !rule.cssRules.length && !bound.has(rule.style) && !select(rule.selectorText).length && !classes.some((name) => namesClass(rule, name));
  const strip = (/** @type {CSSStyleSheet | CSSGroupingRule} */ holder) => {
    const own = [...holder.cssRules];
    // New rules go after this one.
    const last = own.findLast((rule) => !(rule instanceof CSSMediaRule));
    for (const [index, rule] of [...own.entries()].reverse()) {
      if (rule !== last && isIdle(rule)) holder.deleteRule(index);
      else if (rule instanceof CSSMediaRule) strip(rule);
    }
  };
  sheets.forEach(strip);
}
