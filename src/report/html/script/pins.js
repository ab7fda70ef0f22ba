// The numbered boxes on the pictures.

import { html } from "./dom.js";
import { placed } from "./pictures.js";
import { set, state } from "./state.js";

/** @import { Numbered } from "./causes.js" */

/** The room that a pin takes, in pixels of the screen. */
const PIN = 22;

/** A pin could hide what is wrong in a box up to this wide and high, so it keeps off those. */
const SMALL_BOX = 4 * PIN;

/** @type {(entry: Numbered, isReference: boolean) => HTMLElement} On the reference, the box stands where the thing belongs. */
export function outline({ finding, number }, isReference) {
  const click = () => set({ finding: state.finding === number ? "" : number });
  const attributes = { "data-finding": number, style: placed(isReference ? finding.reference_box : finding.box) };
  return html(isReference ? "div.box.home" : "div.box", attributes, html("span", { title: finding.message, click }, number));
}

/** Puts each pin at its box's corner, or at a free place near it. @param {HTMLElement} sheet */
export function spreadPins(sheet) {
  const boxes = /** @type {HTMLElement[]} */ ([...sheet.querySelectorAll(".box:not([hidden])")]);
  const corners = boxes.map((box) => ({ x: box.offsetLeft, y: box.offsetTop, width: box.offsetWidth, height: box.offsetHeight }));
  const end = Math.max(sheet.offsetWidth - PIN, 0);
  const taken = corners.filter(({ width, height }) => Math.max(width, height) <= SMALL_BOX);
  boxes.forEach((box, index) => {
    const corner = corners[index];
    // From the box's corner to the left, where it covers least of what is wrong, and from the sheet's edge on to the right.
    const place = { x: Math.min(Math.max(corner.x - PIN, 0), end), y: Math.max(corner.y - PIN / 2, 0) };
    for (let step = -PIN; taken.some(({ x, y, width, height }) => x - PIN < place.x && place.x < x + width && y - PIN < place.y && place.y < y + height); ) {
      if (place.x + step < 0) step = PIN;
      Object.assign(place, place.x + step > end ? { x: 0, y: place.y + PIN } : { x: place.x + step });
    }
    taken.push({ ...place, width: PIN, height: PIN });
    box.firstElementChild?.setAttribute("style", `left: ${place.x - corner.x}px; top: ${place.y - corner.y}px`);
  });
}
