// What the renderer calls in a page. It is installed in every frame before any script of the page's own.

import { isScrollLocked, makeBoxes } from "./boxes.js";
import { makeClock, seedRandomness } from "./clock.js";
import { cssRules, isShown, pageScroller, viewportOverflowSource } from "./dom.js";
import { makeTextHiding } from "./hiding.js";
import { ignoredAreas } from "./ignored.js";
import { makeIssueFinder } from "./issues.js";
import { makePin } from "./pin.js";
import { privateTexts } from "./privacy.js";
import { keepRealTime } from "./real.js";
import { makeRebuild } from "./rebuild.js";
import { makeReveal } from "./reveal.js";
import { makeSerialize, watchFontSources } from "./serialize.js";
import { makeSettle } from "./settle.js";
import { makeSteps, wordsInSelector } from "./steps.js";
import { fillStorage } from "./storage.js";
import { isStoryRunning, storyFailure } from "./storybook.js";
import { makeTransients } from "./transient.js";
import { findUnrecorded } from "./unrecorded.js";
import { makeWatch } from "./watch.js";
import { measureWords, watchCanvasText } from "./words.js";
import { trackWork } from "./work.js";
/** @import { Step } from "./steps.js" */

/**
 * @typedef {object} Config
 * @property {string} css
 * @property {string[]} held Keys of timers that never fire.
 * @property {Record<string, number>} holds For some stages of the steps, the milliseconds after which the timers stop.
 * @property {boolean} scrollsSmoothly
 * @property {string[]} ignore Selectors of what does not count.
 * @property {string | null} subject The selector of the element, or of the slides, to capture.
 * @property {string | null} waitFor
 * @property {number} timeout Real milliseconds to wait for `waitFor`.
 * @property {number} workTimeout Real milliseconds to wait for one piece of work, such as reading a blob.
 * @property {number} maxHeight CSS pixels beyond which a page cannot be captured.
 * @property {Step[]} steps
 * @property {boolean} isMobile
 * @property {Parameters<typeof fillStorage>[0]} storage
 * @property {(() => void)=} script
 */

/** The URLs of a `srcset`, which may hold commas but no spaces. */
const sourcesIn = (/** @type {string} */ list) => [...list.matchAll(/[\s,]*(\S*[^\s,])(?:,|[^,]*)/g)].map(([, url]) => url);

