// Notes what the page does: what it changes, what it waits for, and whether it looks at its own layout.

/** @import { keepRealTime } from "./real.js" */
/** @import { makeClock } from "./clock.js" */

/** Everything through which a script can learn how wide the page is, by its owner's name. */
const MEASURES = {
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

/** Calls whose promise is kept in real time, off the page's clock. */
const PROMISES = {
  window: "createImageBitmap",
  Blob: "text arrayBuffer bytes",
  CacheStorage: "open match",
  Cache: "match put add addAll",
  FontFace: "load",
  HTMLImageElement: "decode",
  ReadableStreamDefaultReader: "read",
  Response: "json text blob arrayBuffer bytes formData",
  Scheduler: "postTask yield",
  SubtleCrypto: "digest decrypt encrypt importKey deriveKey deriveBits sign verify",
  WebAssembly: "compile compileStreaming instantiate instantiateStreaming",
};

/**
 * @param {ReturnType<typeof keepRealTime>} real
 * @param {ReturnType<typeof makeClock>} clock
 */
export function makeWatch(real, clock) {
  // How long, in real milliseconds, work off the page's clock is waited for.
  const PATIENCE = 3000;
  const listen = EventTarget.prototype.addEventListener;

  /** The document and its shadow roots, closed ones too. @type {Set<Document | ShadowRoot>} */
  const roots = new Set();

  const watch = {
    roots,
    changes: 0,
    /** When the last change came, by the page's clock. */
    changedAt: 0,
    requests: 0,
    /** Whether a script has read or may be told something that depends on the width. */
    measured: false,
    followsScrolling: false,
    /** Whether an observer waits for most of an element to be in view. */
    needsShortSteps: false,
    /** Whether something can change the page at any real moment. */
    hasOutsideSource: false,
    /** Whether the page left something behind that only a new tab is free of. */
    hasStored: false,
    /** While set, the page's observers and scroll handlers are told nothing. */
    hushed: false,
    /** @type {Set<string>} */
    queries: new Set(),
    /** @type {((record: MutationRecord) => void) | undefined} */
    onAttribute: undefined,

    changed() {
      watch.changes += 1;
      watch.changedAt = clock.now();
    },
    addRoot(/** @type {Document | ShadowRoot} */ root) {
      if (watch.roots.has(root)) return;
      watch.roots.add(root);
      observer.observe(root, { subtree: true, childList: true, attributeOldValue: true, characterDataOldValue: true });
    },
    /** The elements that match, in shadow trees too. @type {(selector: string) => any[]} */
    all: (selector) => [...roots].flatMap((root) => [...root.querySelectorAll(selector)]),
    /** Runs code of ours, whose look at the layout is not the page's. @type {<T>(work: () => T) => T} */
    unseen(work) {
      const { measured } = watch;
      try {
        return work();
      } finally {
        watch.measured = measured;
      }
    },
    /** Whether to wait on for something that is not ready: yes, until patience with it runs out. */
    awaits(/** @type {object} */ thing) {
      if (!since.has(thing)) since.set(thing, real.now());
      return real.now() - (since.get(thing) ?? 0) < PATIENCE;
    },
    isWaiting: () => [...pending].filter(watch.awaits).length > 0,
  };

  /** @type {WeakMap<object, number>} */
  const since = new WeakMap();
  /** @type {Set<object>} */
  const pending = new Set();

  /** Starts a wait, and returns what ends it. */
  function begin() {
    const wait = {};
    pending.add(wait);
    return () => void pending.delete(wait);
  }

  /** Whether a write left something other than it found. */
  function isChange(/** @type {MutationRecord} */ record) {
    const { type, target, oldValue, addedNodes, removedNodes } = record;
    if (type === "characterData") return oldValue !== target.nodeValue;
    if (target instanceof Element && record.attributeName) {
      watch.onAttribute?.(record);
      return oldValue !== target.getAttributeNS(record.attributeNamespace, record.attributeName);
    }
    return addedNodes.length !== removedNodes.length || [...addedNodes].some((node, at) => !node.isEqualNode(removedNodes[at]));
  }
  const observer = new MutationObserver((records) => records.filter(isChange).length && watch.changed());

  /**
   * Has `after` called with the result of each use of a method or getter. Those that the browser lacks are left out.
   * @type {(owner: string, names: string, after: (result: any, self: any, args: any[]) => unknown) => void}
   */
  function spy(owner, names, after) {
    const named = Reflect.get(window, owner);
    const holder = named?.prototype ?? named ?? {};
    for (const name of names.split(/\s+/)) {
      const about = Object.getOwnPropertyDescriptor(holder, name);
      const original = about?.get ?? about?.value;
      if (typeof original !== "function") continue;
      const spied = new Proxy(original, {
        apply(target, self, args) {
          const result = Reflect.apply(target, self, args);
          after(result, self, args);
          return result;
        },
      });
      Object.defineProperty(holder, name, about?.get ? { get: spied } : { value: spied });
    }
  }

  /** @type {(name: string, make: (create: (args: any[]) => any, args: any[]) => any) => void} */
  function spyOnNew(name, make) {
    const original = Reflect.get(window, name);
    /** @type {ProxyHandler<any>} */
    const handler = { construct: (target, args, derived) => make((args) => Reflect.construct(target, args, derived), args) };
    if (original) Reflect.set(window, name, new Proxy(original, handler));
  }

  // A visitor's page is never resized or left while it is looked at, so ours is not told when it is.
  const swallow = (/** @type {Event} */ event) => event.isTrusted && event.stopImmediatePropagation();
  for (const type of ["beforeunload", "pagehide", "visibilitychange"]) listen.call(window, type, swallow, true);
  if (window === top) for (const target of [window, visualViewport]) listen.call(target, "resize", swallow, true);
  for (const type of ["scroll", "scrollend"]) listen.call(window, type, (event) => watch.hushed && swallow(event), true);

  for (const [owner, names] of Object.entries(MEASURES)) spy(owner, names, () => (watch.measured = true));
  for (const [owner, names] of Object.entries(PROMISES)) {
    spy(owner, names, (promise) => {
      const end = begin();
      promise.then(end, end);
    });
  }
  spy("window", "matchMedia", (list, _, [query]) => {
    watch.queries.add(String(query));
    watch.measured ||= /width|aspect|orientation|v[wim]/i.test(query);
    listen.call(list, "change", swallow);
  });
  spy("window", "scrollY pageYOffset", () => (watch.followsScrolling = true));
  spy("EventTarget", "addEventListener", (_, __, [type]) => {
    watch.followsScrolling ||= /^scroll/.test(type);
    watch.measured ||= /^(webkit)?(animation|transition|contentvisibility)/i.test(type);
  });
  spy("Element", "attachShadow", watch.addRoot);
  spy("CSSStyleSheet", "insertRule deleteRule replace replaceSync", watch.changed);
  spy("window", "fetch", () => (watch.requests += 1));
  spy("XMLHttpRequest", "send", () => (watch.requests += 1));
  spy("window", "indexedDB caches", () => (watch.hasStored = true));
  spy("HTMLCanvasElement", "transferControlToOffscreen", () => (watch.hasOutsideSource = true));

  /** @type {(target: EventTarget, types: string) => void} */
  function awaitEvent(target, types) {
    const end = begin();
    for (const type of types.split(" ")) listen.call(target, type, end, { once: true });
  }
  spy("IDBFactory", "open", (request) => awaitEvent(request, "success error blocked"));
  spy("IDBDatabase", "transaction", (transaction) => awaitEvent(transaction, "complete error abort"));
  spy("FileReader", "readAsText readAsDataURL readAsArrayBuffer", (_, reader) => awaitEvent(reader, "loadend"));
  spy("Worker", "postMessage", (_, worker) => awaitEvent(worker, "message error"));
  for (const name of ["Worker", "WebSocket", "EventSource"]) {
    spyOnNew(name, (create, args) => {
      const source = create(args);
      watch.hasOutsideSource = true;
      awaitEvent(source, "message error close");
      return source;
    });
  }

  for (const name of ["IntersectionObserver", "ResizeObserver"]) {
    spyOnNew(name, (create, [callback, options]) => {
      watch.measured = true;
      watch.followsScrolling ||= name === "IntersectionObserver";
      const isStrict = [options?.threshold ?? 0].flat().some((part) => part > 0.5) || /-/.test(options?.rootMargin);
      watch.needsShortSteps ||= isStrict;
      /** @type {(entries: unknown, observer: unknown) => void} */
      const told = (entries, observer) => watch.hushed || callback.call(observer, entries, observer);
      return create([told, options]);
    });
  }

  // Other windows and service workers would outlive the load that made them.
  Object.assign(window, { open: () => null, print() {}, close() {} });
  Object.assign(window.ServiceWorkerContainer?.prototype ?? {}, { register: () => new Promise(() => {}) });

  watch.addRoot(document);
  return watch;
}
