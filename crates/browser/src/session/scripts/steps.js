// Finds the element of a step, and gets it ready for the input events that the renderer sends.

import { shortName } from "./dom.js";
import { isMasked } from "./privacy.js";

/** @import { makeWatch } from "./watch.js" */

/**
 * @typedef {object} Step
 * @property {"click" | "hover" | "focus" | "fill" | "press" | "select" | "scroll" | "wait"} action
 * @property {string} selector A CSS selector, or `text=` and an element's words. Empty if the step needs no element.
 * @property {number} pause Milliseconds on the page's clock.
 *
 * @typedef {{failure?: string, point?: {x: number, y: number}, wantsText?: boolean, isPassword?: boolean}} Prepared
 */

/** The words that a selector of the form `text=Sign in` asks for. */
export const wordsInSelector = (/** @type {string} */ selector) => /^text=(["']?)(.*)\1$/s.exec(selector)?.[2];

/**
 * @param {ReturnType<typeof makeWatch>} watch
 * @param {boolean} hasTouch
 */
export function makeSteps(watch, hasTouch) {
  // Fields whose value is picked, not typed.
  const PICKED = /^(color|date|datetime-local|month|range|time|week)$/;
  const listen = EventTarget.prototype.addEventListener;

  const plain = (/** @type {string} */ text) => text.replace(/\s+/g, " ").trim().toLowerCase();
  const wordsOf = (/** @type {Element} */ element) => plain((element.matches("input") ? element.getAttribute("value") : element.textContent) ?? "");

  /** A transparent element counts: a styled checkbox is often one. */
  const isVisible = (/** @type {Element} */ element) =>
    element.checkVisibility({ visibilityProperty: true }) && [...element.getClientRects()].some((box) => box.width > 0 && box.height > 0);

  /** The innermost visible elements that hold some words, first those that hold nothing else. */
  function withWords(/** @type {string} */ words) {
    const holders = new Set(watch.all("*").filter((element) => wordsOf(element).includes(words) && isVisible(element)));
    const innermost = [...holders].filter((element) => ![...element.children].some((child) => holders.has(child)));
    return [...innermost.filter((element) => wordsOf(element) === words), ...innermost];
  }

  /** @type {(selector: string) => HTMLElement[]} */
  function matching(selector) {
    const words = wordsInSelector(selector);
    return words === undefined ? watch.all(selector) : withWords(plain(words));
  }

  /** Where a person would point at an element, or what is in the way. @type {(element: HTMLElement) => Prepared} */
  function aimAt(element) {
    let cover;
    for (const block of /** @type {const} */ ([undefined, "center", "end", "start"])) {
      if (block) element.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
      const box = [...element.getClientRects()].find((box) => box.width > 0 && box.height > 0) ?? new DOMRect();
      const middle = (/** @type {number} */ from, /** @type {number} */ to, /** @type {number} */ end) => (Math.max(from, 0) + Math.min(to, end)) / 2;
      const point = { x: middle(box.left, box.right, innerWidth), y: middle(box.top, box.bottom, innerHeight) };
      cover = /** @type {Document | ShadowRoot} */ (element.getRootNode()).elementFromPoint(point.x, point.y);
      if (element.contains(cover) || cover?.closest("label")?.control === element) return { point };
    }
    return { failure: cover ? `${shortName(cover)} lies over it` : "it cannot be scrolled into view" };
  }

  /** @type {(element: HTMLElement) => Prepared} */
  function focus(element) {
    element.focus(/** @type {FocusOptions} */ ({ focusVisible: true }));
    return element.matches(":focus-within") ? {} : { failure: "it cannot take the focus" };
  }

  /** Tells the page of a value that was picked. The browser's own pickers take no input events. */
  function announce(/** @type {HTMLElement} */ element) {
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
    return {};
  }

  /** @type {(element: HTMLElement, text: string) => Prepared} */
  function fill(element, text) {
    const isInput = element instanceof HTMLInputElement;
    if (isInput && PICKED.test(element.type)) {
      element.focus();
      // A framework may have replaced the element's own setter, and would then see no change.
      Reflect.set(HTMLInputElement.prototype, "value", text, element);
      return element.value === text.toLowerCase() || element.value === text ? announce(element) : { failure: `the text is no ${element.type}` };
    }
    if (!element.matches(":read-write")) return { failure: "it is no field that can be typed in" };
    element.focus();
    if (isInput || element instanceof HTMLTextAreaElement) element.select();
    else getSelection()?.selectAllChildren(element);
    return { wantsText: true, isPassword: isMasked(element) };
  }

  /** @type {(element: HTMLElement, text: string) => Prepared} */
  function select(element, text) {
    if (!(element instanceof HTMLSelectElement)) return { failure: "it is no <select>; click a menu of the page's own making" };
    const options = [...element.options];
    const option = options.find(({ value }) => value === text) ?? options.find(({ label }) => plain(label) === plain(text));
    if (!option) return { failure: "it has no option with that value or label" };
    element.selectedIndex = option.index;
    return announce(element);
  }

  /** @type {(element: HTMLElement, step: Step, text: string) => Prepared} */
  function prepareElement(element, { action }, text) {
    if (action === "wait") return {};
    steps.anchor = element;
    if (action === "scroll") return element.scrollIntoView({ behavior: "instant" }), {};
    if (action !== "hover" && element.matches(":disabled")) return { failure: "it is disabled" };
    if (action === "fill") return fill(element, text);
    if (action === "select") return select(element, text);
    if (action === "focus" || action === "press") return focus(element);
    const aimed = watch.untracked(() => aimAt(element));
    steps.mouse = aimed.point;
    if (action === "click" && hasTouch && aimed.point) {
      steps.awaitsClick = true;
      listen.call(window, "click", () => (steps.awaitsClick = false), { capture: true, once: true });
    }
    return aimed;
  }

  const steps = {
    /** The element of the last step, by which a recording finds its scroll position again. @type {Element | undefined} */
    anchor: undefined,
    /** @type {Prepared["point"]} */
    mouse: undefined,
    /** Whether a tap has not become a click yet. The browser may first wait for a second tap. */
    awaitsClick: false,

    /** @type {(selector: string) => HTMLElement | undefined} */
    find: (selector) => watch.untracked(() => matching(selector).find(isVisible)),

    /** @type {(step: Step, text: string) => Prepared} */
    prepare(step, text) {
      watch.isMuted = false;
      if (!step.selector) return {};
      const element = steps.find(step.selector);
      if (element) return prepareElement(element, step, text);
      return { failure: matching(step.selector).length ? "its element is hidden" : "nothing matches" };
    },
  };
  // A document that a step led to has not seen that step.
  listen.call(window, "mousemove", (event) => event.isTrusted && (steps.mouse ??= { x: Reflect.get(event, "clientX"), y: Reflect.get(event, "clientY") }), true);
  return steps;
}
