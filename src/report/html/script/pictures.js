// Gets a picture out of the page when it is needed.

import { html } from "./dom.js";
import { data } from "./state.js";

/** @import { Box, View } from "./types.js" */
/** @typedef {"reference" | "candidate" | "diff"} Side */

const wholePage = new Promise((done) => addEventListener("DOMContentLoaded", done));

/** @type {(view: View, side: Side) => {width: number, height: number}} */
export function sizeOf(view, side) {
  if (view.picture_size) return view.picture_size;
  const unknown = view.reference_size ?? view.candidate_size ?? { width: view.width, height: 0 };
  const [reference, candidate] = [view.reference_size ?? unknown, view.candidate_size ?? unknown];
  if (side !== "diff") return { reference, candidate }[side];
  return { width: Math.max(reference.width, candidate.width), height: Math.max(reference.height, candidate.height) };
}

/** The style that places an element in the view's own pixels. @param {Partial<Box>} box */
export function placed(box) {
  return Object.entries(box)
    .map(([name, value]) => `--${name}: ${value}px`)
    .join(";");
}

/** @type {(view: View, side: Side) => HTMLElement} */
export function picture(view, side) {
  const path = { reference: view.reference_picture, candidate: view.candidate_picture, diff: view.diff }[side];
  const digest = path && data.pictures.digests[path];
  const absence = (/** @type {string} */ text) => html(`p.empty.${side}`, {}, text);
  if (side === "diff" && view.score === 0 && !path) return absence(view.identical ? "Every pixel is the same." : "All differences were forgiven.");
  if (!digest) return absence(view.score === null ? "Nothing was drawn." : `No picture of the ${side} was kept.`);
  const error = () => image.replaceWith(absence("The folder of pictures must stay beside this report."));
  const image = html(`img.${side}`, { alt: side, style: placed({ width: sizeOf(view, side).width }), draggable: false, error });
  const load = () => image.setAttribute("src", document.getElementById(digest)?.textContent ?? "");
  // The browser may still be reading the pictures, which end the page. One is whole once anything follows it.
  if (document.getElementById(digest)?.nextSibling) load();
  else wholePage.then(load);
  return image;
}
