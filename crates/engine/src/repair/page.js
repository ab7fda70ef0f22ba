// Tries edits to a page's CSS, and reports what they change. It is evaluated in a tab that gives no verdict.
import { lendRules, makeSwaps } from "./classes.js";
import { makeGauges } from "./gauges.js";
import { PSEUDO_ELEMENT, appliesHere, insertRule, prune, readableSheets, select, selectorOf, selections, styleRules } from "./rules.js";
/** @import { ClassSwap } from "./classes.js" */
/** @import { Link, Located } from "./gauges.js" */

/**
 * @typedef {{sheet: number, rule: number}} RulePlace
 * @typedef {{owner: string}} AttributePlace
 * @typedef {{sheet: number, selector: string, media: string | null}} NewRulePlace
 * @typedef {{rank: number, selector: string, media: string | null}} UtilityPlace
 * @typedef {(RulePlace | AttributePlace | NewRulePlace | UtilityPlace | {swap: ClassSwap}) & {css: string}} Place
 * @typedef {{style: {cssText: string}, selector: string, css: string}} Block A browser cannot write every text back as it read it.
 * @typedef {[block: number, css: string][]} Edits
 */

/** States that a still page is not in. A rule for one of them is still this page's. */
const STATES = /:(hover|active|visited|focus(-visible|-within)?)\b/g;

