// Finds what a page may draw although its recording does not hold it. Only a page without any can be judged by its DOM.

import { spy } from "./spy.js";
/** @import { makeWatch } from "./watch.js" */

/** Elements whose content is not in the document, or whose look depends on an attribute that is not recorded. */
const OPAQUE = `iframe,frame,object,embed,video,audio[controls],marquee,input[type=file i],abbr[title],acronym[title],
  [rightmargin],[bottommargin],[compact],[switch],[interestfor],meta[http-equiv=default-style i],meta[http-equiv=content-language i]`;

/** Call it before the browser's own methods are noted, so that these spies count as such. */
export function spyOnUnrecorded() {
  const used = { api: "" };
  /** @type {(holder: object | undefined, names: string, counts?: (self: any, args: any[]) => unknown) => void} */
  const note = (holder, names, counts = () => true) => spy(holder ?? {}, names, (_, self, args) => counts(self, args) && (used.api = names));
  // A linked sheet is recorded as its file.
  note(CSSStyleSheet.prototype, "cssRules rules insertRule deleteRule addRule removeRule", (sheet) => sheet.href);
  note(StyleSheet.prototype, "media");
  note(CSS, "registerProperty paintWorklet");
  note(Document.prototype, "startViewTransition");
  note(Element.prototype, "startViewTransition requestFullscreen");
  note(HTMLElement.prototype, "attachInternals");
  note(Element.prototype, "attachShadow", (_, [options]) => options.slotAssignment === "manual");
  addEventListener("securitypolicyviolation", () => (used.api = "a content security policy"), true);
  return used;
}

/**
 * The first such thing, or nothing.
 * @param {ReturnType<typeof makeWatch>} watch
 * @param {() => boolean} hasBoxes Whether any box scrolls.
 */
export function findUnrecorded(watch, hasBoxes) {
  const usedByPage = watch.used.api;
  const animations = [...watch.roots].flatMap((root) => root.getAnimations());
  const selection = getSelection();
  const reasons = {
    [usedByPage]: usedByPage,
    "an opaque element": watch.all(OPAQUE).length,
    "a canvas that cannot be read": watch.all("canvas").some((canvas) => watch.hasOffscreenCanvas || !canvas.getContext("2d")),
    "a sheet that is not applied": watch.all("style:not([type]),link[rel~=stylesheet i]:not([disabled])").some((owner) => !owner.sheet),
    "an adopted sheet for some media": [...watch.roots].some((root) => root.adoptedStyleSheets.some((sheet) => sheet.media.length)),
    "an order or an anchor in the top layer": watch.all(":popover-open").length || watch.all(":modal").length > 1,
    "an animation by script": animations.some((own) => own.playState === "paused" || !(own instanceof CSSAnimation || own instanceof CSSTransition)),
    "a highlight": CSS.highlights?.size || (selection && !selection.isCollapsed),
    "a field's unfinished text": watch.all("input").some((field) => field.validity.badInput),
    "a box that scripts may fill as it scrolls": (watch.followsScrolling || watch.all("*").some((element) => element.onscroll)) && hasBoxes(),
    "another encoding": document.characterSet !== "UTF-8",
    "an editable document": document.designMode === "on",
  };
  return Object.entries(reasons).find(([, holds]) => holds)?.[0] ?? null;
}
