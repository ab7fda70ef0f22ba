// The pictures of one view: side by side, under a slider, blinking or as a diff, at any zoom.

import { html } from "./dom.js";
import { data, set, state, watch } from "./state.js";

/** @import { Box, Finding, View } from "./types.js" */
/** @typedef {"reference" | "candidate" | "diff"} Side */

export const MODES = { side: "Side by side", slider: "Slider", blink: "Blink", diff: "Diff" };

const ZOOMS = [0.1, 0.25, 0.5, 0.75, 1, 2, 4, 8, 16];

/** Side by side has room for the diff too when each of three panes gets this much of the view's width. */
const THIRD_PANE = 0.7;

/** The padding of a pane and its scroll bar. */
const PANE_EDGE = 40;

/** Slow enough to read the label, quick enough to see what jumps. */
const BLINK_MILLISECONDS = 600;

/** The zoom in effect, also when it is `fit`. */
let zoom = 1;

/** Where the panes look, by what is at their middle: as a part of the view's width, and in its pixels down. */
const gaze = { x: 0.5, y: 0 };

let blinker = 0;

/** @param {number} by */
export function stepZoom(by) {
  const next = by > 0 ? ZOOMS.find((step) => step > zoom) : ZOOMS.findLast((step) => step < zoom);
  if (next) set({ zoom: String(next) });
}

/** Stops the blinking, and shows the other side. */
export function flip() {
  clearInterval(blinker);
  document.querySelector(".pane.blink")?.classList.toggle("flipped");
}

/**
 * @param {View} view
 * @param {Side} side
 */
function sizeOf(view, side) {
  const unknown = view.reference_size ?? view.candidate_size ?? { width: view.width, height: 0 };
  const [reference, candidate] = [view.reference_size ?? unknown, view.candidate_size ?? unknown];
  if (side !== "diff") return { reference, candidate }[side];
  return { width: Math.max(reference.width, candidate.width), height: Math.max(reference.height, candidate.height) };
}

/** @param {Partial<Box>} box */
function placed(box) {
  return Object.entries(box)
    .map(([name, value]) => `--${name}: ${value}px`)
    .join(";");
}

/**
 * @param {View} view
 * @param {Side} side
 */
function picture(view, side) {
  const path = { reference: view.reference_picture, candidate: view.candidate_picture, diff: view.diff }[side];
  const src = path && data.pictures.urls[data.pictures.digests[path]];
  const absence = (/** @type {string} */ text) => html(`p.empty.${side}`, {}, text);
  if (side === "diff" && view.score === 0 && !path) {
    return absence(view.identical ? "Every pixel is the same." : "All differences were forgiven.");
  }
  if (!src) return absence(view.score === null ? "Nothing was drawn." : `No picture of the ${side} was kept.`);
  const error = () => image.replaceWith(absence("The folder of pictures must stay beside this report."));
  const style = placed({ width: sizeOf(view, side).width });
  const image = html(`img.${side}`, { src, alt: side, style, draggable: false, error });
  return image;
}

/**
 * On the reference and on the diff, which is drawn from it, the box stands where the thing belongs.
 * @param {Finding} finding
 * @param {number} index
 * @param {boolean} isReference
 */
function outline({ box, reference_box: belongs, message }, index, isReference) {
  const number = String(index + 1);
  const click = () => set({ finding: state.finding === number ? "" : number });
  const attributes = { "data-finding": number, style: placed(isReference ? belongs : box) };
  return html("div.box", attributes, html("span", { title: message, click }, number));
}

/**
 * @param {View} view
 * @param {Side[]} sides One over the other.
 * @param {string} mode
 */
function pane(view, sides, mode) {
  const captions = sides.map((side) => {
    const { width, height } = sizeOf(view, side);
    return html(`span.${side}`, {}, html("b", {}, side), side !== "diff" && height > 0 && ` ${width} × ${height}`);
  });
  const pictures = sides.map((side) => picture(view, side));
  const boxes = view.findings.map((finding, index) => outline(finding, index, sides.at(-1) !== "candidate"));
  const sheet = html("div.sheet", { style: placed(sizeOf(view, "diff")) }, pictures, boxes);
  const scroller = html("div.scroller", { tabindex: 0, role: "group", "aria-label": sides.join(" and ") }, sheet);
  const figure = html(`figure.pane.${mode}`, {}, html("figcaption", {}, captions), scroller);
  if (mode === "slider") addSlider(figure, sheet);
  else addDragging(scroller);
  return figure;
}

/**
 * @param {HTMLElement} figure
 * @param {HTMLElement} sheet
 */
function addSlider(figure, sheet) {
  const range = /** @type {HTMLInputElement} */ (html("input", { type: "range", step: "any", "aria-label": "Slider" }));
  const move = () => sheet.style.setProperty("--split", `${range.value}%`);
  const follow = (/** @type {PointerEvent} */ event) => {
    if (event.buttons !== 1) return;
    const frame = sheet.getBoundingClientRect();
    range.valueAsNumber = ((event.clientX - frame.left) / frame.width) * 100;
    move();
  };
  range.addEventListener("input", move);
  sheet.addEventListener("pointerdown", follow);
  sheet.addEventListener("pointermove", follow);
  figure.querySelector("figcaption .reference")?.after(range);
}

