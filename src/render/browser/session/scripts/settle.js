// Brings a loaded page to rest, a step at a time. Between steps the caller waits for the network, so that no time
// passes for the page while an answer is on its way.

import { pageScroller } from "./reveal.js";
/** @import { keepRealTime } from "./real.js" */
/** @import { makeClock } from "./clock.js" */
/** @import { makePin } from "./pin.js" */
/** @import { makeReveal } from "./reveal.js" */
/** @import { makeWatch } from "./watch.js" */
/** @import { Config } from "./main.js" */

/**
 * @param {Config} config
 * @param {ReturnType<typeof keepRealTime>} real
 * @param {ReturnType<typeof makeClock>} clock
 * @param {ReturnType<typeof makeWatch>} watch
 * @param {ReturnType<typeof makePin>} pin
 * @param {ReturnType<typeof makeReveal>} reveal
 */
export function makeSettle(config, real, clock, watch, pin, reveal) {
  // By the page's clock: it is at rest when nothing has changed for QUIET, and is given LONGEST to get there.
  const QUIET = 5000;
  const LONGEST = 15000;
  // How much of the page's time one step takes, and how long each stop of a scroll through it lasts.
  const SLICE = 250;
  // A wait this long, by the page's clock, would have seen a frame.
  const PAUSE = 50;
  // Frames in a row that each bring a change, with no timer between them, before we stop waiting for the last.
  const MAX_FRAMES = 30;
  // A page that grew this often on reaching its end has none.
  const MAX_GROWTH = 6;
  const POLL = 5;

  let startedAt = 0;
  /** The count of changes when the last frame began. */
  let framed = -1;
  let hasBegun = false;

  const limit = () => Math.min(startedAt + LONGEST, watch.changedAt + QUIET);
  const restart = () => void (startedAt = watch.changedAt = clock.now());

  async function frame() {
    framed = watch.changes;
    // A frame that is out of sight gets none, and needs none of its own.
    if (window === top) await real.frame();
  }

  /** Runs timers up to a time, or until one of them starts something that takes real time. */
  async function runUntil(/** @type {number} */ time, longest = QUIET) {
    const { requests } = watch;
    while (clock.tick(time, longest)) {
      await real.task();
      if (watch.requests !== requests || watch.isWaiting()) return false;
    }
    return true;
  }

  /** Runs the page until it has nothing more to do. */
  async function* rest() {
    for (let frames = 0; frames < MAX_FRAMES; yield) {
      const isReady = pin() && !watch.isWaiting();
      const due = clock.next(limit(), QUIET);
      if (!isReady) {
        await real.pause(POLL);
        framed = -1;
      } else if (framed < 0 || (framed !== watch.changes && (due === undefined || due - clock.now() > PAUSE))) {
        await frame();
        frames += 1;
      } else if (due === undefined) {
        return;
      } else {
        await runUntil(Math.min(due + SLICE, limit()));
        frames = 0;
      }
    }
  }

  /** Gives the page's slower timers, and whatever talks to it, the chance to make a selector match. */
  async function* waitFor(/** @type {string} */ selector) {
    const [giveUp, last] = [real.now() + config.patience, clock.now() + 4 * LONGEST];
    while (!watch.all(selector).length && real.now() < giveUp) {
      const due = clock.next(last, Infinity);
      if (due !== undefined) await runUntil(due, Infinity);
      else if (watch.hasOutsideSource) await real.pause(POLL);
      else return;
      restart();
      yield* rest();
    }
  }

  /** @type {(scroller: Element, top: number) => void} */
  const jump = (scroller, top) => watch.unseen(() => scroller.scrollTo({ top, behavior: "instant" }));

  /** Scrolls to the end as a reader would, and back. */
  async function* scrollThrough(/** @type {Element} */ scroller, /** @type {() => void} */ look) {
    const stride = Math.max(Math.min(scroller.clientHeight, innerHeight) * (watch.needsShortSteps ? 0.4 : 0.9), PAUSE);
    const end = () => Math.min(scroller.scrollHeight, config.maxHeight) - scroller.clientHeight;
    let top = 0;
    for (let growth = 0; top < end(); growth += 1) {
      settle.isEndless ||= growth === MAX_GROWTH;
      if (growth === MAX_GROWTH) break;
      for (const goal = end(); top < goal; yield) {
        top = Math.min(top + stride, goal);
        jump(scroller, top);
        await frame();
        const until = clock.now() + SLICE;
        if (await runUntil(until)) clock.skipTo(until);
        if (framed !== watch.changes) pin();
        look();
      }
      restart();
      yield* rest();
      look();
    }
    jump(scroller, 0);
  }

  async function* tour(/** @type {Element[]} */ scrollers) {
    const hasHandler = [window, document, ...scrollers].some((target) => Reflect.get(target, "onscroll"));
    const polls = watch.measured && clock.next(Infinity, clock.quick) !== undefined;
    if (!watch.followsScrolling && !hasHandler && !polls) return;
    watch.measured = true;
    const long = [...scrollers, pageScroller()].filter((scroller) => scroller.scrollHeight > scroller.clientHeight);
    if (!long.length || pageScroller().scrollHeight > config.maxHeight) return;
    const following = reveal.follow();
    for (const scroller of long) yield* scrollThrough(scroller, following.look);
    restart();
    framed = -1;
    yield* rest();
    following.end();
    await real.task();
    yield* rest();
  }

  /** A refresh that a visitor would wait for is followed at once. */
  function followRefresh() {
    const content = document.querySelector("meta[http-equiv=refresh i]")?.getAttribute("content") ?? "";
    const [, seconds, url] = /^\s*([\d.]+)\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)/i.exec(content) ?? [];
    const target = url && URL.parse(url, document.baseURI);
    if (target && target.href !== location.href && Number(seconds) * 1000 <= QUIET) location.replace(target);
  }

  /** All that it takes to get from a loaded or resized page to one that can be captured. */
  async function* afterLoad() {
    if (!hasBegun) {
      hasBegun = true;
      settle.measuredEarly = watch.measured;
      followRefresh();
      config.script?.();
      await real.task();
    }
    yield* rest();
    if (config.waitFor) yield* waitFor(config.waitFor);
    if (watch.changedAt + QUIET > startedAt + LONGEST) settle.cycles = clock.cycles();
    if (!document.documentElement) return;
    for (const scroller of [pageScroller()]) if (watch.unseen(() => scroller.scrollTop)) jump(scroller, 0);
    const scrollers = reveal.uncover();
    const { changes } = watch;
    yield* tour(scrollers);
    reveal.unroll(watch.changes === changes && !reveal.hasAltered ? scrollers : reveal.uncover());
    await real.task();
    yield* rest();
  }

  async function* inFrame() {
    yield* rest();
    reveal.uncover();
  }

  /** @type {AsyncGenerator<void> | undefined} */
  let running;

  const settle = {
    /** Whether a script measured the page while its fonts and pictures may still have been on their way. */
    measuredEarly: false,
    isEndless: false,
    /** The slow timers that kept the page changing. @type {string[]} */
    cycles: [],

    /**
     * Takes one step, and says whether the page is at rest.
     * @param {"load" | "rest"} goal
     * @param {boolean} hasNews Whether the size changed or something arrived since the last step.
     */
    async step(goal, hasNews) {
      watch.hushed = false;
      if (hasNews) framed = -1;
      running ??= window !== top ? inFrame() : goal === "load" ? afterLoad() : rest();
      const { done } = await running.next();
      if (done) running = undefined;
      return done;
    },

    /** Whether quick timers are still running. */
    isRestless: () => clock.next(Infinity, clock.quick) !== undefined,

    /** With the time standing still, runs quick timers until they have made `count` changes. Says whether they made any. */
    async probe(/** @type {number} */ count) {
      clock.stop();
      // What is drawn on a canvas leaves no trace in the document.
      const paints = watch.all("canvas").length > 0;
      let made = 0;
      for (const until = clock.now() + QUIET; made < count; ) {
        const { changes } = watch;
        if (!clock.tick(until, clock.quick)) break;
        await real.task();
        if (paints || watch.changes !== changes) made += 1;
      }
      pin();
      return made > 0;
    },
  };
  return settle;
}
