// Keeps the browser's own timing functions for our use, before the page's clock replaces them.

/** @param {number} limit Real milliseconds to wait for a thread to become idle. */
export function keepRealTime(limit) {
  const startTimer = setTimeout.bind(globalThis);
  const stopTimer = clearTimeout.bind(globalThis);
  const nextFrame = requestAnimationFrame.bind(globalThis);
  const scheduler = Reflect.get(globalThis, "scheduler");
  const postTask = scheduler.postTask.bind(scheduler);
  const NativePromise = Promise;
  // A sandboxed frame without scripts calls no timer, task or event handler, so waiting for one would never end.
  const runsScripts = !globalThis.matchMedia?.("(scripting: none)").matches;

  const real = {
    runsScripts,
    now: performance.now.bind(performance),
    /** Whether the thread stayed busy for the whole limit. After that, `idle` waits for one task only. */
    isNeverIdle: false,

    /**
     * Waits until the thread has nothing left to do. A background task runs only when no other task is queued, so this
     * outlasts any chain of promises, messages, events and observers, whichever API drives it.
     * @returns {Promise<void>}
     */
    idle: () =>
      new NativePromise((done) => {
        if (!runsScripts) return done();
        const timer = startTimer(() => {
          real.isNeverIdle = true;
          done();
        }, limit);
        const finish = () => done(stopTimer(timer));
        postTask(finish, { priority: real.isNeverIdle ? "user-visible" : "background" });
      }),

    /** @type {(milliseconds: number) => Promise<void>} */
    pause: (milliseconds) => new NativePromise((done) => (runsScripts ? startTimer(done, milliseconds) : done())),

    /** Waits until the browser has laid out a frame and notified the page's observers. */
    async frame() {
      await new NativePromise(nextFrame);
      await real.idle();
      await real.idle();
    },
  };
  return real;
}
