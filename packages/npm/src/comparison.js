// The request for a comparison, and its result.

/** @import { Comparison } from "./schema/compare.js" */
/** @import { Options as SnakeCaseOptions } from "./schema/options.js" */

/**
 * @template {string} Name
 * @typedef {Name extends `${infer First}_${infer Rest}` ? `${First}${Capitalize<CamelCase<Rest>>}` : Name} CamelCase
 */
/** @typedef {{[Key in keyof SnakeCaseOptions as CamelCase<Key>]: SnakeCaseOptions[Key]}} Options */
/** @typedef {string | URL | Uint8Array} Source A path, a URL, or the content of a file. */
/** @typedef {Comparison & {passed: boolean, text: string}} Result `text` is what `fidelis compare` prints. */

/** A picture whose pixel ratio is known, whatever the option `scale` says. @typedef {{bytes: Uint8Array, scale: number}} Scaled */

/** @type {(source: Source | Scaled) => string | {base64: string, scale?: number}} */
function encode(source) {
  if (typeof source === "string") return source;
  if (ArrayBuffer.isView(source)) return { base64: Buffer.from(source.buffer, source.byteOffset, source.byteLength).toString("base64") };
  if (source && "href" in source) return source.href;
  if (source && "bytes" in source && "scale" in source) return { base64: Buffer.from(source.bytes).toString("base64"), scale: source.scale };
  throw new TypeError(`a source is a path, a URL or a buffer, and not ${Object.prototype.toString.call(source)}`);
}

/** @type {(reference: Source | Scaled, candidate: Source | Scaled, options: Options) => object} */
export function requestFor(reference, candidate, options) {
  const entries = Object.entries(options).map(([name, value]) => [name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`), value]);
  return { method: "compare", reference: encode(reference), candidate: encode(candidate), options: Object.fromEntries(entries) };
}

/** Nothing could be measured. `result.problems` may say more. */
export class MeasurementError extends Error {
  constructor(/** @type {Result} */ result) {
    super(result.text);
    this.name = "MeasurementError";
    this.result = result;
  }
}

/** @type {(reply: Comparison & {text: string}) => Result} */
export function measured(reply) {
  const result = { ...reply, passed: reply.verdict === "pass" };
  if (result.verdict === "error") throw new MeasurementError(result);
  return result;
}
