// Real time, kept for ourselves before the page's clock replaces it.

export function keepRealTime() {
  const timeout = setTimeout.bind(window);
  const nextFrame = requestAnimationFrame.bind(window);
  const NativePromise = Promise;
  const channel = new MessageChannel();
  /** @type {(() => void)[]} */
  const queue = [];
  channel.port1.onmessage = () => queue.shift()?.();

  /** Lets promises, observers and messages that are waiting have their turn. @returns {Promise<void>} */
  const task = () =>
    new NativePromise((done) => {
      queue.push(done);
      channel.port2.postMessage(0);
    });

  return {
    now: performance.now.bind(performance),
    task,
    /** @type {(milliseconds: number) => Promise<void>} */
    pause: (milliseconds) => new NativePromise((done) => timeout(done, milliseconds)),
    /** Waits until the browser has laid out a frame and told the page's observers. */
    async frame() {
      await new NativePromise(nextFrame);
      await task();
      await task();
    },
  };
}
