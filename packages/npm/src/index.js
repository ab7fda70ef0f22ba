import { measured, requestFor } from "./comparison.js";
import { call } from "./worker.js";

export { MeasurementError } from "./comparison.js";

/** @typedef {import("./comparison.js").Options} Options */
/** @typedef {import("./comparison.js").Result} Result */
/** @typedef {import("./comparison.js").Source} Source */

/**
 * Renders both sources, scores every view, and says what to fix. Rejects with a `MeasurementError` if nothing could be measured.
 * @param {Source} reference The right answer.
 * @param {Source} candidate The attempt.
 * @param {Options} [options]
 * @returns {Promise<Result>}
 */
export async function compare(reference, candidate, options = {}) {
  return measured(await call(requestFor(reference, candidate, options)));
}
