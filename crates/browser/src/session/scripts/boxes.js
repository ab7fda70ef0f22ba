// Finds the boxes that scroll, and brings one part of a box after another into view, for the renderer to capture.
import { clipBy, containersOf, hasArea, intersect, isShown, lineageOf, paddingBoxOf, pageScroller, restoreAttribute, scaleOf, shortName, viewportOverflowSource } from "./dom.js";

/** @import { Edges } from "./dom.js" */
/** @import { makeReveal } from "./reveal.js" */
/** @import { makeWatch } from "./watch.js" */

/**
 * A *target* is an element whose whole content is to be captured: a box that scrolls, an element inside one, or a frame
 * that holds one. Places in a target count from the top left corner of its content, whichever way it is written.
 * Other places are in the whole page, or in a frame in its viewport.
 * @param {ReturnType<typeof makeWatch>} watch
 * @param {ReturnType<typeof makeReveal>} reveal
 */
export function makeBoxes(watch, reveal) {
  // CSS pixels of overflow that only come from rounding.
  const ROUNDING = 1;
  // Farther than any box scrolls.
  const FAR = 1e9;
  /** @type {{element: Element, isScrolled: boolean, start?: {x: number, y: number}, text?: string | null}[]} */
  const targets = [];
  /** What puts the page back as it was, latest last. @type {(() => void)[]} */
  let undo = [];

  const isPage = (/** @type {Element} */ element) => element === pageScroller();
  const viewport = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });
  const windowOf = (/** @type {Element} */ scroller) => (isPage(scroller) ? viewport() : paddingBoxOf(scroller));
  const offset = () => (window === top ? { x: scrollX, y: scrollY } : { x: 0, y: 0 });
  const boundsOf = (/** @type {Edges} */ { left, top, right, bottom }) => ({
    x: left + offset().x,
    y: top + offset().y,
    width: Math.max(right - left, 0),
    height: Math.max(bottom - top, 0),
  });

  /** How far a person can scroll an element, across and down. */
  function rangeOf(/** @type {Element} */ element) {
    const [across, down] = [element.scrollWidth - element.clientWidth, element.scrollHeight - element.clientHeight];
    if (Math.max(across, down) <= ROUNDING) return { across: 0, down: 0 };
    const { overflowX, overflowY } = getComputedStyle(isPage(element) ? viewportOverflowSource() : element);
    const scrolls = (/** @type {string} */ overflow) => (isPage(element) ? /visible|auto|scroll/ : /auto|scroll/).test(overflow);
    return { across: across > ROUNDING && scrolls(overflowX) ? across : 0, down: down > ROUNDING && scrolls(overflowY) ? down : 0 };
  }

  function scrolls(/** @type {Element} */ element) {
    const { across, down } = rangeOf(element);
    if (across + down === 0) return false;
    // The top page is captured whole, unless it draws only what is in view.
    if (isPage(element)) return window !== top || reveal.virtualLists.has(element);
    return element !== document.documentElement && element !== viewportOverflowSource();
  }

  /** The boxes that a person scrolls to bring an element into view, from the inside out. */
  function scrollersAround(/** @type {Element} */ element) {
    if (isPage(element)) return [];
    return [...containersOf(element).filter((container) => container !== element), ...(window === top ? [] : [pageScroller()])].filter(scrolls);
  }

  /** @type {(scroller: Element, left: number, top: number) => void} */
  const jump = (scroller, left, top) => scroller.scrollTo({ left, top, behavior: "instant" });

  /** @type {(element: Element, styles: Record<string, string>) => void} */
  function restyle(element, styles) {
    const before = element.getAttribute("style");
    undo.push(() => restoreAttribute(element, "style", before));
    for (const [name, value] of Object.entries({ transition: "none", ...styles })) Reflect.get(element, "style")?.setProperty(name, value, "important");
  }

  /** Takes away what would hide the same part of a box at every stop: sticky rows, round corners, and what floats over it. */
  function clear(/** @type {Element} */ element, /** @type {Element[]} */ scrollers) {
    const outermost = scrollers.at(-1) ?? element;
    const [area, lineage] = [windowOf(outermost), lineageOf(element)];
    const covers = (/** @type {Edges} */ box) => box.left <= area.left && box.top <= area.top && box.right >= area.right && box.bottom >= area.bottom;
    for (const other of watch.all("*")) {
      const { position } = getComputedStyle(other);
      if (!/sticky|fixed|absolute/.test(position) || lineage.includes(other)) continue;
      const isInside = lineageOf(other).includes(outermost) && position !== "fixed";
      const box = other.getBoundingClientRect();
      if (isInside && position === "sticky") restyle(other, { position: "relative", inset: "auto" });
      // What covers all of the box is its backdrop, or a veil through which it is seen.
      else if (!isInside && hasArea(intersect(box, area)) && !covers(box)) restyle(other, { opacity: "0" });
    }
    for (const scroller of scrollers) restyle(scroller, { "scroll-snap-type": "none", "border-radius": "0", "mask-image": "none" });
  }

  /** The scroll position at which a box shows its top left corner. It is negative where the box starts from another one. */
  function startOf(/** @type {Element} */ scroller) {
    const [{ scrollLeft, scrollTop }, range] = [scroller, rangeOf(scroller)];
    jump(scroller, range.across ? -FAR : scrollLeft, range.down ? -FAR : scrollTop);
    const start = { x: scroller.scrollLeft, y: scroller.scrollTop };
    jump(scroller, scrollLeft, scrollTop);
    return start;
  }

  /** A target's whole content, in the viewport. @type {(target: (typeof targets)[0]) => Edges} */
  function contentOf({ element, isScrolled, start = { x: 0, y: 0 } }) {
    if (element instanceof HTMLIFrameElement && !isScrolled) {
      const [box, style] = [paddingBoxOf(element), getComputedStyle(element)];
      return { ...box, left: box.left + parseFloat(style.paddingLeft), top: box.top + parseFloat(style.paddingTop) };
    }
    if (!isScrolled) return element.getBoundingClientRect();
    const [box, range, scale] = [windowOf(element), rangeOf(element), scaleOf(element)];
    const [left, top] = [box.left - (element.scrollLeft - start.x) * scale, box.top - (element.scrollTop - start.y) * scale];
    return { left, top, right: left + box.right - box.left + range.across * scale, bottom: top + box.bottom - box.top + range.down * scale };
  }

  /** @type {(element: Element, isScrolled: boolean) => number} */
  const addTarget = (element, isScrolled) => targets.push({ element, isScrolled }) - 1;

  const calls = {
    /** The boxes in the document, or in `subject` and itself, that a person can scroll. The ignored ones are left out. */
    list(/** @type {Element | undefined} */ subject, /** @type {Element[]} */ ignored) {
      const isWanted = (/** @type {Element[]} */ lineage) => (!subject || lineage.includes(subject)) && !lineage.some((element) => ignored.includes(element));
      const found = watch.all("*").filter((element) => scrolls(element) && isShown(element) && isWanted(lineageOf(element)));
      return found.flatMap((element) => {
        const outermost = scrollersAround(element).at(-1) ?? element;
        const place = isPage(outermost) ? viewport() : intersect(outermost.getBoundingClientRect(), clipBy(containersOf(outermost).slice(1)));
        const { across, down } = rangeOf(element);
        const name = isPage(element) && window === top ? "the page" : shortName(element);
        const bounds = boundsOf(isPage(element) ? viewport() : element.getBoundingClientRect());
        return hasArea(place) && bounds.width && bounds.height ? { target: addTarget(element, true), name, bounds, place: boundsOf(place), across, down, isPage: isPage(element) } : [];
      });
    },

    /** Makes a target of an element of which a box around it hides a part. */
    targetIfClipped(/** @type {Element} */ element) {
      const [box, clip] = [element.getBoundingClientRect(), clipBy(scrollersAround(element))];
      const overhang = Math.max(clip.left - box.left, clip.top - box.top, box.right - clip.right, box.bottom - clip.bottom);
      return overhang > ROUNDING ? addTarget(element, false) : null;
    },

    /** Makes a target of a frame, unless it is hidden. */
    frameTarget: (/** @type {HTMLIFrameElement} */ frame) =>
      isShown(frame) ? { target: addTarget(frame, false), name: shortName(frame), canScroll: frame.getAttribute("scrolling") !== "no" } : null,

    /** Gets a target ready to be scrolled, until `end`. */
    begin(/** @type {number} */ index) {
      const target = targets[index];
      const scrollers = [...(target.isScrolled ? [target.element] : []), ...scrollersAround(target.element)];
      for (const scroller of scrollers) {
        const { scrollLeft, scrollTop } = scroller;
        undo.push(() => jump(scroller, scrollLeft, scrollTop));
      }
      if (scrollers.length) clear(target.element, scrollers);
      if (target.isScrolled) target.start = startOf(target.element);
      target.text = target.element.textContent;
    },

    /** Scrolls a place in a target as near to the top left corner of each box as it goes. Says whether the page may react. */
    scrollTo(/** @type {number} */ index, /** @type {number} */ x, /** @type {number} */ y) {
      const target = targets[index];
      const scrollers = [...(target.isScrolled ? [target.element] : []), ...scrollersAround(target.element)];
      for (const scroller of scrollers) {
        const [content, range, scale] = [contentOf(target), rangeOf(scroller), scaleOf(scroller)];
        // A box may reach beyond one that clips it and does not scroll.
        const clip = isPage(scroller) ? viewport() : clipBy(containersOf(scroller).filter((container) => container === scroller || !scrolls(container)));
        const box = scroller === scrollers.at(-1) ? clip : windowOf(scroller);
        const [across, down] = [content.left + x - box.left, content.top + y - box.top].map((distance) => Math.floor(distance / scale + 0.01));
        jump(scroller, scroller.scrollLeft + (range.across ? across : 0), scroller.scrollTop + (range.down ? down : 0));
      }
      return watch.followsScrolling || scrollers.some((scroller) => Reflect.get(scroller, "onscroll"));
    },

    /** Where a target's content lies now, and the part of it that is in view. */
    locate(/** @type {number} */ index) {
      const target = targets[index];
      const [content, { element, isScrolled }] = [contentOf(target), target];
      const clip = isPage(element) ? viewport() : clipBy(containersOf(element).slice(isScrolled ? 0 : 1));
      const visible = intersect(content, window === top ? clip : intersect(clip, viewport()));
      const isScripted = target.text !== undefined && target.text !== element.textContent;
      return { content: boundsOf(content), visible: boundsOf(visible), isScripted };
    },

    /** Puts every box and style back. Says whether the page may react. */
    end() {
      undo.toReversed().forEach((action) => action());
      undo = [];
      return watch.followsScrolling;
    },
  };
  return calls;
}

/** Whether the page is longer than its viewport, and a person cannot scroll to the rest. */
export function isScrollLocked() {
  // CSS pixels. Less than a line of text is hidden below this.
  const HIDDEN = 16;
  return pageScroller().scrollHeight > innerHeight + HIDDEN && /hidden|clip/.test(getComputedStyle(viewportOverflowSource()).overflowY);
}