/** @param {{subject: string | null, part: number}} view What is captured, if not the whole page. */
export function makeTrials(view) {
  const [scratch, still] = [new CSSStyleSheet(), new CSSStyleSheet()];
  still.replaceSync("*, ::before, ::after { transition: none !important }");
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, still];
  const sheets = [...readableSheets(document.styleSheets)];
  const rules = sheets.map((sheet) => [...styleRules(sheet)]);
  const selectorRules = rules.flat().filter((rule) => rule instanceof CSSStyleRule);
  const swaps = makeSwaps(selectorRules, () => selections.clear());
  const blank = document.createElement("i").style;
  /** @type {(Block | null)[]} */
  const blocks = [];
  /** @type {{rank: number, sheet: CSSStyleSheet}[]} Each has a sheet of its own, so that an edit restyles only its elements. */
  const utilityRules = [];
  /** @type {Located[]} The layout's elements. */
  let elements = [];
  /** @type {Record<string, {read: () => (number | string)[], resting: (number | string)[]}>} */
  const watched = {};

  /** @param {Place} place @returns {Block | null} */
  function bindOne(place) {
    const { css } = place;
    /** A block whose text a script has changed is left alone. @type {(style: CSSStyleDeclaration | undefined, selector: string) => Block | null} */
    const ifAsWritten = (style, selector) => (((blank.cssText = css), blank.cssText === style?.cssText) ? { style, selector, css } : null);
    if ("swap" in place) {
      const owners = place.swap.selectors.flatMap((selector) => select(selector).slice(0, 1));
      return { style: swaps.bind(place.swap, owners), selector: place.swap.selectors.join(), css };
    }
    if ("owner" in place) return ifAsWritten(/** @type {HTMLElement | undefined} */ (select(place.owner)[0])?.style, place.owner);
    if ("rank" in place) {
      const own = { rank: place.rank, sheet: new CSSStyleSheet() };
      utilityRules.splice(utilityRules.findLastIndex(({ rank }) => rank <= own.rank) + 1, 0, own);
      const style = {
        set cssText(/** @type {string} */ text) {
          own.sheet.replaceSync(text);
          const all = utilityRules.map(({ sheet }) => sheet);
          const others = document.adoptedStyleSheets.filter((sheet) => !all.includes(sheet));
          document.adoptedStyleSheets = [...others, ...all.filter((sheet) => sheet.cssRules.length > 0)];
        },
      };
      return { style, selector: matchMedia(place.media ?? "all").matches ? place.selector : ":not(*)", css };
    }
    const rule = "rule" in place ? rules[place.sheet]?.[place.rule] : insertRule(sheets[place.sheet], place.selector, place.media);
    return rule ? ifAsWritten(rule.style, appliesHere(rule) ? selectorOf(rule) : ":not(*)") : null;
  }

  /** @param {Edits} edits */
  function show(edits) {
    for (const [index, css] of edits) {
      const block = blocks[index];
      if (block) block.style.cssText = css;
    }
  }

  /** @param {string} kind @param {() => (number | string)[]} read */
  const watch = (kind, read) => (watched[kind] = { read, resting: read() }).resting;

  return {
    sources: () =>
      sheets.map(({ href, ownerNode }) => ({
        href,
        text: href ? "" : (ownerNode?.textContent ?? ""),
        viteFile: ownerNode instanceof Element ? ownerNode.getAttribute("data-vite-dev-id") : null,
      })),

    /**
     * For each rule of a sheet that matches an element, its index in the page and in `selectors`, those of its source.
     * @param {number} sheet @param {string[]} selectors
     */
    used(sheet, selectors) {
      scratch.replaceSync(`x{${selectors.map((selector, index) => `${selector}{order:${index}}`).join("\n")}}`);
      /** @type {(rule: CSSRule) => string} */
      const key = (rule) => (rule instanceof CSSStyleRule ? rule.selectorText.replaceAll("& ", "") : "&");
      const written = [...styleRules(scratch)].slice(1);
      const keys = written.map(key);
      let next = 0;
      return rules[sheet].flatMap((rule, index) => {
        const at = keys.slice(next, next + 64).indexOf(key(rule));
        next += at + 1;
        return at >= 0 && select(selectorOf(rule).replace(STATES, ":not(x-none)")).length > 0 ? [[index, Number(written[next - 1].style.order)]] : [];
      });
    },

    lendRules: (/** @type {string[]} */ names) => lendRules(sheets, selectorRules, names),
    borrowRules: swaps.borrow,
    holds: (/** @type {string[]} */ queries) => queries.map((query) => matchMedia(query).matches),

    /** Adds blocks. @param {Place[]} places */
    bind(places) {
      blocks.push(...places.map(bindOne));
    },

    /** @param {string[]} classes Those that swaps would add, whose rules must stay. */
    prune: (classes) => prune(sheets, new Set(blocks.map((block) => block?.style)), classes),

    /** Takes the selectors of a layout's elements, and gives for each block those that it styles. @param {string[]} selectors */
    index(selectors) {
      /** @type {Map<Element | undefined, number[]>} */
      const indices = new Map();
      elements = selectors.map((selector, index) => {
        const element = select(selector)[0];
        indices.set(element, [...(indices.get(element) ?? []), index]);
        return { element, pseudo: selector.match(PSEUDO_ELEMENT)?.[0] ?? "" };
      });
      return blocks.map((block) => {
        if (!block) return [];
        const namesPseudo = block.selector.search(PSEUDO_ELEMENT) >= 0;
        const isStyled = (/** @type {number} */ index) => {
          const { element, pseudo } = elements[index];
          return pseudo ? block.selector.includes(pseudo.slice(1)) : !namesPseudo || element?.matches(block.selector.replace(PSEUDO_ELEMENT, ":not(*)"));
        };
        return select(block.selector).flatMap((element) => indices.get(element) ?? []).filter(isStyled);
      });
    },

    /** Gives the length of each link, and watches them as `links`. @param {Link[]} links */
    watchLinks: (links) => watch("links", makeGauges(view, elements, links)),

    /** Gives the computed value of some elements' properties, and watches them as `styles`. @param {[number, string][]} wanted */
    watchStyles(wanted) {
      const styles = wanted.map(([index]) => {
        const { element, pseudo } = elements[index];
        return element && getComputedStyle(element, pseudo);
      });
      return watch("styles", () => wanted.map(([, name], at) => styles[at]?.getPropertyValue(name) ?? ""));
    },

    /** What is watched, as it is now. @param {string} kind */
    read: (kind) => watch(kind, watched[kind].read),

    /** For each trial, the index and the new value of all that it changes. @param {string} kind @param {Edits[]} trials */
    attempt(kind, trials) {
      const { read, resting } = watched[kind];
      return trials.map((edits) => {
        show(edits);
        const values = read();
        show(edits.map(([index]) => [index, blocks[index]?.css ?? ""]));
        return values.flatMap((value, index) => (value === resting[index] ? [] : [[index, value]]));
      });
    },

    /** @param {Edits} edits */
    apply(edits) {
      show(edits);
      for (const [index, css] of edits) Object.assign(blocks[index] ?? {}, { css });
    },

    /** The computed value of a property under each declaration. @param {[css: string, name: string][]} declarations */
    compute(declarations) {
      const probe = document.head.appendChild(document.createElement("meta"));
      const values = declarations.map(([css, name]) => ((probe.style.cssText = `all:initial;border-style:solid;${css}`), getComputedStyle(probe).getPropertyValue(name)));
      probe.remove();
      return values;
    },

    /** The longhands that differ between two texts, each with both values. @param {string} before @param {string} after */
    longhands(before, after) {
      const read = (/** @type {string} */ css) => {
        blank.cssText = css;
        return new Map([...blank].map((name) => [name, blank.getPropertyValue(name)]));
      };
      const old = read(before);
      return [...read(after)].filter(([name, value]) => value !== old.get(name)).map(([name, value]) => [name, old.get(name) ?? "", value]);
    },
  };
}
