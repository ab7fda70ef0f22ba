// The numbered boxes on the pictures.

import { html } from "./dom.js";
import { placed } from "./pictures.js";
import { set, state } from "./state.js";

/** @import { Numbered } from "./causes.js" */

/** The room that a pin takes, in pixels of the screen. */
const PIN = 22;

/** @type {(entry: Numbered, isReference: boolean) => HTMLElement} On the reference, the box stands where the thing belongs. */
export function outline({ finding, number }, isReference) {
  const click = () => set({ finding: state.finding === number ? "" : number });
  const attributes = { "data-finding": number, style: placed(isReference ? finding.reference_box : finding.box) };
  return html(isReference ? "div.box.home" : "div.box", attributes, html("span", { title: finding.message, click }, number));
}

/** Puts each pin at its box's corner, or at the nearest free place to the right and below. @param {HTMLElement} sheet */
export function spreadPins(sheet) {
  const boxes = /** @type {HTMLElement[]} */ ([...sheet.querySelectorAll(".box:not([hidden])")]);
  const corners = boxes.map((box) => ({ x: box.offsetLeft, y: box.offsetTop }));
  const end = Math.max(sheet.offsetWidth - PIN, 0);
  /** @type {{x: number, y: number}[]} */
  const taken = [];
  boxes.forEach((box, index) => {
    const corner = corners[index];
    const first = Math.min(Math.max(corner.x - PIN, 0), end);
    const place = { x: first, y: Math.max(corner.y - PIN / 2, 0) };
    while (taken.some(({ x, y }) => Math.abs(x - place.x) < PIN && Math.abs(y - place.y) < PIN)) {
      Object.assign(place, place.x + PIN > end ? { x: first, y: place.y + PIN } : { x: place.x + PIN });
    }
    taken.push(place);
    box.firstElementChild?.setAttribute("style", `left: ${place.x - corner.x}px; top: ${place.y - corner.y}px`);
  });
}
