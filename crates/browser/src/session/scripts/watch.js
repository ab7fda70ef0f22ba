// Records what the page does: what it changes, what it requests, and whether it reads its own layout.

import { keepNatives } from "./natives.js";
import { membersOf, spy, spyOnNew } from "./spy.js";
import { spyOnUnrecorded } from "./unrecorded.js";
/** @import { keepRealTime } from "./real.js" */
/** @import { makeClock } from "./clock.js" */

/** Every API through which a script can learn how wide the page is, by the name of its interface. */
const LAYOUT_READS = {
  window: "innerWidth outerWidth visualViewport getComputedStyle",
  Screen: "width availWidth orientation",
  Document: "elementFromPoint elementsFromPoint caretPositionFromPoint caretRangeFromPoint getAnimations",
  ShadowRoot: "elementFromPoint elementsFromPoint getAnimations",
  Element: `clientWidth clientHeight clientTop clientLeft scrollWidth scrollHeight scrollTop scrollLeft scroll scrollTo
    scrollBy scrollIntoView getBoundingClientRect getClientRects checkVisibility computedStyleMap getAnimations`,
  HTMLElement: "offsetWidth offsetHeight offsetTop offsetLeft offsetParent innerText outerText focus",
  HTMLDialogElement: "show showModal",
  HTMLImageElement: "width height x y naturalWidth naturalHeight currentSrc",
  Range: "getBoundingClientRect getClientRects",
  SVGGraphicsElement: "getBBox getCTM getScreenCTM",
  SVGGeometryElement: "getTotalLength getPointAtLength",
  SVGTextContentElement: "getComputedTextLength getSubStringLength getExtentOfChar",
  SVGLength: "value",
};

/**
 * @param {ReturnType<typeof keepRealTime>} real
 * @param {ReturnType<typeof makeClock>} clock
 */
