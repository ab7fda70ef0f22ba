// A fake clock that advances only when we run its timers, and seeded randomness.

/**
 * @typedef {object} Timer
 * @property {number} due
 * @property {number} delay
 * @property {boolean} repeats
 * @property {() => void} run
 * @property {string} key Tells a slow timer from others across loads; empty for a quick one.
 */

/**
 * Replaces the page's timers and every way to read the time.
 * @param {string[]} held Keys of timers that never fire.
 */
export function makeClock(held) {
  const EPOCH = Date.UTC(2025, 0, 15, 12);
  const FRAME = 16;
  // An animation that reads the time reaches the same end in fewer, longer frames. So the first 48 frames that read it
  // last this many milliseconds, and not FRAME.
  const LONG_FRAME = 96;
  let longFramesLeft = 48;
  // Milliseconds. A repeating timer at least this slow drives a carousel, and is suppressed: a visitor sees the first slide.
  const SLOW = 1000;
  // A task that reads the time this often is busy-waiting, so each further read advances the time a little.
  const SPINNING = 10000;

  /** @type {Map<number, Timer>} */
  const timers = new Map();
  /** The timers that `suspendAfter` has stopped, each with the time that it had left. @type {Map<number, Timer>} */
  const suspended = new Map();
  /** @type {Map<string, number>} */
  const fired = new Map();
  let now = 0;
  let lastId = 0;
  let reads = 0;
  let spun = 0;
  let isInFrame = false;
  let stoppedAt = Infinity;

  function read() {
    if (++reads > SPINNING) spun += 1 / 16;
    return Math.min(now, stoppedAt) + spun;
  }
  const date = () => EPOCH + Math.floor(read());

  /** @type {(handler: unknown, wait: unknown, repeats: boolean, args: () => unknown[]) => number} */
  function add(handler, wait, repeats, args) {
    const delay = Math.max(Number(wait) | 0, repeats ? 4 : 1);
    const key = delay < SLOW ? "" : `${delay} ${String(handler).slice(0, 200)}`;
    const run = () => (typeof handler === "function" ? handler.apply(window, args()) : (0, eval)(String(handler)));
    lastId += 1;
    if (!held.includes(key)) timers.set(lastId, { due: now + delay, delay, repeats, run, key });
    return lastId;
  }
  const cancel = (/** @type {unknown} */ id) => void (timers.delete(Number(id)) || suspended.delete(Number(id)));

  /** A timer of our own. @type {(delay: number, run: () => void) => void} */
  const after = (delay, run) => void timers.set(++lastId, { due: now + delay, delay: 0, repeats: false, run, key: "" });

  /** @type {Record<string, (handler: unknown, wait: unknown, ...args: unknown[]) => unknown>} */
  const scheduling = {
    setTimeout: (handler, wait, ...args) => add(handler, wait, false, () => args),
    setInterval: (handler, wait, ...args) => add(handler, wait, true, () => args),
    requestAnimationFrame(handler) {
      const length = isInFrame && reads > 0 && longFramesLeft-- > 0 ? LONG_FRAME : FRAME;
      return add(handler, length - (now % length), false, () => {
        isInFrame = true;
        return typeof handler === "function" && handler.length ? [read()] : [Math.min(now, stoppedAt) + spun];
      });
    },
    requestIdleCallback: (handler) => add(handler, FRAME, false, () => [{ didTimeout: false, timeRemaining: idle() }]),
    clearTimeout: cancel,
    clearInterval: cancel,
    cancelAnimationFrame: cancel,
    cancelIdleCallback: cancel,
  };
  function idle() {
    let left = 50;
    return () => Math.max(left--, 0);
  }
  Object.assign(window, scheduling, {
    webkitRequestAnimationFrame: scheduling.requestAnimationFrame,
    webkitCancelAnimationFrame: cancel,
  });

  const RealDate = Date;
  RealDate.now = date;
  RealDate.prototype.constructor = window.Date = new Proxy(RealDate, {
    apply: () => new RealDate(date()).toString(),
    construct: (target, args, derived) => Reflect.construct(target, args.length ? args : [date()], derived),
  });
  Performance.prototype.now = read;
  Object.defineProperty(Performance.prototype, "timeOrigin", { get: () => EPOCH });
  Object.defineProperty(Event.prototype, "timeStamp", { get: read });

  const formats = Intl.DateTimeFormat.prototype;
  const { formatToParts } = formats;
  const format = Object.getOwnPropertyDescriptor(formats, "format")?.get;
  formats.formatToParts = function (when = date()) {
    return formatToParts.call(this, when);
  };
  Object.defineProperty(formats, "format", {
    get() {
      return (when = date()) => format?.call(this)(when);
    },
  });

  const temporal = Reflect.get(window, "Temporal");
  if (temporal) {
    const instant = () => temporal.Instant.fromEpochMilliseconds(date());
    const zoned = (zone = temporal.Now.timeZoneId()) => instant().toZonedDateTimeISO(zone);
    Object.assign(temporal.Now, { instant, zonedDateTimeISO: zoned });
    for (const kind of ["Date", "Time", "DateTime"]) {
      temporal.Now[`plain${kind}ISO`] = (/** @type {string | undefined} */ zone) => zoned(zone)[`toPlain${kind}`]();
    }
  }

  /** The id of the first timer due by `limit`, of those that wait no longer than `longest`; or 0. */
  function first(/** @type {number} */ limit, /** @type {number} */ longest) {
    let [found, due] = [0, Infinity];
    for (const [id, timer] of timers) {
      if (timer.due < due && timer.due <= limit && timer.delay <= longest) [found, due] = [id, timer.due];
    }
    return found;
  }

  return {
    now: () => now,
    after,

    /** After a time, stops all the timers that are then set, until `resume`. Those that are set later run as usual. */
    suspendAfter: (/** @type {number} */ delay) =>
      after(delay, () => {
        for (const [id, timer] of timers) suspended.set(id, { ...timer, due: timer.due - now });
        timers.clear();
      }),

    resume() {
      for (const [id, timer] of suspended) timers.set(id, { ...timer, due: now + timer.due });
      suspended.clear();
    },
    /** When the timer that `tick` would run is due. @type {(limit: number, longest: number) => number | undefined} */
    next: (limit, longest) => timers.get(first(limit, longest))?.due,
    /** Runs one timer, and says whether there was one. @type {(limit: number, longest: number) => boolean} */
    tick(limit, longest) {
      const id = first(limit, longest);
      const timer = timers.get(id);
      if (!timer) return false;
      now = Math.max(now, timer.due);
      [reads, isInFrame] = [0, false];
      if (timer.repeats) timer.due = now + timer.delay;
      else timers.delete(id);
      if (timer.key) fired.set(timer.key, (fired.get(timer.key) ?? 0) + 1);
      try {
        timer.run();
      } catch (error) {
        reportError(error);
      }
      return true;
    },
    /** Moves on to a time before which no timer is left to run. */
    skipTo: (/** @type {number} */ time) => void (now = Math.max(now, time)),
    /** From here on timers still fire but the time stays, which pins whatever is animated by it. */
    stop: () => void (stoppedAt = Math.min(stoppedAt, now)),
    /** The slow timers that keep setting themselves again. */
    cycles: () => [...fired].filter(([, count]) => count > 1).map(([key]) => key),
    quick: SLOW - 1,
  };
}

/** Replaces the page's sources of randomness with one seeded sequence. */
export function seedRandomness() {
  let state = 0x2545f491;
  function next() {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return state >>> 0;
  }
  Math.random = () => next() / 2 ** 32;
  Object.assign(Crypto.prototype, {
    getRandomValues(/** @type {ArrayBufferView} */ array) {
      new Uint8Array(array.buffer, array.byteOffset, array.byteLength).forEach((_, at, bytes) => (bytes[at] = next() >>> 24));
      return array;
    },
    randomUUID: () => "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => (next() >>> 28).toString(16)),
  });
}