/** @param {HTMLElement} scroller */
function addDragging(scroller) {
  scroller.firstElementChild?.addEventListener("pointermove", (event) => {
    const { buttons, pointerType, movementX, movementY } = /** @type {PointerEvent} */ (event);
    if (buttons === 1 && pointerType === "mouse") scroller.scrollBy(-movementX, -movementY);
  });
}

/**
 * @param {View} view
 * @param {number} room The stage's width.
 */
function panes(view, room) {
  if (state.mode === "diff") return [pane(view, ["diff"], "single")];
  if (state.mode === "slider" || state.mode === "blink") return [pane(view, ["reference", "candidate"], state.mode)];
  /** @type {Side[]} */
  const sides = ["reference", "candidate"];
  if (view.diff && room / 3 > view.width * THIRD_PANE) sides.push("diff");
  return sides.map((side) => pane(view, [side], "single"));
}

/** @param {Element} stage */
function scrollers(stage) {
  return [...stage.querySelectorAll(".scroller")];
}

/**
 * Makes every pane look where `leader` does.
 * @param {Element} stage
 * @param {Element} leader
 */
function lead(stage, leader) {
  gaze.x = (leader.scrollLeft + leader.clientWidth / 2) / leader.scrollWidth;
  gaze.y = leader.scrollTop && (leader.scrollTop + leader.clientHeight / 2) / zoom;
  for (const other of scrollers(stage)) {
    const distance = Math.hypot(other.scrollLeft - leader.scrollLeft, other.scrollTop - leader.scrollTop);
    if (distance >= 1) other.scrollTo(leader.scrollLeft, leader.scrollTop);
  }
}

/**
 * Sets the zoom, and keeps the same place in sight.
 * @param {HTMLElement} stage
 * @param {View} view
 */
function applyZoom(stage, view) {
  const all = scrollers(stage);
  const fit = Math.min(1, (stage.clientWidth / all.length - PANE_EDGE) / sizeOf(view, "diff").width);
  const asked = Number(state.zoom);
  zoom = Math.max(asked > 0 ? Math.min(asked, Math.max(...ZOOMS)) : fit, 0.01);
  stage.style.setProperty("--zoom", String(zoom));
  stage.classList.toggle("magnified", zoom > 1);
  document.getElementById("zoom")?.replaceChildren(`${Math.round(zoom * 100)}%`);
  for (const pane of all) {
    pane.scrollTo(gaze.x * pane.scrollWidth - pane.clientWidth / 2, gaze.y * zoom - pane.clientHeight / 2);
  }
}

/**
 * Lights the chosen finding's box, and scrolls to it.
 * @param {Element} stage
 * @param {View} view
 */
function spotlight(stage, view) {
  for (const box of stage.querySelectorAll(".box")) {
    box.classList.toggle("chosen", box.getAttribute("data-finding") === state.finding);
  }
  const box = view.findings[Number(state.finding) - 1]?.box;
  const [scroller] = scrollers(stage);
  if (!box) return;
  const start = (/** @type {number} */ from, /** @type {number} */ length, /** @type {number} */ room) =>
    from * zoom - Math.max(PANE_EDGE, (room - length * zoom) / 2);
  scroller.scrollTo(start(box.x, box.width, scroller.clientWidth), start(box.y, box.height, scroller.clientHeight));
  lead(stage, scroller);
}

/**
 * @param {HTMLElement} stage
 * @param {View} view
 */
function furnish(stage, view) {
  clearInterval(blinker);
  stage.replaceChildren(...panes(view, stage.clientWidth));
  const blinking = stage.querySelector(".blink");
  if (blinking && !matchMedia("(prefers-reduced-motion)").matches) {
    blinker = window.setInterval(() => blinking.classList.toggle("flipped"), BLINK_MILLISECONDS);
  }
  blinking?.addEventListener("click", flip);
}

/** @param {() => View} view Gives the current one. */
export function stage(view) {
  const element = html("div.stage");
  Object.assign(gaze, { x: 0.5, y: 0 });
  // Sizes are known only once the element is on the page.
  const whenPlaced = (/** @type {(stage: HTMLElement, view: View) => void} */ step) => () =>
    element.isConnected ? step(element, view()) : queueMicrotask(() => step(element, view()));
  watch(element, ["view", "mode"], whenPlaced(furnish));
  watch(element, ["view", "mode", "zoom"], whenPlaced(applyZoom));
  watch(element, ["view", "mode", "zoom", "finding"], whenPlaced(spotlight));
  watch(element, ["boxes"], () => element.classList.toggle("unboxed", state.boxes === "off"));
  new ResizeObserver(() => element.isConnected && applyZoom(element, view())).observe(element);
  element.addEventListener("scroll", (event) => lead(element, /** @type {Element} */ (event.target)), true);
  return element;
}