/** @param {Config} config */
export function install(config) {
  const real = keepRealTime(config.workTimeout);
  const clock = makeClock(config.held);
  seedRandomness();
  const decodeBitmap = createImageBitmap.bind(window);
  const canvasText = watchCanvasText();
  const watch = makeWatch(real, clock);
  const work = trackWork(real, config.workTimeout);
  const transients = makeTransients(watch, clock, config.ignore);
  const pin = makePin(watch, clock, transients, config.css);
  const reveal = makeReveal(watch);
  const steps = makeSteps(watch, config.isMobile);
  const settle = makeSettle(config, real, clock, watch, work, pin, reveal, steps, transients);
  const boxes = makeBoxes(watch, reveal);
  fillStorage(config.storage);
  const findIssues = makeIssueFinder(real, watch, decodeBitmap);
  let changesWhenRead = 0;
  /** The scroll position from before the first `peek`. @type {number | undefined} */
  let restingTop;

  /** A box in the coordinates of the whole page. */
  function boxOf(/** @type {Element} */ element) {
    const { x, y, width, height } = element.getBoundingClientRect();
    return { x: x + scrollX, y: y + scrollY, width, height };
  }

  /** The same without its top border. */
  function insideOf(/** @type {Element} */ element) {
    const box = boxOf(element);
    return { ...box, y: box.y + element.clientTop, height: box.height - element.clientTop };
  }

  const scrollsSideways = () => pageScroller().scrollWidth > innerWidth && !/hidden|clip/.test(getComputedStyle(viewportOverflowSource()).overflowX);

  /** How far the page's content reaches to the left of the viewport, as it does when it is written from the right. */
  function overhang() {
    const isReversed = getComputedStyle(document.body ?? document.documentElement);
    return isReversed.direction === "rtl" || isReversed.writingMode === "vertical-rl" ? pageScroller().scrollWidth - innerWidth + scrollX : 0;
  }

  /** The browser paints a frame from another origin only while a part of it is in the viewport. */
  function isUnpainted(/** @type {HTMLIFrameElement} */ frame) {
    const isForeign = !frame.contentDocument || frame.contentDocument.querySelector("iframe") !== null;
    return isForeign && isShown(frame) && frame.getBoundingClientRect().top + frame.clientTop >= innerHeight;
  }

  /** An element's style from before it was unrolled for the capture. */
  const ownStyle = (/** @type {Element} */ element) => (reveal.ownStyles.has(element) ? { style: reveal.ownStyles.get(element) ?? undefined } : {});

  const findIgnored = () => ignoredAreas(config.ignore.flatMap(watch.all), () => watch.all("*"));

  /** The element that is captured: the slide with this index, or else the first match that has a box. */
  const subjectAt = (/** @type {number | null} */ slide) =>
    config.subject ? watch.all(config.subject).find((element, index) => (slide === null ? boxOf(element).width * boxOf(element).height > 0 : index === slide)) : undefined;

  /** A call that runs with the browser's own methods. @type {<A extends any[], T>(call: (...args: A) => T) => (...args: A) => T} */
  const untracked = (call) => (...args) => watch.untracked(() => call(...args));

  /** What a recording leaves out. */
  const privacy = () => (window === top ? { ignored: config.ignore.flatMap(watch.all), subject: subjectAt(null) } : { ignored: [] });
  const serialize = makeSerialize(watch, watchFontSources(), ownStyle, steps, privacy);

  function measure() {
    const hasOutsideSource = work.hasMessageSource || watch.hasOffscreenCanvas;
    const hasRoot = document.documentElement !== null;
    const hasSizedPictures = watch.all("[srcset]").length > 0;
    const dependsOnLoad = watch.all("iframe,frame,object,embed,video,[autofocus]").length > 0 || [...document.fonts].some((face) => face.status === "error");
    const hasQuickTimers = settle.hasQuickTimers();
    // A phone zooms out until it shows the page's whole width.
    const isZoomedOut = config.isMobile && innerWidth > screen.width;
    return {
      height: hasRoot ? Math.max(pageScroller().scrollHeight, innerHeight) : innerHeight,
      overhang: hasRoot ? overhang() : 0,
      scrollWidth: hasRoot && (isZoomedOut || scrollsSideways()) ? pageScroller().scrollWidth : null,
      isScrollLocked: hasRoot && !reveal.hasUnrolled && isScrollLocked(),
      hold: settle.hold,
      storyFailure: isStoryRunning() ? "the story did not finish loading or playing" : storyFailure(),
      lacksViewportTag: isZoomedOut && !document.querySelector("meta[name=viewport i]"),
      subjects: config.subject ? watch.all(config.subject).map(boxOf) : [],
      ignored: findIgnored(),
      unmatchedIgnores: config.ignore.filter((selector) => !watch.all(selector).length),
      url: location.href,
      unfinishedWork: [...work.unfinished, ...(real.isNeverIdle ? ["a chain of messages"] : [])],
      farFrames: watch.all("iframe").filter(isUnpainted).map(insideOf),
      isAwaitedThere: !config.waitFor || watch.all(config.waitFor).length > 0,
      hasQuickTimers,
      isEndless: settle.isEndless,
      cycles: settle.cycles,
      measuredEarly: settle.measuredEarly,
      mayMove: hasOutsideSource || watch.all("video,embed,object").length > 0,
      hasSizedPictures,
      hasStored: watch.hasStored,
      isResizable: !(hasSizedPictures || dependsOnLoad || hasQuickTimers || reveal.hasAltered || hasOutsideSource || config.isMobile),
    };
  }

  const calls = {
    step: settle.step,
    probe: settle.probe,
    prepare: steps.prepare,
    async serialize() {
      watch.natives.enter();
      try {
        return await serialize();
      } finally {
        watch.natives.leave();
      }
    },
    scrollBoxes: untracked((/** @type {number | null} */ slide) =>
      document.documentElement ? boxes.list(window === top ? subjectAt(slide) : undefined, config.ignore.flatMap(watch.all)) : [],
    ),
    clippedSubject: untracked((/** @type {number | null} */ slide) => boxes.targetIfClipped(subjectAt(slide) ?? document.documentElement)),
    frameTarget: untracked(boxes.frameTarget),
    beginScrolling: untracked(boxes.begin),
    scrollTo: untracked(boxes.scrollTo),
    locate: untracked(boxes.locate),
    endScrolling: untracked(boxes.end),
    ...makeRebuild(watch),
    ...makeTextHiding(watch),
    unrecorded: untracked(() => findUnrecorded(watch, () => boxes.list(undefined, []).length > 0)),
    words: untracked(() => measureWords(watch.all("*"), canvasText)),
    ignoredAreas: () => watch.untracked(findIgnored),

    /** The first of the options' selectors that is not one. */
    badSelector: () =>
      [config.subject, config.waitFor, ...config.ignore, ...config.steps.map(({ selector }) => selector)].find((selector) => {
        try {
          return selector && wordsInSelector(selector) === undefined && !document.querySelectorAll(selector);
        } catch {
          return true;
        }
      }),

    /**
     * Reports on a settled page, and mutes its observers.
     * @param {string[]} failed URLs that did not arrive.
     * @param {string[]} decodable URLs of pictures that an earlier call found to be whole.
     */
    async read(failed, decodable) {
      const found = await findIssues(innerWidth * innerHeight > 1 ? failed : [], decodable);
      const measures = watch.untracked(measure);
      watch.isMuted = true;
      changesWhenRead = watch.changes;
      return { ...measures, isResizable: measures.isResizable && !watch.measured, issues: found };
    },

    /** Whether anything has changed or begun to move since the page was read. */
    hasChanged: () => !pin() || watch.changes !== changesWhenRead,

    /** Scrolls without telling the page, and waits until its frames know whether they are in view. Without `top`, scrolls back. */
    async peek(/** @type {number | undefined} */ top) {
      watch.untracked(() => {
        restingTop ??= pageScroller().scrollTop;
        pageScroller().scrollTo({ top: top ?? restingTop, behavior: "instant" });
        if (top === undefined) restingTop = undefined;
      });
      await real.frame();
      await real.frame();
    },

    /** Brings up one slide of a deck that shows one at a time. */
    showSlide(/** @type {number} */ number) {
      const slides = watch.all(config.subject ?? "");
      const [wanted, model] = [slides[number], slides.find(isShown)];
      if (!wanted || isShown(wanted)) return;
      const style = model && getComputedStyle(model);
      const shown = { display: style?.display ?? "block", transform: style?.transform ?? "none", visibility: "visible", opacity: "1" };
      for (const slide of slides.filter((slide) => !slide.contains(wanted) && !wanted.contains(slide))) {
        slide.style.setProperty("display", "none", "important");
      }
      for (const [name, value] of Object.entries(shown)) wanted.style.setProperty(name, value, "important");
      reveal.hasAltered = true;
    },

    /** The page's text and media queries, which the protocol does not give. */
    describe: () => ({
      text: (subjectAt(null) ?? document.body)?.innerText ?? "",
      scriptQueries: [...watch.queries],
      sourceQueries: watch.all("source[media]").map((source) => source.media),
      importQueries: [...cssRules(document.styleSheets)].flatMap((rule) =>
        rule instanceof CSSImportRule && rule.styleSheet ? [[rule.styleSheet.href, rule.media.mediaText]] : [],
      ),
    }),

    /** What a stored copy of the page must not hold; see `privacy.js`. */
    privateTexts: untracked(() => privateTexts(watch, privacy())),

    /** The page's own CSS and its lists of pictures, which may name files that no width has asked for yet. */
    linkedFiles: () => ({
      base: document.baseURI,
      css: [...watch.all("style").map((style) => style.textContent), ...watch.all("[style]").map((styled) => styled.getAttribute("style"))].join("\n"),
      pictures: watch.all("img,picture source").flatMap((image) => [image.src, ...sourcesIn(image.srcset)]).filter(Boolean),
    }),

    /** Asks for files, so that they are recorded. */
    async fetchAll(/** @type {string[]} */ urls) {
      for (const url of urls) new Image().src = url;
      await real.idle();
    },

    /** Clears the page's storage for the next load, and removes its content so that the coming resize lays nothing out. */
    leave() {
      watch.isMuted = true;
      document.documentElement?.remove();
      window.name = "";
      try {
        localStorage.clear();
        sessionStorage.clear();
      } catch {
        // A sandboxed frame has no storage.
      }
    },
  };
  /** The page may have run any script since the last call. @type {(call: Function) => Function} */
  const afterPage = (call) => (/** @type {unknown[]} */ ...args) => {
    watch.natives.expire();
    return call(...args);
  };
  Object.defineProperty(window, "__fidelis", { value: Object.freeze(Object.fromEntries(Object.entries(calls).map(([name, call]) => [name, afterPage(call)]))) });
}
