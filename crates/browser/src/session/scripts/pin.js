// Stops everything that moves by itself. A finite animation jumps to its end, and an endless one is cancelled.

import { cssRules } from "./dom.js";

/** @import { makeClock } from "./clock.js" */
/** @import { makeTransients } from "./transient.js" */
/** @import { makeWatch } from "./watch.js" */

/**
 * @param {ReturnType<typeof makeWatch>} watch
 * @param {ReturnType<typeof makeClock>} clock
 * @param {ReturnType<typeof makeTransients>} transients
 * @param {string} css The user's own, added after the page's.
 */
export function makePin(watch, clock, transients, css) {
  // Milliseconds. After a step, an animation at least this long may be what times a toast, so it gets a timer, of at
  // most the second length.
  const [TIMED, LONGEST_TIMED] = [1000, 4000];
  const MARK = "fidelis-added {}";
  /** @type {Map<string, CSSStyleSheet>} */
  const sheets = new Map();
  /** @type {WeakSet<Element>} */
  const pinned = new WeakSet();

  /** Adopted, so that neither the markup nor a content security policy knows of it. */
  function adopt(/** @type {Document | ShadowRoot} */ root, /** @type {string} */ text) {
    const sheet = sheets.get(text) ?? new CSSStyleSheet();
    if (!sheets.has(text)) sheet.replaceSync(`${MARK} ${text}`);
    sheets.set(text, sheet);
    if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  }

  function pinAnimation(/** @type {Animation} */ animation) {
    if (animation.playState !== "running" || animation.playbackRate === 0) return;
    // What is tied to the scroll position stays as it is at the top, but what comes in with its element is shown.
    if (!(animation.timeline instanceof DocumentTimeline)) {
      if (!animation.timeline || !("subject" in animation.timeline)) return;
      animation.timeline = document.timeline;
    }
    const length = Number(animation.effect?.getComputedTiming().endTime);
    if (length === Infinity) animation.cancel();
    else if (length >= TIMED && transients.isFollowing()) finishLater(animation, length);
    else animation.finish();
    watch.changed();
  }

  /** Shows the middle of an animation until the page's clock reaches its end. */
  function finishLater(/** @type {Animation} */ animation, /** @type {number} */ length) {
    animation.pause();
    animation.currentTime = length / 2;
    clock.after(Math.min(length, LONGEST_TIMED), () => {
      if (animation.playState === "paused") watch.untracked(() => animation.finish());
      watch.changed();
    });
  }

  /** The browser plays no SMIL, since the setting that stops GIFs stops that too; so last values are written in. */
  function pinSmil(/** @type {SVGAnimationElement} */ animation) {
    const get = (/** @type {string} */ name) => animation.getAttribute(name) ?? "";
    const [target, name] = [animation.targetElement, get("attributeName")];
    const last = get("values").split(";").findLast((value) => value.trim()) ?? get("to");
    const begins = get("begin").split(";").some((begin) => /^\s*([-+\d.:]+[a-z]*|\S+\.(begin|end).*)?\s*$/.test(begin));
    const stays = get("fill") === "freeze" || (animation.localName === "set" && !/\d/.test(get("dur")));
    if (target && name && last && begins && stays && !/indefinite/.test(get("repeatCount") + get("repeatDur"))) {
      const before = get("additive") === "sum" ? (target.getAttribute(name) ?? "") : "";
      const isTransform = animation.localName === "animateTransform";
      target.setAttribute(name, isTransform ? `${before} ${get("type") || "translate"}(${last})` : last);
      if (!isTransform) target.style.setProperty(name, last);
    }
    animation.remove();
  }

  /** Shows the first frame of a video that plays, and says whether it is ready. */
  function pinVideo(/** @type {HTMLVideoElement} */ video) {
    if (video.error || video.networkState === video.NETWORK_NO_SOURCE || video.networkState === video.NETWORK_EMPTY) return true;
    if (!video.paused || (video.autoplay && !pinned.has(video))) {
      video.pause();
      pinned.add(video);
      video.currentTime = 0;
    }
    return video.preload === "none" && !pinned.has(video) ? true : video.readyState >= video.HAVE_CURRENT_DATA && !video.seeking;
  }

  /** Replaces a marquee with a copy that is stopped before its first frame, which shows its text in place. */
  function pinMarquee(/** @type {HTMLMarqueeElement} */ marquee) {
    if (pinned.has(marquee)) return;
    const still = /** @type {HTMLMarqueeElement} */ (marquee.cloneNode());
    still.append(...marquee.childNodes);
    marquee.replaceWith(still);
    still.stop();
    pinned.add(still);
  }

  /** Loads a lazy picture or frame, and leaves its markup as it was. */
  function hurry(/** @type {HTMLImageElement | HTMLIFrameElement} */ lazy) {
    if (pinned.has(lazy) || ("complete" in lazy && lazy.complete)) return;
    if (lazy instanceof HTMLIFrameElement) pinned.add(lazy);
    lazy.loading = "eager";
    if (!("sizes" in lazy) || !lazy.sizes.startsWith("auto")) return;
    lazy.loading = "lazy";
  }

  /** Makes optional fonts blocking. Otherwise the speed of their download would decide whether they are drawn. */
  function insistOnFonts() {
    if (![...document.fonts].some((face) => face.display === "optional")) return;
    for (const rule of cssRules(document.styleSheets)) {
      if (!(rule instanceof CSSFontFaceRule) || rule.style.getPropertyValue("font-display") !== "optional") continue;
      // A face that has missed its moment stays unused whatever its rule then says, so the rule is made anew.
      const holder = rule.parentRule instanceof CSSGroupingRule ? rule.parentRule : rule.parentStyleSheet;
      const place = [...(holder?.cssRules ?? [])].indexOf(rule);
      holder?.deleteRule(place);
      holder?.insertRule(rule.cssText.replace("font-display: optional", "font-display: block"), place);
    }
  }

  /** Pins all that there is now, and says whether fonts, pictures and videos are ready to be drawn. */
  return () =>
    watch.untracked(() => {
      if (css && window === top) adopt(document, css);
      for (const root of watch.roots) {
        if (root.activeElement?.matches(":read-write")) adopt(root, ":focus{caret-color:transparent!important}");
      }
      insistOnFonts();
      watch.all("animate,set,animateTransform,animateMotion").filter((found) => found instanceof SVGAnimationElement).forEach(pinSmil);
      watch.all("marquee").forEach(pinMarquee);
      watch.all("progress:indeterminate").forEach((progress) => (progress.value = 0));
      watch.all("img[loading=lazy i],iframe[loading=lazy i]").forEach(hurry);
      for (const root of watch.roots) root.getAnimations().forEach(pinAnimation);
      // Fonts and backgrounds are asked for by layout.
      document.documentElement?.getBoundingClientRect();
      const unready = [
        ...watch.all("video").filter((video) => !pinVideo(video)),
        ...watch.all("img").filter((image) => !image.complete && image.loading !== "lazy"),
        ...[...document.fonts].filter((face) => face.status === "loading"),
      ];
      return unready.filter(watch.awaits).length === 0;
    });
}
