// Shows what a visitor would only see by scrolling: skipped content, inner scrollers, and what appears on the way.

import { isShown, pageScroller, parentOf, restoreAttribute } from "./dom.js";

/** @import { makeWatch } from "./watch.js" */

/** @param {ReturnType<typeof makeWatch>} watch */
export function makeReveal(watch) {
  // An inner scroller that covers this fraction of the viewport holds the main content, and is unrolled.
  const MAIN_SHARE = 0.5;


  /** @type {(element: Element, styles: Record<string, string>) => void} */
  function force(element, styles) {
    if (!reveal.ownStyles.has(element)) reveal.ownStyles.set(element, element.getAttribute("style"));
    for (const [name, value] of Object.entries(styles)) Reflect.get(element, "style")?.setProperty(name, value, "important");
    reveal.hasAltered = true;
  }

  /** How much of an element's content lies below its box. */
  function overflow(/** @type {Element} */ element) {
    const inner = element instanceof HTMLIFrameElement ? element.contentDocument?.scrollingElement : element;
    return inner ? inner.scrollHeight - inner.clientHeight : 0;
  }

  /** @type {(element: Element, style: CSSStyleDeclaration) => boolean} */
  function isMainScroller(element, style) {
    const scrolls = element instanceof HTMLIFrameElement || /auto|scroll/.test(style.overflowY);
    if (!scrolls || element === document.documentElement || reveal.virtualLists.has(element) || overflow(element) <= 1 || !isShown(element)) return false;
    if (element === document.body && getComputedStyle(document.documentElement).overflow === "visible") return false;
    const box = element.getBoundingClientRect();
    const area = (Math.min(box.right, innerWidth) - Math.max(box.left, 0)) * Math.min(box.height, innerHeight);
    return area >= MAIN_SHARE * innerWidth * innerHeight;
  }

  /** Makes a scroller as tall as its content, and everything around it that much taller. */
  function unroll(/** @type {Element} */ scroller) {
    const height = (/** @type {Element} */ element) => parseFloat(getComputedStyle(element).height);
    const extra = overflow(scroller);
    reveal.hasUnrolled = true;
    /** @type {[Element, number][]} */
    const around = [];
    for (let element = /** @type {Element | null} */ (scroller); element; element = parentOf(element)) {
      around.push([element, height(element) + extra]);
    }
    const bottom = scroller.getBoundingClientRect().bottom + scrollY + extra;
    const children = [...scroller.children].map((child) => /** @type {const} */ ([child, height(child)]));
    const still = { transition: "none" };
    for (const [element, pixels] of around) if (pixels) force(element, { ...still, "min-height": `${pixels}px` });
    // Children that were as tall as the scroller must not grow with it.
    for (const [child, pixels] of children.filter(([child, pixels]) => Math.abs(height(child) - pixels) > 1)) {
      force(child, { ...still, "min-height": `${pixels}px`, "max-height": `${pixels}px` });
    }
    if (pageScroller().scrollHeight < bottom) force(document.documentElement, { "min-height": `${bottom}px` });
  }

  /** Whether an element goes along when the page scrolls. */
  function isFixed(/** @type {Element | null} */ element) {
    while (element && !/fixed|sticky/.test(getComputedStyle(element).position)) element = parentOf(element);
    return element !== null && element.getBoundingClientRect().height * element.clientWidth < MAIN_SHARE * innerWidth * innerHeight;
  }

  /** @typedef {Map<Element, Map<string, string | null>>} Attributes */
  /** @type {(element: Element, values: Map<string, string | null>) => void} */
  function restore(element, values) {
    for (const [name, value] of values) restoreAttribute(element, name, value);
  }

  /** How much of an element and of what it holds is drawn. */
  const countShown = (/** @type {Element} */ element) => [element, ...element.querySelectorAll("*")].filter(isShown).length;

  const reveal = {
    /** Whether we changed the page in a way that suits this width alone. */
    hasAltered: false,
    hasUnrolled: false,
    /** The scrollers that hold only the rows that are in view, and so cannot be unrolled. @type {Set<Element>} */
    virtualLists: new Set(),
    /** The `style` attributes of the elements that we changed, as the page wrote them. @type {Map<Element, string | null>} */
    ownStyles: new Map(),

    /** Finds declared shadow trees, and has content drawn that the browser would skip. Returns the main scrollers. */
    uncover: () =>
      watch.untracked(() => {
        const scrollers = [];
        const skipped = [];
        for (const root of watch.roots) {
          for (const element of root.querySelectorAll("*")) {
            if (element.shadowRoot) watch.addRoot(element.shadowRoot);
            const style = getComputedStyle(element);
            if (style.contentVisibility === "auto") skipped.push(element);
            if (window === top && isMainScroller(element, style)) scrollers.push(element);
          }
        }
        for (const element of skipped) force(element, { "content-visibility": "visible", contain: "content" });
        return scrollers;
      }),

    unroll: (/** @type {Element[]} */ scrollers) => watch.untracked(() => scrollers.toReversed().forEach(unroll)),

    /** Follows a scroll through the page, so that its end can keep what came into view and undo the rest. */
    follow() {
      /** What scrolling changed, with the values from before. @type {Attributes} */
      const before = new Map();
      /** The same attributes while their element was in view. @type {Map<Element, [number, Map<string, string | null>]>} */
      const inView = new Map();
      watch.onAttribute = ({ target, attributeName: name, oldValue }) => {
        if (!(target instanceof Element) || !name || !/^(class|style|hidden|data-.*)$/.test(name)) return;
        const values = before.get(target) ?? new Map();
        if (!values.has(name)) before.set(target, values.set(name, oldValue));
      };
      return {
        look() {
          for (const [element, values] of before) {
            const box = element.getBoundingClientRect();
            if (box.bottom <= 0 || box.top >= innerHeight || element.contains(document.body) || isFixed(element)) continue;
            const shown = countShown(element);
            if (shown < (inView.get(element)?.[0] ?? 1)) continue;
            inView.set(element, [shown, new Map([...values.keys()].map((name) => [name, element.getAttribute(name)]))]);
          }
        },
        end() {
          watch.onAttribute = undefined;
          for (const [element, [shown, values]] of inView) {
            if (element.getBoundingClientRect().top > innerHeight / 2 && countShown(element) < shown) restore(element, values);
          }
          for (const [element, values] of before) {
            if (element.matches("img,picture,video,iframe") || !isFixed(element)) continue;
            restore(element, values);
          }
        },
      };
    },
  };
  return reveal;
}