export function makeWatch(real, clock) {
  // Real milliseconds to wait for a picture, font or video to become ready after the network has gone quiet.
  const MEDIA_WAIT = 3000;
  const listen = EventTarget.prototype.addEventListener;

  /** The document and its shadow roots, closed ones too. @type {Set<Document | ShadowRoot>} */
  const roots = new Set();
  /** When each picture, font or video was first found not to be ready. @type {WeakMap<object, number>} */
  const unreadySince = new WeakMap();

  const watch = {
    roots,
    /** How many times the document or its styles have changed. */
    changes: 0,
    /** When the last change came, by the page's clock. */
    changedAt: 0,
    /** How many requests the page's scripts have made. */
    requests: 0,
    /** Whether a script has read, or may be told, something that depends on the width. */
    measured: false,
    followsScrolling: false,
    /** Whether an observer waits for most of an element to be in view, so that a long scroll step could skip it. */
    needsShortSteps: false,
    /** Whether a canvas is painted from a worker, in real time. */
    hasOffscreenCanvas: false,
    /** Whether the page used storage that a reload in the same tab would still see. */
    hasStored: false,
    /** While set, the page's observers and scroll handlers are not called. */
    isMuted: false,
    /** How many times the page or a box has moved by scrolling. */
    scrolls: 0,
    /** The arguments of `matchMedia`. @type {Set<string>} */
    queries: new Set(),
    /** @type {((record: MutationRecord) => void) | undefined} */
    onAttribute: undefined,
    used: spyOnUnrecorded(),

    changed() {
      watch.changes += 1;
      watch.changedAt = clock.now();
    },
    addRoot(/** @type {Document | ShadowRoot} */ root) {
      if (watch.roots.has(root)) return;
      watch.roots.add(root);
      observe(root, { subtree: true, childList: true, attributeOldValue: true, characterDataOldValue: true });
    },
    /** The elements that match, in shadow trees too. @type {(selector: string) => any[]} */
    all: (selector) => untracked(() => [...roots].flatMap((root) => [...root.querySelectorAll(selector)])),
    untracked,
    /** Whether a picture, font or video that is not ready is still worth waiting for. */
    awaits(/** @type {object} */ media) {
      if (!unreadySince.has(media)) unreadySince.set(media, real.now());
      return real.now() - (unreadySince.get(media) ?? 0) < MEDIA_WAIT;
    },
  };

  /**
   * Runs our own code with the browser's own methods. Its layout reads do not count as the page's.
   * @template T
   * @param {() => T} action
   * @returns {T}
   */
  function untracked(action) {
    const { measured } = watch;
    natives.enter();
    try {
      return action();
    } finally {
      natives.leave();
      watch.measured = measured;
    }
  }

  /** Whether a mutation changed anything. Many scripts keep writing the value that is already there. */
  function isChange(/** @type {MutationRecord} */ record) {
    const { type, target, oldValue, addedNodes, removedNodes } = record;
    if (type === "characterData") return oldValue !== target.nodeValue;
    if (target instanceof Element && record.attributeName) {
      watch.onAttribute?.(record);
      return oldValue !== target.getAttributeNS(record.attributeNamespace, record.attributeName);
    }
    return addedNodes.length !== removedNodes.length || [...addedNodes].some((node, at) => !node.isEqualNode(removedNodes[at]));
  }
  const observer = new MutationObserver((records) => {
    if (records.filter(isChange).length) watch.changed();
  });

  const observe = observer.observe.bind(observer);

  listen.call(window, "scroll", () => (watch.scrolls += 1), true);

  // We resize and leave the page between views. A visitor does neither, so the page gets no events for them.
  const swallow = (/** @type {Event} */ event) => event.isTrusted && event.stopImmediatePropagation();
  for (const type of ["beforeunload", "pagehide", "visibilitychange"]) listen.call(window, type, swallow, true);
  if (window === top) for (const target of [window, visualViewport]) listen.call(target, "resize", swallow, true);
  for (const type of ["scroll", "scrollend"]) listen.call(window, type, (event) => watch.isMuted && swallow(event), true);

  for (const [owner, names] of Object.entries(LAYOUT_READS)) spy(membersOf(owner), names, () => (watch.measured = true));
  spy(window, "matchMedia", (list, _, [query]) => {
    watch.queries.add(String(query));
    watch.measured ||= /width|aspect|orientation|v[wim]/i.test(query);
    listen.call(list, "change", swallow);
  });
  spy(window, "scrollY pageYOffset", () => (watch.followsScrolling = true));
  spy(EventTarget.prototype, "addEventListener", (_, __, [type]) => {
    watch.followsScrolling ||= /^scroll/.test(type);
    watch.measured ||= /^(webkit)?(animation|transition|contentvisibility)/i.test(type);
  });
  spy(Element.prototype, "attachShadow", watch.addRoot);
  spy(CSSStyleSheet.prototype, "insertRule deleteRule replace replaceSync", watch.changed);
  spy(window, "fetch", () => (watch.requests += 1));
  spy(XMLHttpRequest.prototype, "send", () => (watch.requests += 1));
  spy(window, "indexedDB caches", () => (watch.hasStored = true));
  spy(HTMLCanvasElement.prototype, "transferControlToOffscreen", () => (watch.hasOffscreenCanvas = true));

  for (const name of ["IntersectionObserver", "ResizeObserver"]) {
    spyOnNew(name, (create, [callback, options]) => {
      watch.measured = true;
      watch.followsScrolling ||= name === "IntersectionObserver";
      const isStrict = [options?.threshold ?? 0].flat().some((part) => part > 0.5) || /-/.test(options?.rootMargin);
      watch.needsShortSteps ||= isStrict;
      /** @type {(entries: unknown, observer: unknown) => void} */
      const notify = (entries, observer) => watch.isMuted || callback.call(observer, entries, observer);
      return create([notify, options]);
    });
  }

  // Other windows and service workers would outlive the load that made them.
  Object.assign(window, { open: () => null, print() {}, close() {} });
  Object.assign(window.ServiceWorkerContainer?.prototype ?? {}, { register: () => new Promise(() => {}) });

  const natives = keepNatives();
  watch.addRoot(document);
  return Object.assign(watch, { natives });
}
