// Finds what a step brought up and the page then took away again, such as a toast.
import { isShown, pageScroller, parentOf } from "./dom.js";

/** @import { makeClock } from "./clock.js" */
/** @import { makeWatch } from "./watch.js" */

/**
 * What the page shows: a key for each different text and look, and whether it lies over most of the viewport.
 * @typedef {Map<string, boolean>} Look
 */

/**
 * @param {ReturnType<typeof makeWatch>} watch
 * @param {ReturnType<typeof makeClock>} clock
 * @param {string[]} ignore Selectors of what does not count.
 */
export function makeTransients(watch, clock, ignore) {
  // Milliseconds for which something must stay to be meant for reading.
  const READABLE = 500;
  /** The look before the step. There is none in a document that the step led to. @type {Look | undefined} */
  let before;
  /** Each look since `start`, with the time at which it began. @type {{look: Look, since: number}[] | undefined} */
  let phases;
  let startedAt = 0;
  let changesSeen = -1;

  /** @returns {Look} */
  function currentLook() {
    const [look, fixed, ignored] = [new Map(), new Set(), new Set(ignore.flatMap(watch.all))];
    const { scrollWidth, scrollHeight } = pageScroller();
    for (const element of watch.all("*")) {
      const [parent, style] = [parentOf(element), getComputedStyle(element)];
      if (style.position === "fixed" || fixed.has(parent)) fixed.add(element);
      if (ignored.has(parent)) ignored.add(element);
      if (ignored.has(element) || !isShown(element)) continue;
      const { left, top, right, bottom, width, height } = element.getBoundingClientRect();
      const isInPage = fixed.has(element) ? left < innerWidth && top < innerHeight && bottom > 0 : left < scrollWidth && top + scrollY < scrollHeight && bottom + scrollY > 0;
      if (!isInPage || right <= 0 || width <= 1 || height <= 1) continue;
      const text = [...element.childNodes].map((node) => (node instanceof Text ? node.data.trim() : "")).join("");
      const isOverlay = /fixed|absolute/.test(style.position) && width * height > (innerWidth * innerHeight) / 2 && !/^rgba\(.*, 0\)$/.test(style.backgroundColor);
      const key = [element.localName, text, style.color, style.backgroundColor, style.borderColor, element.getAttribute("src"), isOverlay].join();
      look.set(key, isOverlay);
    }
    return look;
  }

  /** The keys of a look that neither the page before the step nor `other` has. @type {(look: Look, other: Look) => string[]} */
  const beyond = (look, other) => [...look.keys()].filter((key) => !other.has(key) && !before?.has(key));

  return {
    /** Call this before a step acts. */
    noteLookBefore: () => void (before = watch.untracked(currentLook)),

    /** Follows the page's looks until `finish`. */
    start: () => void ([phases, changesSeen, startedAt] = [[], -1, clock.now()]),

    isFollowing: () => phases !== undefined,

    /** Call this whenever the page's clock is about to move on, and when the page has come to rest. */
    observe() {
      if (!phases || changesSeen === watch.changes) return;
      changesSeen = watch.changes;
      const [look, last] = [watch.untracked(currentLook), phases.at(-1)?.look];
      if (last?.size !== look.size || [...look.keys()].some((key) => !last?.has(key))) phases.push({ look, since: Math.max(watch.changedAt, startedAt) });
    },

    /**
     * How long after `start` the page showed the most of what the step brought, if it has lost some of that since and
     * gained nothing. A cover over most of the viewport does not count: it hides more than it shows.
     */
    finish() {
      const seen = phases ?? [];
      phases = undefined;
      const index = seen.slice(0, -1).findIndex(({ look, since }, at) => {
        const lost = beyond(look, seen[seen.length - 1].look);
        const bringsMore = seen.slice(at + 1).some((later) => beyond(later.look, look).length > 0);
        return seen[at + 1].since - since >= READABLE && lost.length > 0 && !lost.some((key) => look.get(key)) && !bringsMore;
      });
      return index < 0 ? undefined : Math.floor((seen[index].since + seen[index + 1].since) / 2) - startedAt;
    },
  };
}
