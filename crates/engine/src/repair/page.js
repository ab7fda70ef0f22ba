// Tries edits to a page's CSS, and reports where that puts things. It is evaluated in a tab that gives no verdict.

import { lendRules, makeSwaps, namesClass } from "./classes.js";
/** @import { ClassSwap } from "./classes.js" */

/**
 * @typedef {{sheet: number, rule: number, css: string}} RulePlace
 * @typedef {{attribute: number, css: string}} AttributePlace
 * @typedef {{sheet: number, selector: string}} NewRulePlace
 * @typedef {RulePlace | AttributePlace | NewRulePlace | {swap: ClassSwap}} Place
 * @typedef {{style: {cssText: string}, owners: Element[] | null, selector: string}} Block
 * @typedef {{element: number, word: [number, number] | null}} ProbeRequest
 */

const PSEUDO_ELEMENT = /::[\w-]+(\([^)]*\))?|:(before|after|first-line|first-letter)\b/g;

/** @param {{subject: string | null, part: number}} view What is captured, if not the whole page. */
export function makeTrials(view) {
  const scratch = new CSSStyleSheet();
  const still = new CSSStyleSheet();
  still.replaceSync("*, ::before, ::after { transition: none !important }");
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, still];

  const sheets = [...readableSheets(document.styleSheets)];
  const rules = sheets.map((sheet) => [...styleRules(sheet)]);
  const styled = [...document.querySelectorAll("[style]")].map((element) => /** @type {HTMLElement} */ (element));
  const blank = document.createElement("i").style;
  /** @type {Map<string, Element[]>} */
  const found = new Map();
  const swaps = makeSwaps(rules.flat(), () => found.clear());
  /** @type {string[]} The classes that swaps would add, whose rules must stay. */
  let wantedClasses = [];
  /** @type {(Block | null)[]} */
  let blocks = [];
  /** @type {{element: Element | undefined, pseudo: string}[]} The layout's elements. */
  let elements = [];
  /** @type {(() => DOMRect)[]} */
  let probes = [];
  /** @type {number[]} */
  let resting = [];

  /** The elements that match, or that have a pseudo-element which does. One that cannot be read is taken to match. */
  function select(/** @type {string} */ selector) {
    let matches = found.get(selector);
    try {
      matches ??= [...document.querySelectorAll(selector.replace(PSEUDO_ELEMENT, ":not(x-none)"))];
    } catch {
      matches = [document.documentElement];
    }
    found.set(selector, matches);
    return matches;
  }

  /** The page's size with the part of the viewport that it leaves unfilled, and then each probe's box from the corner of what is captured. */
  function measure() {
    const scroller = document.scrollingElement ?? document.documentElement;
    const subject = view.subject ? select(view.subject)[view.part]?.getBoundingClientRect() : null;
    const [left, top] = subject ? [subject.x, subject.y] : [-scrollX, -scrollY];
    const isShort = !subject && scroller.scrollHeight <= innerHeight;
    const unfilled = isShort ? Math.min(0, document.documentElement.getBoundingClientRect().bottom - innerHeight) : 0;
    const boxes = [0, unfilled, subject?.width ?? scroller.scrollWidth, subject?.height ?? scroller.scrollHeight];
    for (const probe of probes) {
      const box = probe();
      boxes.push(box.x - left, box.y - top, box.width, box.height);
    }
    return boxes;
  }

  /**
   * What `read` gives while a block has other declarations.
   * @template T
   * @param {number} block @param {string} css @param {() => T} read
   */
  function withEdit(block, css, read) {
    const style = blocks[block]?.style;
    const before = style?.cssText ?? "";
    if (style) style.cssText = css;
    const result = read();
    if (style) style.cssText = kept.get(block) ?? before;
    return result;
  }
  /** @type {Map<number, string>} Each block's text. A browser cannot write every block back as it read it. */
  const kept = new Map();

  /** Whether a text gives the declarations that a block has. */
  function isSourceOf(/** @type {string} */ css, /** @type {CSSStyleDeclaration} */ style) {
    blank.cssText = css;
    return blank.cssText === style.cssText;
  }

  /** @param {Place} place @returns {Block | null} */
  function bindOne(place) {
    if ("swap" in place) {
      const owners = place.swap.selectors.flatMap((selector) => select(selector).slice(0, 1));
      return { style: swaps.bind(place.swap, owners), owners, selector: "" };
    }
    if ("attribute" in place) {
      const owner = styled[place.attribute];
      return owner && isSourceOf(place.css, owner.style) ? { style: owner.style, owners: [owner], selector: "" } : null;
    }
    const sheet = sheets[place.sheet];
    if (!sheet) return null;
    const rule = /** @type {CSSStyleRule | undefined} */ (
      "rule" in place ? rules[place.sheet][place.rule] : sheet.cssRules[sheet.insertRule(`${place.selector} {}`, sheet.cssRules.length)]
    );
    if (!rule || ("css" in place && !isSourceOf(place.css, rule.style))) return null;
    return { style: rule.style, owners: null, selector: appliesHere(rule) ? rule.selectorText : ":not(*)" };
  }

  return {
    sources: () => ({
      sheets: sheets.map(({ href, ownerNode }) => ({
        href,
        text: href ? "" : (ownerNode?.textContent ?? ""),
        viteFile: ownerNode instanceof Element ? ownerNode.getAttribute("data-vite-dev-id") : null,
      })),
      attributes: styled.map((element) => element.getAttribute("style")),
    }),

    /**
     * For each rule of a sheet that matches an element, its index in the page and in `selectors`, those of its source.
     * @param {number} sheet @param {string[]} selectors
     */
    used(sheet, selectors) {
      scratch.replaceSync(selectors.map((selector, index) => `${selector}{order:${index}}`).join("\n"));
      const written = [...styleRules(scratch)];
      let next = 0;
      return rules[sheet].flatMap((rule, index) => {
        const at = written.slice(next, next + 64).findIndex((other) => other.selectorText === rule.selectorText);
        next += at + 1;
        return at >= 0 && select(rule.selectorText).length > 0 ? [[index, Number(written[next - 1].style.order)]] : [];
      });
    },

    /** Selectors for the elements with text or a picture that no rule names. */
    unstyled() {
      const named = new Set(rules.flat().flatMap((rule) => (rule.selectorText.includes("*") ? [] : (found.get(rule.selectorText) ?? []))));
      const bare = [...document.querySelectorAll("body, body *")].filter((element) => !named.has(element) && !element.closest("svg") && element.checkVisibility());
      return [...new Set(bare.map((element) => (element.classList[0] ? `.${CSS.escape(element.classList[0])}` : CSS.escape(element.localName))))];
    },

    lendRules: (/** @type {string[]} */ names) => lendRules(sheets, rules.flat(), names),
    borrowRules: swaps.borrow,

    /** @param {Place[]} places */
    bind(places) {
      wantedClasses = places.flatMap((place) => ("swap" in place ? place.swap.wanted : []));
      blocks = places.map(bindOne);
      places.forEach((place, block) => kept.set(block, "css" in place ? place.css : ""));
    },

    /** Takes out the rules that match nothing, since the browser indexes a whole sheet again after each edit. */
    prune() {
      const bound = new Set(blocks.map((block) => block?.style));
      const isIdle = (/** @type {CSSRule} */ rule) =>
        rule instanceof CSSStyleRule && !bound.has(rule.style) && select(rule.selectorText).length === 0 && !wantedClasses.some((name) => namesClass(rule, name));
      const strip = (/** @type {CSSStyleSheet | CSSGroupingRule} */ holder) => {
        for (const [index, rule] of [...[...holder.cssRules].entries()].reverse()) {
          if (isIdle(rule)) holder.deleteRule(index);
          else if (rule instanceof CSSMediaRule) strip(rule);
        }
      };
      sheets.forEach(strip);
    },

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
        const isStyled = (/** @type {number} */ index) => {
          const { element, pseudo } = elements[index];
          if (pseudo) return block.selector.includes(pseudo.slice(1));
          return !/:(before|after)\b/.test(block.selector) || element?.matches(block.selector);
        };
        return (block.owners ?? select(block.selector)).flatMap((element) => indices.get(element) ?? []).filter(isStyled);
      });
    },

    /** Chooses what `attempt` measures: elements, or the word at a place in one. @param {ProbeRequest[]} requests */
    watch(requests) {
      /** @type {Map<Element, {range: Range, box: DOMRect}[]>} */
      const words = new Map();
      probes = requests.map(({ element: index, word }) => {
        const { element, pseudo } = elements[index];
        if (!element) return () => new DOMRect();
        if (pseudo) return () => pseudoElementBox(element, pseudo);
        if (!word) return () => element.getBoundingClientRect();
        if (element.matches("input, select, textarea")) return () => fieldTextBox(element);
        const own = words.get(element) ?? wordsOf(element);
        words.set(element, own);
        const corner = element.getBoundingClientRect();
        const [x, y] = [corner.x + word[0], corner.y + word[1]];
        const gap = (/** @type {DOMRect} */ box) => Math.max(box.left - x, x - box.right, 0) + Math.abs(box.top + box.height / 2 - y);
        const nearest = own.reduce((best, next) => (gap(next.box) < gap(best.box) ? next : best), own[0])?.range ?? element;
        return () => nearest.getBoundingClientRect();
      });
      return (resting = measure());
    },

    /** The boxes that an edit moves, each as its index and four numbers. @param {number} block @param {string} css */
    attempt(block, css) {
      const boxes = withEdit(block, css, measure);
      const moved = [];
      for (let at = 0; at < boxes.length; at += 4) {
        const box = boxes.slice(at, at + 4);
        if (box.some((edge, side) => Math.abs(edge - resting[at + side]) > 0.01)) moved.push([at / 4, box]);
      }
      return moved;
    },

    /** Whether an edit changes a property of an element. @param {number} block @param {string} css @param {number} index @param {string} name */
    reaches(block, css, index, name) {
      const { element, pseudo } = elements[index];
      const read = () => element && getComputedStyle(element, pseudo).getPropertyValue(name);
      return read() !== withEdit(block, css, read);
    },

    /** @param {number} block @param {string} css */
    apply(block, css) {
      kept.set(block, css);
      withEdit(block, css, () => null);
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

/**
 * The sheets that a script may read, each after those that it imports.
 * @param {Iterable<CSSStyleSheet | null>} sheets
 * @returns {Generator<CSSStyleSheet>}
 */
function* readableSheets(sheets) {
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

/** @param {CSSStyleSheet | CSSGroupingRule} holder @returns {Generator<CSSStyleRule>} */
function* styleRules(holder) {
  for (const rule of holder.cssRules) {
    if (rule instanceof CSSStyleRule) yield rule;
    else if (rule instanceof CSSGroupingRule) yield* styleRules(rule);
  }
}

/** Whether the media queries around a rule hold at this width. @param {CSSRule} rule @returns {boolean} */
function appliesHere(rule) {
  const media = rule instanceof CSSMediaRule ? rule.media : rule.parentRule ? null : rule.parentStyleSheet?.media;
  return (!media?.length || matchMedia(media.mediaText).matches) && (!rule.parentRule || appliesHere(rule.parentRule));
}

/**
 * A box that moves and grows as a pseudo-element's does, which a script cannot measure.
 * @param {Element} element @param {string} pseudo
 */
function pseudoElementBox(element, pseudo) {
  const [host, style] = [element.getBoundingClientRect(), getComputedStyle(element, pseudo)];
  const sum = (/** @type {string[]} */ ...names) => names.reduce((total, name) => total + (parseFloat(style.getPropertyValue(name)) || 0), 0);
  const follows = pseudo === "::after" && style.position !== "absolute";
  const [width, height] = [sum("width", "padding-left", "padding-right") || sum("font-size"), sum("height", "padding-top", "padding-bottom") || sum("font-size")];
  return new DOMRect((follows ? host.right - width : host.x) + sum("left", "margin-left"), (follows ? host.bottom - height : host.y) + sum("top", "margin-top"), width, height);
}

/** The same for the text in a form field. @param {Element} field */
function fieldTextBox(field) {
  const [box, style] = [field.getBoundingClientRect(), getComputedStyle(field)];
  const inset = (/** @type {string} */ side) => parseFloat(style.getPropertyValue(`padding-${side}`)) + parseFloat(style.getPropertyValue(`border-${side}-width`));
  const [left, right, top, bottom] = [box.left + inset("left"), box.right - inset("right"), box.top + inset("top"), box.bottom - inset("bottom")];
  const size = parseFloat(style.fontSize);
  const x = style.textAlign === "center" ? (left + right) / 2 : style.textAlign === "right" ? right : left + parseFloat(style.textIndent);
  return new DOMRect(x, field.localName === "textarea" ? top : (top + bottom - size) / 2, size, size);
}

/** The words in an element's own text. @param {Element} element */
function wordsOf(element) {
  const texts = [...element.childNodes].filter((node) => node instanceof Text);
  return texts.flatMap((text) =>
    [...text.data.matchAll(/[^\s\u2e80-\uffff-]+-?|\S/gu)].map(({ index, 0: word }) => {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      return { range, box: range.getBoundingClientRect() };
    }),
  );
}
