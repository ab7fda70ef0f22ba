// Numbers and words, written as the terminal writes them.

/**
 * Only a true 0 prints as 0.
 * @param {number | null | undefined} score
 */
export function percent(score) {
  if (score === null || score === undefined) return "no score";
  if (score === 0) return "0%";
  return score < 0.01 ? "<0.01%" : `${score.toFixed(2)}%`;
}

/** @param {number} share From 0 to 1. */
export function part(share) {
  return share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`;
}

/** A distance, as the terminal gives it. @param {number | null | undefined} value */
export function distance(value) {
  if (value === null || value === undefined) return "–";
  return value === 0 ? "0" : value < 1 ? Math.max(value, 0.01).toFixed(2) : value.toFixed(1);
}

/** @param {number} change Between two scores. */
export function signed(change) {
  const size = Math.abs(change).toFixed(2);
  return size === "0.00" ? "0" : `${change < 0 ? "−" : "+"}${size}`;
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} number */
export function short(number) {
  const notation = number < 10000 ? "standard" : "compact";
  return number.toLocaleString("en", { notation, maximumSignificantDigits: 4, useGrouping: false });
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 60) return `${Number(seconds.toFixed(1))} s`;
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)} min ${whole % 60} s`;
}
