// The panes of the stage: side by side, under a slider, blinking or as a diff.

import { caseNamed } from "./cases.js";
import { numbered } from "./causes.js";
import { html } from "./dom.js";
import { picture, placed, sizeOf } from "./pictures.js";
import { outline } from "./pins.js";
import { data, state } from "./state.js";

/** @import { Side } from "./pictures.js" */
/** @import { Case, View } from "./types.js" */

export const MODES = { side: "Side by side", slider: "Slider", blink: "Blink", diff: "Diff" };

/** Side by side has room for the diff too when each of three panes gets this much of the view's width. */
const THIRD_PANE = 0.7;

/** Slow enough to read the label, quick enough to see what jumps. */
const BLINK_MILLISECONDS = 600;

let blinker = 0;

/** Where the slider's line is, as a part of what is in sight. */
let split = 0.5;

function setBlinking(/** @type {boolean} */ isOn) {
  clearInterval(blinker);
  const pane = document.querySelector(".pane.blink");
  blinker = isOn && pane ? window.setInterval(() => pane.classList.toggle("flipped"), BLINK_MILLISECONDS) : 0;
  document.getElementById("blinking")?.replaceChildren(blinker ? "Pause" : "Play");
}

export const toggleBlinking = () => setBlinking(!blinker);

export const startBlinking = () => setBlinking(!matchMedia("(prefers-reduced-motion)").matches);

/** Stops the blinking, and shows the other side. */
export function flip() {
  setBlinking(false);
  document.querySelector(".pane.blink")?.classList.toggle("flipped");
}

/** The part of a sheet's width that is in sight, in pixels from its left edge. @param {HTMLElement} sheet */
function inSight(sheet) {
  const [own, frame] = [sheet, sheet.parentElement ?? sheet].map((element) => element.getBoundingClientRect());
  const from = Math.max(frame.left - own.left, 0);
  return { from, length: Math.min(frame.right, own.right) - own.left - from, left: own.left };
}

/** Keeps the slider's line in sight. */
export function placeSlider() {
  const sheet = document.querySelector(".slider .sheet");
  if (!(sheet instanceof HTMLElement)) return;
  const { from, length } = inSight(sheet);
  sheet.style.setProperty("--split", `${from + split * length}px`);
}

/** @type {(figure: HTMLElement, sheet: HTMLElement) => void} */
function addSlider(figure, sheet) {
  const range = /** @type {HTMLInputElement} */ (html("input", { type: "range", value: 100 * split, "aria-label": "Slider" }));
  const move = () => ((split = range.valueAsNumber / 100), placeSlider());
  const follow = (/** @type {PointerEvent} */ event) => {
    // A finger pans what is wider than its pane, and moves the line with the control above.
    if (event.buttons !== 1 || (event.pointerType === "touch" && sheet.closest(".wide"))) return;
    const { from, length, left } = inSight(sheet);
    range.valueAsNumber = ((event.clientX - left - from) / length) * 100;
    move();
  };
  range.addEventListener("input", move);
  sheet.addEventListener("pointerdown", follow);
  sheet.addEventListener("pointermove", follow);
  figure.querySelector("figcaption .reference")?.after(range);
}

/** @type {(subject: Case, view: View, sides: Side[], mode: string, name?: string) => HTMLElement} The sides lie over each other. */
function pane(subject, view, sides, mode, name) {
  const captions = sides.map((side) => {
    const { width, height } = sizeOf(view, side);
    return html(`span.${side}`, {}, html("b", {}, name ?? side), side !== "diff" && height > 0 && html("small", {}, ` ${width} × ${height}`));
  });
  const boxes = numbered(subject, view).flatMap((entry) => sides.map((side) => outline(entry, side !== "candidate")));
  const sheet = html("div.sheet", { style: placed(sizeOf(view, "diff")) }, sides.map((side) => picture(view, side)), boxes);
  const scroller = html("div.scroller", { tabindex: 0, role: "group", "aria-label": name ?? sides.join(" and "), "data-side": sides.at(-1) }, sheet);
  const play = mode === "blink" && html("button.action", { id: "blinking", click: toggleBlinking });
  const figure = html(`figure.pane.${mode}`, {}, html("figcaption", {}, captions, play), scroller);
  if (mode === "blink") sheet.addEventListener("click", (event) => event.target instanceof HTMLImageElement && flip());
  if (mode === "slider") addSlider(figure, sheet);
  else {
    sheet.addEventListener("pointermove", ({ buttons, pointerType, movementX, movementY }) => {
      if (buttons === 1 && pointerType === "mouse") scroller.scrollBy(-movementX, -movementY);
    });
  }
  return figure;
}

/** Under `versus`, a pane for each converter. The other one's has no boxes. @type {(subject: Case, view: View) => HTMLElement[] | undefined} */
function rivalPanes(subject, view) {
  const versus = data.run?.versus;
  return versus?.files.find(({ cases }) => cases.includes(subject.name ?? ""))?.cases.flatMap((name, index) => {
    const own = caseNamed(name)?.views.find(({ page, width }) => page === view.page && width === view.width);
    return own ? pane(subject, name === subject.name ? view : { ...own, findings: [] }, ["candidate"], "single", versus.names[index]) : [];
  });
}

/** @type {(subject: Case, view: View, room: number) => HTMLElement[]} `room` is the stage's width. */
export function panes(subject, view, room) {
  const single = (/** @type {Side} */ side) => pane(subject, view, [side], "single");
  if (state.mode === "diff") return [single("diff")];
  if (state.mode === "slider" || state.mode === "blink") return [pane(subject, view, ["reference", "candidate"], state.mode)];
  const hasRoom = view.diff && room / 3 > view.width * THIRD_PANE;
  return [single("reference"), ...(rivalPanes(subject, view) ?? [single("candidate"), ...(hasRoom ? [single("diff")] : [])])];
}
