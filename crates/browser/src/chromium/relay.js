// Runs in an empty tab of a remote browser that has been given the protocol, and passes its messages on in batches.

{
  // Real milliseconds after which `take` answers with nothing, to show that the browser is still there.
  const HEARTBEAT = 5000;
  const protocol = Reflect.get(window, "protocol");
  /** @type {string[]} */
  const messages = [];
  let wake = () => {};

  protocol.onmessage = (/** @type {string} */ message) => {
    messages.push(message);
    wake();
  };
  Reflect.set(window, "relay", {
    give: (/** @type {string[]} */ calls) => calls.forEach((call) => protocol.send(call)),
    async take() {
      if (!messages.length) await new Promise((done) => setTimeout((wake = () => done(0)), HEARTBEAT));
      return messages.splice(0);
    },
  });
}
