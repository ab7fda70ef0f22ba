// Adds `toLookLike` to Jest's `expect`.

import { makeMatcher } from "./matcher.js";

/**
 * Counts a snapshot among the test's text snapshots, and gives the test's title with that number.
 * @param {{currentTestName?: string, currentConcurrentTestName?: () => string | undefined, currentTestIdentity?: () => object, snapshotState: any}} state
 */
function nextTitle({ currentTestName = "", currentConcurrentTestName, currentTestIdentity, snapshotState }) {
  const title = currentConcurrentTestName?.() ?? currentTestName;
  // Before a retry, a newer Jest takes back only the counts that it made itself.
  if (currentTestIdentity && snapshotState._bumpCounter) return `${title}-${snapshotState._bumpCounter(title, currentTestIdentity())}`;
  const count = (snapshotState._counters.get(title) ?? 0) + 1;
  snapshotState._counters.set(title, count);
  return `${title}-${count}`;
}

Reflect.get(globalThis, "expect").extend({ toLookLike: makeMatcher(nextTitle) });
