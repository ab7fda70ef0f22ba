// Names the unnamed snapshots of a Vitest test. It runs in Node.js and in the browser.

/** @typedef {{id: string, type?: string, fullTestName?: string, file?: Task, tasks?: Task[], concurrent?: boolean, context?: {_local?: boolean}}} Task */
/** @typedef {{currentTestName?: string, task?: Task, snapshotState?: any, poll?: boolean, assertion?: object}} State */

/** @type {(task: Task) => Task[]} */
const testsIn = (task) => task.tasks?.flatMap(testsIn) ?? [task];

/** What is left of a title in a file's name. */
const lettersOf = (title = "") => title.toLowerCase().replace(/[^\p{L}\p{N}\u0100-\u{10ffff}]/gu, "");

/** The title of each assertion that polls, which is the same at every try. @type {WeakMap<object, string>} */
const polled = new WeakMap();

/** The title for an assertion's snapshot. @param {State} state @param {string} [name] */
export function nextTitle(state, name) {
  const { currentTestName, task, poll, assertion } = state;
  if (name === undefined && (!currentTestName || (task?.concurrent && !task.context?._local))) {
    throw new Error("Vitest cannot tell whose snapshot this is; give it a name, or in a concurrent test take `expect` from the test's context");
  }
  if (!poll || !assertion) return countedTitle(state);
  const title = polled.get(assertion) ?? countedTitle(state);
  polled.set(assertion, title);
  return title;
}

/**
 * Counts a snapshot among the test's text snapshots, and gives the test's title with that number. Of tests whose titles
 * would name the same file, each after the first also gets its place among them, so the order of running plays no part.
 * @param {State} state
 */
function countedTitle({ currentTestName: title = "", task, snapshotState }) {
  const count = (snapshotState._counters.get(title) ?? 0) + 1;
  snapshotState._counters.set(title, count);
  if (!task?.file) return `${title}-${count}`;
  // Before a retry, Vitest takes back the counts that it finds here.
  /** @type {string[]} */
  const keys = snapshotState._testIdToKeys.get(task.id);
  keys.push(`${title} ${count}`);
  const place = testsIn(task.file).filter(({ fullTestName }) => lettersOf(fullTestName) === lettersOf(title)).indexOf(task);
  return `${title}${place > 0 ? `-test-${place + 1}` : ""}-${keys.filter((key) => key.replace(/ \d+$/, "") === title).length}`;
}
