// The parts of a result that the report reads. Only the type checker loads this file.

/** @typedef {"pass" | "fail" | "error"} Verdict */
/** @typedef {{width: number, height: number}} Size */
/** @typedef {Size & {x: number, y: number}} Box */
/** @typedef {{from: number, to: number}} Span */
/** @typedef {{passed: number, total: number}} Tally */
/** @typedef {{side: string, kind: string, severity: string, message: string}} Problem */

/**
 * @typedef {object} Property
 * @property {string} name
 * @property {string} selector
 * @property {string} expected
 * @property {string} actual
 * @property {{file: string, line: number, selector: string, text: string, media?: string}} [rule]
 * @property {string} [replacement]
 * @property {boolean} verified
 */

/**
 * @typedef {object} Finding
 * @property {string} kind
 * @property {Box} box
 * @property {Box} reference_box
 * @property {string} message
 * @property {number} share
 * @property {string} [selector]
 * @property {string} [expected]
 * @property {string} [actual]
 * @property {number} [dx]
 * @property {number} [dy]
 * @property {number} [dw]
 * @property {number} [dh]
 * @property {string} [group]
 * @property {Property[]} [properties]
 * @property {{before: number, after: number}} [gain]
 */

/** @typedef {{id: string, finding: Finding, views: number[], findings: [number, number][], share: number, message: string}} Cause */

/**
 * @typedef {object} View
 * @property {number} width
 * @property {number?} page
 * @property {number?} score
 * @property {number?} [distance]
 * @property {Verdict} verdict
 * @property {number} [score_without_text]
 * @property {boolean} identical
 * @property {Box[]} [spots]
 * @property {string} [fingerprint]
 * @property {Finding[]} findings
 * @property {string?} diff
 * @property {string} [reference_picture]
 * @property {string} [candidate_picture]
 * @property {Size} [reference_size]
 * @property {Size} [candidate_size]
 * @property {Size} [picture_size]
 */

/** @typedef {{rule: string, file: string, line: number?, message: string}} Violation */
/** @typedef {{name: string, verdict: Verdict, message: string, violations?: Violation[], output?: string}} Gate */

/**
 * A comparison, and what a suite adds to it.
 * @typedef {object} Case
 * @property {Verdict} verdict
 * @property {number?} score
 * @property {number?} [distance]
 * @property {string} reference
 * @property {string} candidate
 * @property {number} threshold
 * @property {string} rule
 * @property {string} [browser]
 * @property {View[]} views
 * @property {Cause[]} causes
 * @property {Problem[]} problems
 * @property {{message: string}[]} [shortcuts]
 * @property {string} [error]
 * @property {string} [name]
 * @property {"new" | "removed"} [status]
 * @property {Gate[]} [gates]
 * @property {string[]} [tags]
 * @property {string} [format]
 * @property {number} [ceiling]
 * @property {Span[]} [failing]
 * @property {Span[]} [unverified]
 * @property {{same_render: boolean, fixed: string[], new: string[]}} [change]
 * @property {{expected: Verdict, actual: Verdict?, note?: string}} [fixture]
 */

/** @typedef {{cases: number, passed: number, unscored: number, mean: number, median: number, p90: number, distance: number, without_text?: number}} Summary */
/** @typedef {{case: string, finding: [number, number]?, message: string, distance: number}} Example */
/** @typedef {{name: string, before: number, after: number}} GroupChange */
/** @typedef {{names: string[], files: {reference: string, cases: string[], distances: number[]}[], groups: GroupChange[]}} Versus */

/**
 * @typedef {object} Scoreboard
 * @property {Summary} all
 * @property {(Summary & {name: string})[]} formats
 * @property {(Summary & {name: string})[]} tags
 * @property {{better: number, worse: number, same: number, mean_change: number}?} ceilings
 * @property {{kind: string, share: number, cases: number}[]} kinds
 * @property {{name: string, distance: number, forgivable?: boolean, examples: Example[]}[]} groups
 * @property {GroupChange[]} [group_changes]
 */

/**
 * @typedef {object} Run
 * @property {string} kind
 * @property {Verdict} verdict
 * @property {number?} score
 * @property {number?} [distance]
 * @property {Case[]} cases
 * @property {Gate[]} gates
 * @property {Problem[]} problems
 * @property {number} skipped
 * @property {Scoreboard} [scoreboard]
 * @property {Versus} [versus]
 * @property {{widths: Tally, cases: Tally, visible: number, gap: number, looks: number}} [holdout]
 */

/** @typedef {{verdict: Verdict, score: number?, distance?: number?, views: number, views_failed: number, gates_failed: number}} Standing */
/** @typedef {{checks: number, seconds: number, tokens: {input: number, output: number}?, cost: number?}} Spending */
/** @typedef {{name: string, accepted: boolean, message: string}} Review */
/** @typedef {Standing & Spending & {round: number, model: string?, failure?: string, reviews: Review[]}} Round */

/**
 * @typedef {object} Loop
 * @property {string} label
 * @property {string?} outcome
 * @property {string} reason
 * @property {Standing} start
 * @property {Round[]} rounds
 * @property {Spending[]} totals What had been spent by the end of each round.
 * @property {number} best
 * @property {Spending} total
 * @property {{round: number, message: string}[]} flags
 * @property {Standing?} holdout
 */

/**
 * @typedef {object} Data
 * @property {Case} [comparison]
 * @property {Run} [run]
 * @property {Loop[]} [loops]
 * @property {number?} target
 * @property {{digests: Record<string, string>}} pictures
 * @property {{patch: string, distance_before: number?, written: boolean}?} fix
 * @property {Record<string, [string, string]>?} review For each changed case, its command and its argument.
 */

export {};
