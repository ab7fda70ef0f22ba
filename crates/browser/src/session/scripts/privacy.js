// Tells what a capture does not show, so that it is not stored, and makes stand-ins that take the same room.
import { containersOf, hasArea, intersect, isShown, lineBoxesOf, lineageOf, parentOf } from "./dom.js";

/** @import { makeWatch } from "./watch.js" */

/**
 * @typedef {object} Scope What is compared.
 * @property {Element[]} ignored Elements that are ignored or masked.
 * @property {Element=} subject The one element that is captured.
 */

/** @typedef {"ignored" | "outside" | "hidden" | undefined} Privacy Why something is not shown. */

/** SVG elements whose content is drawn only where something refers to it. */
const DEFINITIONS = "defs,symbol,clipPath,mask,pattern,marker,filter,linearGradient,radialGradient";

/** @param {Scope} scope */
export function makePrivacy({ ignored, subject }) {
  const [masked, around] = [new Set(ignored), new Set(lineageOf(subject ?? null))];
  const subjectBox = subject?.getBoundingClientRect();
  /** @type {Map<Element | null, {isIgnored: boolean, isInside: boolean, isUnderCollapsed: boolean}>} */
  const inherited = new Map([[null, { isIgnored: false, isInside: !subject, isUnderCollapsed: false }]]);

  /** Whether a box clips all that is in it, as a closed panel or a text for screen readers does. */
  function isCollapsed(/** @type {Element} */ element) {
    const [{ overflowX, overflowY, display }, { width, height }] = [getComputedStyle(element), element.getBoundingClientRect()];
    const isBox = !/^(inline|contents)$/.test(display) && !element.contains(document.body);
    return isBox && ((overflowX !== "visible" && width <= 1) || (overflowY !== "visible" && height <= 1));
  }

  function stateOf(/** @type {Element} */ element) {
    const unknown = [];
    for (let at = /** @type {Element | null} */ (element); at && !inherited.has(at); at = parentOf(at)) unknown.push(at);
    for (const at of unknown.reverse()) {
      const parent = inherited.get(parentOf(at));
      inherited.set(at, {
        isIgnored: parent?.isIgnored || masked.has(at),
        isInside: parent?.isInside || at === subject,
        isUnderCollapsed: parent?.isUnderCollapsed || isCollapsed(at),
      });
    }
    return inherited.get(element);
  }

  /** An element without a box of its own is seen through the nearest one that has a box. */
  const boxedSelf = (/** @type {Element} */ element) =>
    element.closest("select") ?? lineageOf(element).find((holder) => getComputedStyle(holder).display !== "contents") ?? element;

  /** @type {(element: Element, boxes: () => DOMRect[]) => Privacy} */
  function privacyOf(element, boxes) {
    const state = stateOf(element);
    if (element.closest(`style,${DEFINITIONS}`)) return undefined;
    if (state?.isIgnored) return "ignored";
    if (!isShown(boxedSelf(element)) || (state?.isUnderCollapsed && containersOf(element).some(isCollapsed))) return "hidden";
    const overlaps = () => boxes().some((box) => subjectBox && hasArea(intersect(box, subjectBox)));
    return state?.isInside || overlaps() ? undefined : "outside";
  }

  return {
    ofElement: (/** @type {Element} */ element) =>
      around.has(element) || element.contains(document.body) ? undefined : privacyOf(element, () => [...boxedSelf(element).getClientRects()]),

    /** @type {(text: Text) => Privacy} */
    ofText(text) {
      const parent = parentOf(text);
      if (!parent || !text.data.trim() || parent.closest("style")) return undefined;
      const select = parent.closest("select");
      const found = privacyOf(parent, () => (select ? [...select.getClientRects()] : lineBoxesOf(text)));
      if (found || parent.closest(DEFINITIONS)) return found;
      if (select) return select.size > 1 || select.multiple || parent.matches(":checked") ? undefined : "hidden";
      return lineBoxesOf(text).length && !parent.matches("details:not([open])") ? undefined : "hidden";
    },
  };
}

/** Makes texts that say nothing, and that wrap and measure like those that they stand for. */
export function makeFiller() {
  // Letters of several widths, which no common font joins or kerns.
  const LETTERS = ["m", "n", "x", "i"];
  // Characters between any two of which a line may break. They are all one em wide.
  const IDEOGRAPHS = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u3001-\u3011\uff01-\uff5e]/gu;
  const context = new OffscreenCanvas(1, 1).getContext("2d");

  /** The letters whose widths come nearest to `goal`. @type {(goal: number, widths: number[]) => [string, number]} */
  function fit(goal, widths) {
    // Beyond a few of each other letter, the first does the rest.
    const counts = [0, 1, 2, 3, 4];
    let [best, least] = [[0, 0, 0, 1], Infinity];
    for (const others of counts.flatMap((n) => counts.flatMap((x) => counts.map((i) => [n, x, i])))) {
      const used = others.reduce((sum, count, at) => sum + count * widths[at + 1], 0);
      const all = [Math.max(Math.round((goal - used) / widths[0]), 0), ...others];
      const error = goal - used - all[0] * widths[0];
      if (Math.abs(error) < Math.abs(least) - 1e-3 && all.some(Boolean)) [best, least] = [all, error];
    }
    return [best.map((count, at) => LETTERS[at].repeat(count)).join(""), least];
  }

  return (/** @type {string} */ text, /** @type {Element} */ holder) => {
    const style = getComputedStyle(holder);
    if (!context || !parseFloat(style.fontSize)) return " ";
    context.font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    context.letterSpacing = style.letterSpacing.replace("normal", "0px");
    const cased = (/** @type {string} */ word) => ({ uppercase: word.toUpperCase(), lowercase: word.toLowerCase() })[style.textTransform] ?? word;
    const measure = (/** @type {string} */ word) => context.measureText(cased(word)).width;
    const widths = LETTERS.map(measure);
    let carried = 0;
    // A line may break after a hyphen, so hyphens stay.
    return text.replace(IDEOGRAPHS, "\u53e3").replace(/[^\s\u53e3-]+/gu, (word) => {
      const [letters, error] = fit(measure(word) + carried, widths);
      carried = error;
      return letters;
    });
  };
}

/** The values in the page's storage, and in its fields that do not show them. */
export function storedSecrets(/** @type {Pick<ReturnType<typeof makeWatch>, "all">} */ watch) {
  const fields = watch.all("input,textarea").filter((field) => field.type === "hidden" || isMasked(field)).map((field) => field.value);
  try {
    return [...fields, ...[localStorage, sessionStorage].flatMap((storage) => Object.values(storage))];
  } catch {
    return fields; // A sandboxed frame has no storage.
  }
}

/** Whether an element draws dots in place of its text. */
export const isMasked = (/** @type {Element} */ element) => getComputedStyle(element).getPropertyValue("-webkit-text-security") !== "none";

/**
 * The page's texts by whether a capture shows them, and its stored secrets.
 * @param {Pick<ReturnType<typeof makeWatch>, "all">} watch
 * @param {Scope} scope
 */
export function privateTexts(watch, scope) {
  const privacy = makePrivacy(scope);
  /** @type {Record<string, string[]>} */
  const texts = { shown: [], ignored: [], outside: [], hidden: [] };
  for (const element of watch.all(":not(script,style)")) {
    for (const node of element.childNodes) if (node instanceof Text && node.data.trim()) texts[privacy.ofText(node) ?? "shown"].push(node.data.trim());
  }
  return { ...texts, secrets: storedSecrets(watch) };
}
