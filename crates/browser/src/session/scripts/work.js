// Tracks the work that a page or a worker has handed to other threads. The page's clock stands still meanwhile.
// Work on the thread itself needs no tracking: `real.idle` waits for all of it.

import { membersOf, spy, spyOnNew } from "./spy.js";
/** @import { keepRealTime } from "./real.js" */

/** Interfaces whose promises always settle. Every method of theirs that returns a promise is tracked. */
const FINITE_INTERFACES = `Blob Response SubtleCrypto WebAssembly Cache CacheStorage FontFace HTMLImageElement
  OffscreenCanvas ImageDecoder BaseAudioContext OfflineAudioContext StorageManager FileSystemDirectoryHandle
  FileSystemFileHandle`;

/** Interfaces whose promises may never settle, such as a read from a stream that stays open. */
const OPEN_ENDED_INTERFACES = "ReadableStream ReadableStreamDefaultReader ReadableStreamBYOBReader WritableStreamDefaultWriter Scheduler";

/**
 * @param {ReturnType<typeof keepRealTime>} real
 * @param {number} limit Real milliseconds to wait for one piece of work.
 */
export function trackWork(real, limit) {
  // Real milliseconds to wait for an answer that may never come. Every view of such a page pays this, so it is short.
  const OPEN_ENDED_WAIT = 3000;
  const listen = EventTarget.prototype.addEventListener;
  const NativePromise = Promise;

  /** @type {Set<{ name: string, until: number }>} */
  const pending = new Set();
  /** When open-ended work stops being awaited, so that a stream that never ends cannot use up the view's time. */
  let openEndedUntil = Infinity;

  /** Starts a wait, and returns the function that ends it. Open-ended work has no `name`. */
  function begin(name = "") {
    if (!name) openEndedUntil = Math.min(openEndedUntil, real.now() + limit);
    const job = { name, until: name ? real.now() + limit : Math.min(real.now() + OPEN_ENDED_WAIT, openEndedUntil) };
    pending.add(job);
    return () => {
      if (pending.delete(job) && !name) work.answers += 1;
    };
  }

  /** @type {(holder: object, methods: string, name?: string) => void} */
  function trackPromises(holder, methods, name) {
    spy(holder, methods, (result) => {
      if (!(result instanceof NativePromise)) return;
      const end = begin(name);
      result.then(end, end);
    });
  }

  /** @type {(target: EventTarget, types: string, name?: string) => void} */
  function trackUntilEvent(target, types, name) {
    const end = begin(name);
    for (const type of types.split(" ")) listen.call(target, type, end, { once: true });
  }

  /** The names of an object's methods, without its constructors. */
  function methodsOf(/** @type {object} */ holder) {
    const members = Object.entries(Object.getOwnPropertyDescriptors(holder));
    return members.flatMap(([name, { value }]) => (value && /^(?!constructor)[a-z]/.test(name) ? name : [])).join(" ");
  }

  for (const owner of FINITE_INTERFACES.split(/\s+/)) trackPromises(membersOf(owner), methodsOf(membersOf(owner)), owner);
  for (const owner of OPEN_ENDED_INTERFACES.split(" ")) trackPromises(membersOf(owner), methodsOf(membersOf(owner)));
  const streamIterator = Reflect.get(new ReadableStream(), "values").call(new ReadableStream());
  trackPromises(Object.getPrototypeOf(streamIterator), "next");
  trackPromises(globalThis, "createImageBitmap", "createImageBitmap");

  // These older APIs report their end by an event or a callback.
  const reads = "readAsText readAsDataURL readAsArrayBuffer readAsBinaryString";
  spy(membersOf("FileReader"), reads, (_, reader) => trackUntilEvent(reader, "loadend", "FileReader"));
  spy(membersOf("IDBFactory"), "open deleteDatabase", (request) => trackUntilEvent(request, "success error blocked", "IndexedDB"));
  spy(membersOf("IDBDatabase"), "transaction", (transaction) => trackUntilEvent(transaction, "complete error abort", "IndexedDB"));
  const canvases = membersOf("HTMLCanvasElement");
  const { toBlob } = canvases;
  canvases.toBlob = function (/** @type {BlobCallback} */ callback, /** @type {unknown[]} */ ...options) {
    const deliver = (/** @type {Blob | null} */ blob) => {
      end();
      callback(blob);
    };
    toBlob.call(this, deliver, ...options);
    const end = begin("toBlob");
  };

  spy(membersOf("Worker"), "postMessage", (_, worker) => trackUntilEvent(worker, "message error"));
  for (const name of ["Worker", "WebSocket", "EventSource"]) {
    spyOnNew(name, (create, args) => {
      const source = create(args);
      work.hasMessageSource = true;
      trackUntilEvent(source, "message error close");
      return source;
    });
  }

  const work = {
    trackPromises,
    /** How many open-ended waits were answered. A worker that has answered once may still be working. */
    answers: 0,
    /** Whether a worker or a socket can change the page at any real moment. */
    hasMessageSource: false,
    /** The APIs whose work did not finish within the limit. @type {Set<string>} */
    unfinished: new Set(),

    /** Whether any work is still awaited. */
    isPending() {
      for (const job of pending) {
        if (real.now() < job.until) continue;
        pending.delete(job);
        if (job.name) work.unfinished.add(job.name);
      }
      return pending.size > 0;
    },
  };
  return work;
}
