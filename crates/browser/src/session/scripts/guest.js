// Records and rebuilds a page in another program's browser. It comes after the page's own scripts, and leaves the page as it was.

import { HOVERED } from "./dom.js";
import { makeRebuild } from "./rebuild.js";
import { makeSerialize } from "./serialize.js";
/** @import { makeWatch } from "./watch.js" */

export function makeGuest() {
  /** @type {Pick<ReturnType<typeof makeWatch>, "roots" | "all" | "untracked">} */
  const watch = {
    /** The document and its open shadow roots. */
    get roots() {
      /** @type {Set<Document | ShadowRoot>} */
      const roots = new Set([document]);
      for (const root of roots) for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) roots.add(shadowRoot);
      return roots;
    },
    all: (selector) => [...watch.roots].flatMap((root) => [...root.querySelectorAll(selector)]),
    untracked: (action) => action(),
  };

  /** A point at which the mouse is over an element and none of its children. Where it really is, no script can ask. */
  function pointOver(/** @type {Element | undefined} */ element) {
    if (!element) return undefined;
    const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
    const parts = [0.5, 0.25, 0.75, 0.02, 0.98];
    const points = [...element.getClientRects()].flatMap(({ x, y, width, height }) =>
      parts.flatMap((down) => parts.map((across) => ({ x: x + across * width, y: y + down * height }))),
    );
    return points.find(({ x, y }) => root.elementFromPoint(x, y) === element);
  }

  return {
    ...makeRebuild(watch),

    /**
     * @param {[Element, string][]} marks Elements, each with an attribute by which to find it in the recording.
     * @param {import("./privacy.js").Scope} scope
     */
    async serialize(marks, scope) {
      const overrides = (/** @type {Element} */ element) => Object.fromEntries(marks.filter(([own]) => own === element).map(([, name]) => [name, ""]));
      // Serialising writes what scripts have animated into `style` attributes.
      const animated = [...watch.roots].flatMap((root) => root.getAnimations()).flatMap(({ effect }) => Reflect.get(effect ?? {}, "target") ?? []);
      const styles = animated.map((element) => element.getAttribute("style"));
      try {
        return await makeSerialize(watch, new WeakMap(), overrides, { mouse: pointOver(watch.all(HOVERED).at(-1)) }, () => scope)();
      } finally {
        animated.forEach((element, at) => (styles[at] === null ? element.removeAttribute("style") : (element.style.cssText = styles[at])));
      }
    },
  };
}
