// Runs in every dedicated worker before the worker's own script.

import { keepRealTime } from "./real.js";
import { membersOf } from "./spy.js";
import { trackWork } from "./work.js";

/** @param {number} limit Real milliseconds to wait for one piece of work. */
export function installInWorker(limit) {
  // Real milliseconds between two looks at pending work.
  const POLL = 5;
  const real = keepRealTime(limit);
  const work = trackWork(real, limit);
  // The renderer sees a page's requests, but not a worker's.
  work.trackPromises(membersOf("WorkerGlobalScope"), "fetch createImageBitmap", "fetch");

  /** Resolves once the worker has nothing left to do. */
  async function idle() {
    for (await real.idle(); work.isPending(); await real.idle()) await real.pause(POLL);
  }
  Object.defineProperty(globalThis, "__fidelis", { value: Object.freeze({ idle }) });
}
