// Brings a loaded page to rest, a step at a time. Between steps the caller waits for the network, so that no time
// passes for the page while an answer is on its way.

import { pageScroller } from "./dom.js";
import { isStoryRunning } from "./storybook.js";
/** @import { keepRealTime } from "./real.js" */
/** @import { makeClock } from "./clock.js" */
/** @import { makePin } from "./pin.js" */
/** @import { makeReveal } from "./reveal.js" */
/** @import { makeSteps } from "./steps.js" */
/** @import { makeTransients } from "./transient.js" */
/** @import { makeWatch } from "./watch.js" */
/** @import { trackWork } from "./work.js" */
/** @import { Config } from "./main.js" */

/**
 * @param {Config} config
 * @param {ReturnType<typeof keepRealTime>} real
 * @param {ReturnType<typeof makeClock>} clock
 * @param {ReturnType<typeof makeWatch>} watch
 * @param {ReturnType<typeof trackWork>} work
 * @param {ReturnType<typeof makePin>} pin
 * @param {ReturnType<typeof makeReveal>} reveal
 * @param {ReturnType<typeof makeSteps>} steps
 * @param {ReturnType<typeof makeTransients>} transients
 */
export function makeSettle(config, real, clock, watch, work, pin, reveal, steps, transients) {
  // Milliseconds on the page's clock. The page has settled when nothing has changed for QUIET, which outlasts usual
  // splash screens and delayed banners. After LONGEST we stop waiting for that.
  const QUIET = 5000;
  const LONGEST = 15000;
  // Milliseconds on the page's clock that one step runs, and that each stop of a scroll lasts: enough for a debounce.
  const SLICE = 250;
  // Milliseconds. A real browser would draw a frame in a gap this long between two timers, so we draw one too.
  const PAUSE = 50;
  // Frames in a row that each bring a change, with no timer between them, before we stop waiting for the last.
  const MAX_FRAMES = 30;
  // A page that grows this many times on being scrolled to its end counts as endless.
  const MAX_GROWTH = 6;
  // Real milliseconds between two looks at pending work.
  const POLL = 5;
  // How much of the page's time is skipped at most in search of the `--wait-for` selector, before real time takes over.
  const WAIT_FOR_SKIP = 60000;
  // Real milliseconds to wait for a step's element in a page that has nothing left to do, and for a tap's click.
  const STEP_PATIENCE = 1000;

  // A list is virtual if so many of its texts go when it is scrolled, and half of them come back.
  const VIRTUAL_TEXTS = 5;
  let startedAt = 0;
  /** The count of changes when the last frame began. */
  let framed = -1;
  let hasBegun = false;
  /** The name of the stage of the steps that is under way. */
  let stage = "";
  let hasRunScript = false;
  /** The address at which the page was last scrolled through. */
  let touredAt = "";
  /** Rises with each request and each answer of a worker. The caller waits for the network and workers between steps. */
  const handOvers = () => watch.requests + work.answers;
  let handOversAwaited = 0;

  /** Whether the page waits for the network or another thread. Its clock must not move meanwhile. */
  const isWorking = () => handOvers() !== handOversAwaited || work.isPending();

  const limit = () => Math.min(startedAt + LONGEST, watch.changedAt + QUIET);
  const restart = () => void (startedAt = watch.changedAt = clock.now());

  async function frame() {
    framed = watch.changes;
    // An off-screen iframe gets no animation frames, so only the top frame waits for one.
    if (window === top) await real.frame();
  }

  /** Runs timers up to a time, and says whether it got there. It stops early when the page waits for real work. */
  async function runUntil(/** @type {number} */ time, longest = QUIET) {
    while (!isWorking()) {
      if (!clock.tick(time, longest)) return true;
      await real.idle();
    }
    return false;
  }

  /** Runs the page until it has nothing more to do. */
  async function* rest() {
    for (let frames = 0; frames < MAX_FRAMES || isWorking(); yield) {
      await real.idle();
      const isReady = pin() && !isWorking();
      const due = clock.next(limit(), QUIET);
      if (!isReady) {
        if (handOvers() === handOversAwaited) await real.pause(POLL);
        framed = -1;
      } else if (framed < 0 || (framed !== watch.changes && (due === undefined || due - clock.now() > PAUSE))) {
        const { scrolls } = watch;
        await frame();
        // A smooth scroll moves in every frame until it ends. Only a browser that we did not start has any.
        if (config.scrollsSmoothly && watch.scrolls !== scrolls) framed = -1;
        else frames += 1;
      } else {
        transients.observe();
        if (due === undefined) return;
        await runUntil(Math.min(due + SLICE, limit()));
        frames = 0;
      }
    }
  }

  /**
   * Waits for something: first by skipping to the page's slower timers, then for `patience` in real time.
   * @param {() => unknown} isThere
   */
  async function* waitFor(isThere, patience = config.timeout) {
    let giveUp = real.now() + config.timeout;
    const lastSkipped = clock.now() + WAIT_FOR_SKIP;
    const isMissing = () => !isThere() && real.now() < giveUp;
    if (!isMissing()) return;
    clock.resume();
    for (; isMissing(); yield) {
      const due = clock.next(lastSkipped, Infinity);
      if (due === undefined) {
        giveUp = Math.min(giveUp, real.now() + patience);
        await real.pause(PAUSE);
      }
      const until = due === undefined ? clock.now() + PAUSE : due + SLICE;
      if (await runUntil(until, Infinity)) clock.skipTo(until);
      else await real.pause(POLL);
      pin();
      await frame();
    }
    restart();
    yield* rest();
  }

  /** @type {(scroller: Element, top: number) => void} */
  const jump = (scroller, top) => watch.untracked(() => scroller.scrollTo({ top, behavior: "instant" }));

  /** The text nodes in an element, each with what it says now. */
  const textsIn = (/** @type {Element} */ element) =>
    watch.untracked(() => {
      const [walker, texts] = [document.createTreeWalker(element, NodeFilter.SHOW_TEXT), new Map()];
      for (let node; (node = walker.nextNode()); ) if (node.nodeValue?.trim()) texts.set(node, node.nodeValue);
      return texts;
    });

  /** Lets the page answer a scroll. */
  async function stopAt(/** @type {Element} */ scroller, /** @type {number} */ top) {
    jump(scroller, top);
    await frame();
    const until = clock.now() + SLICE;
    if (await runUntil(until)) clock.skipTo(until);
    if (framed !== watch.changes) pin();
  }

  /** Scrolls to the end as a reader would, and back. A virtual list is left as soon as it shows to be one. */
  async function* scrollThrough(/** @type {Element} */ scroller, /** @type {() => void} */ look) {
    const stride = Math.max(Math.min(scroller.clientHeight, innerHeight) * (watch.needsShortSteps ? 0.4 : 0.9), PAUSE);
    const end = () => Math.min(scroller.scrollHeight, config.maxHeight) - scroller.clientHeight;
    let [top, first] = [0, textsIn(scroller)];
    for (let growth = 0; top < end(); growth += 1) {
      settle.isEndless ||= growth === MAX_GROWTH;
      if (growth === MAX_GROWTH) break;
      for (const goal = end(); top < goal; yield) {
        top = Math.min(top + stride, goal);
        await stopAt(scroller, top);
        look();
        const gone = [...first].filter(([node, text]) => !node.isConnected || node.nodeValue !== text);
        if (gone.length < VIRTUAL_TEXTS) continue;
        const isThere = (/** @type {Set<string>} */ texts) => gone.filter(([, text]) => texts.has(text)).length >= gone.length / 2;
        first = new Map();
        if (isThere(new Set(textsIn(scroller).values()))) continue;
        await stopAt(scroller, 0);
        if (isThere(new Set(textsIn(scroller).values()))) return void reveal.virtualLists.add(scroller);
        await stopAt(scroller, top);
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
    await real.idle();
    yield* rest();
  }

  /** A refresh that a visitor would wait for is followed at once. */
  function followRefresh() {
    const content = document.querySelector("meta[http-equiv=refresh i]")?.getAttribute("content") ?? "";
    const [, seconds, url] = /^\s*([\d.]+)\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)/i.exec(content) ?? [];
    const target = url && URL.parse(url, document.baseURI);
    if (target && target.href !== location.href && Number(seconds) * 1000 <= QUIET) location.replace(target);
  }

  async function runScript() {
    if (hasRunScript) return;
    hasRunScript = true;
    config.script?.();
    await real.idle();
  }

  async function* awaitSelector() {
    const selector = config.waitFor;
    if (selector) yield* waitFor(() => watch.all(selector).length);
  }

  /** Brings out what only scrolling shows. Returns the main scrollers. */
  async function* explore() {
    touredAt = location.href;
    for (const scroller of [pageScroller()]) if (watch.untracked(() => scroller.scrollTop)) jump(scroller, 0);
    const scrollers = reveal.uncover();
    const { changes } = watch;
    yield* tour(scrollers);
    return watch.changes === changes && !reveal.hasAltered && !reveal.virtualLists.size ? scrollers : reveal.uncover();
  }

  async function* unroll(/** @type {Element[]} */ scrollers) {
    reveal.unroll(scrollers);
    await real.idle();
    yield* rest();
  }

  /** All that it takes to get from a loaded or resized page to one that can be captured, or to its first step. */
  async function* afterLoad() {
    const hasSteps = config.steps.length > 0;
    if (!hasBegun) {
      hasBegun = true;
      settle.measuredEarly = watch.measured;
      followRefresh();
      if (!hasSteps) await runScript();
    }
    yield* rest();
    endStage();
    yield* waitFor(() => !isStoryRunning(), config.workTimeout);
    if (!hasSteps) yield* awaitSelector();
    if (watch.changedAt + QUIET > startedAt + LONGEST) settle.cycles = clock.cycles();
    if (!document.documentElement) return;
    const scrollers = yield* explore();
    if (!hasSteps) yield* unroll(scrollers);
  }

  /**
   * Starts to look out for what comes and goes. If an earlier load found something in this stage, the page's timers
   * stop while that is there.
   * @param {string} name
   */
  function beginStage(name) {
    stage = hasBegun ? name : `${name} in a new document`;
    if (stage in config.holds) clock.suspendAfter(config.holds[stage]);
    transients.start();
  }

  function endStage() {
    const time = transients.finish();
    if (time !== undefined && !(stage in config.holds)) settle.hold = [stage, time];
  }

  /** Waits for the element or the time of a step. */
  async function* beforeStep(/** @type {number} */ index) {
    const { action, selector, pause } = config.steps[index];
    if (!hasBegun) yield* afterLoad();
    if (pause) clock.resume();
    const until = clock.now() + pause;
    for (; pause && !(await runUntil(until, Infinity)); yield) await real.pause(POLL);
    clock.skipTo(until);
    const patience = action === "wait" ? config.timeout : work.hasMessageSource ? config.workTimeout : STEP_PATIENCE;
    if (selector && !steps.find(selector)) {
      clock.resume();
      beginStage(`before step ${index}`);
      yield* waitFor(() => steps.find(selector), patience);
      endStage();
    }
    if (action !== "wait") transients.noteLookBefore();
  }

  async function* afterStep(/** @type {number} */ index) {
    if (config.steps[index].action !== "wait") clock.resume();
    beginStage(`after step ${index}`);
    if (!hasBegun) return yield* afterLoad();
    for (const until = real.now() + STEP_PATIENCE; steps.awaitsClick && real.now() < until; yield) await real.pause(POLL);
    restart();
    yield* rest();
    endStage();
  }

  /** Lets the page fill a box that was scrolled. */
  async function* afterScroll() {
    const until = clock.now() + SLICE;
    await frame();
    for (; !(await runUntil(until)) || !pin(); yield) await real.pause(POLL);
    clock.skipTo(until);
    if (framed !== watch.changes) await frame();
  }

  /** The page stays scrolled as the steps left it, unless they led to another route. */
  async function* afterSteps() {
    if (!hasBegun) yield* afterLoad();
    yield* awaitSelector();
    await runScript();
    const route = (/** @type {string} */ url) => url.replace(/\?[^#]*|#(?!!?\/).*/g, "");
    yield* unroll(route(touredAt) === route(location.href) ? reveal.uncover() : yield* explore());
  }

  /** @typedef {"load" | "rest" | "scroll" | "finish" | {find: number} | {react: number}} Goal */

  /** @type {(goal: Goal) => AsyncGenerator<void>} */
  function pursue(goal) {
    if (typeof goal === "object") return "find" in goal ? beforeStep(goal.find) : afterStep(goal.react);
    return { load: afterLoad, rest, scroll: afterScroll, finish: afterSteps }[goal]();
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
    /** The stage in which something came and went, and how far into it that was best seen. @type {[string, number] | null} */
    hold: null,
    /** The slow timers that kept the page changing. @type {string[]} */
    cycles: [],

    /**
     * Takes one step, and says whether the page is at rest.
     * @param {Goal} goal
     * @param {boolean} hasNews Whether the size changed or something arrived since the last step.
     */
    async step(goal, hasNews) {
      watch.isMuted = false;
      handOversAwaited = handOvers();
      if (hasNews) framed = -1;
      running ??= window !== top ? inFrame() : pursue(goal);
      const { done } = await running.next();
      if (done) running = undefined;
      return done;
    },

    /** Whether quick timers are still running. */
    hasQuickTimers: () => clock.next(Infinity, clock.quick) !== undefined,

    /** With the time standing still, runs quick timers until they have made `count` changes. Says whether they made any. */
    async probe(/** @type {number} */ count) {
      clock.stop();
      // What is drawn on a canvas leaves no trace in the document.
      const paints = watch.all("canvas").length > 0;
      let made = 0;
      for (const until = clock.now() + QUIET; made < count; ) {
        const { changes } = watch;
        if (!clock.tick(until, clock.quick)) break;
        await real.idle();
        if (paints || watch.changes !== changes) made += 1;
      }
      pin();
      return made > 0;
    },
  };
  return settle;
}
