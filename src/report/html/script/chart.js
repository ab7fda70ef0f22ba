// A line chart of scores.

import { svg } from "./dom.js";
import { distance, percent, short } from "./format.js";

/** @import { Span, Verdict } from "./types.js" */

/**
 * @typedef {object} Point
 * @property {number} x
 * @property {number?} score Drawn at the top when there is none.
 * @property {string} label
 * @property {Verdict} [verdict] Gives its colour; without one it has its line's.
 * @property {boolean} [isCurrent]
 * @property {() => void} [choose]
 */

/**
 * @typedef {object} Plot
 * @property {Point[][]} lines
 * @property {string} axis What `x` is.
 * @property {boolean} [isDistance] Whether the points hold distances in place of scores.
 * @property {boolean} [isWhole] Whether `x` has no fractions.
 * @property {number} width
 * @property {number} height
 * @property {number} [threshold]
 * @property {(Span & {kind: string})[]} [bands]
 */

const MARGIN = { left: 42, right: 16, top: 10, bottom: 34 };

/** The style sheet has this many colours for lines. */
export const SERIES = 6;

/**
 * The smallest of 1, 2, 5, 10, 20 and so on that cuts `span` into no more than `parts`.
 * @param {number} span
 * @param {number} parts
 */
function roundStep(span, parts) {
  const power = 10 ** Math.floor(Math.log10(span / parts));
  return power * ([1, 2, 5].find((factor) => power * factor * parts >= span) ?? 10);
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} step
 */
function ticks(from, to, step) {
  const [first, last] = [Math.ceil(from / step), Math.floor(to / step + 1e-9)];
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}

/** @param {Plot} plot */
function scales({ lines, width, height, threshold = 0, isWhole }) {
  const points = lines.flat();
  const xs = points.map((point) => point.x);
  const [low, high] = [Math.min(...xs), Math.max(...xs)];
  const worst = Math.max(threshold, ...points.map((point) => point.score ?? 0)) || 1;
  const yStep = roundStep(worst, 4);
  const top = Math.ceil(worst / yStep) * yStep;
  const across = (/** @type {number} */ x) => (high > low ? Math.max(0, Math.min(1, (x - low) / (high - low))) : 0.5);
  return {
    x: (/** @type {number} */ x) => MARGIN.left + across(x) * (width - MARGIN.left - MARGIN.right),
    y: (/** @type {number?} */ y) => MARGIN.top + (1 - (y ?? top) / top) * (height - MARGIN.top - MARGIN.bottom),
    xTicks: high > low ? ticks(low, high, Math.max(roundStep(high - low, 7), isWhole ? 1 : 0)) : [low],
    yTicks: ticks(0, top, yStep),
  };
}

/**
 * @param {Plot} plot
 * @param {ReturnType<typeof scales>} scale
 */
function backdrop({ axis, isDistance, width, height, threshold, bands = [] }, { x, y, xTicks, yTicks }) {
  const [left, right] = [MARGIN.left, width - MARGIN.right];
  const rule = (/** @type {number} */ score, /** @type {string} */ kind) =>
    svg("line", { class: kind, x1: left, x2: right, y1: y(score), y2: y(score) });
  const band = (/** @type {Span & {kind: string}} */ { from, to, kind }) => {
    const area = { x: x(from), width: Math.max(2, x(to) - x(from)), y: MARGIN.top, height: y(0) - MARGIN.top };
    return svg("rect", { class: kind, ...area }, svg("title", {}, `${kind}: ${from} to ${to}`));
  };
  return [
    ...bands.map(band),
    ...yTicks.map((tick) => rule(tick, "grid")),
    ...yTicks.map((tick) => svg("text", { class: "end", x: left - 8, y: y(tick) + 4 }, short(tick) + (isDistance ? "" : "%"))),
    ...xTicks.map((tick) => svg("text", { x: x(tick), y: y(0) + 17 }, short(tick))),
    svg("text", { x: (left + right) / 2, y: height - 2 }, axis),
    threshold !== undefined && rule(threshold, "threshold"),
  ];
}

/**
 * @param {Point[]} points
 * @param {number} series
 * @param {ReturnType<typeof scales>} scale
 * @param {(value: number?) => string} write
 */
function curve(points, series, { x, y }, write) {
  const isScored = (/** @type {Point | undefined} */ point) => typeof point?.score === "number";
  const steps = points.map((point, index) =>
    isScored(point) ? `${isScored(points[index - 1]) ? "L" : "M"}${x(point.x)} ${y(point.score)}` : "",
  );
  const radius = points.length > 60 ? 1.5 : 3.5;
  const dots = points.map((point) => {
    const place = { cx: x(point.x), cy: y(point.score), r: point.isCurrent ? 6 : radius };
    const look = {
      class: point.isCurrent ? "current" : undefined,
      "data-tone": isScored(point) ? point.verdict : "error",
    };
    return svg("circle", { ...place, ...look }, svg("title", {}, `${point.label}: ${write(point.score)}`));
  });
  return svg("g", { "data-series": series % SERIES }, svg("path", { d: steps.join("") }), dots);
}

/**
 * A click anywhere chooses the nearest point.
 * @param {Plot} plot
 */
export function chart(plot) {
  const scale = scales(plot);
  const choices = plot.lines.flat().filter((point) => point.choose);
  const click = (/** @type {MouseEvent} */ event) => {
    const frame = drawing.getBoundingClientRect();
    const at = ((event.clientX - frame.left) / frame.width) * plot.width;
    const away = (/** @type {Point} */ point) => Math.abs(scale.x(point.x) - at);
    choices.sort((a, b) => away(a) - away(b))[0]?.choose?.();
  };
  const attributes = {
    class: choices.length ? "chart choosable" : "chart",
    viewBox: `0 0 ${plot.width} ${plot.height}`,
    role: "img",
    "aria-label": `${plot.isDistance ? "Distance" : "Score"} against ${plot.axis}`,
    click,
  };
  const curves = plot.lines.map((points, series) => curve(points, series, scale, plot.isDistance ? distance : percent));
  const drawing = svg("svg", attributes, backdrop(plot, scale), curves);
  return drawing;
}
