// Where the panes look, and at what zoom. The place is kept in the state, so it outlasts any change of mode, view or history.

import { isWanted, numbered } from "./causes.js";
import { html } from "./dom.js";
import { panes, placeSlider, startBlinking } from "./panes.js";
import { sizeOf } from "./pictures.js";
import { spreadPins } from "./pins.js";
import { set, state, watch } from "./state.js";
import { currentView } from "./views.js";

/** @import { Box, Case } from "./types.js" */

const ZOOMS = [0.1, 0.25, 0.5, 0.75, 1, 2, 4, 8, 16];

/** The padding of a pane and its scroll bar. */
const PANE_EDGE = 28;

/** How far a key pans, in pixels of the screen, and how long after a scroll the address gets the new place. */
const PAN = 120;
const REST_MILLISECONDS = 120;

/** How far `auto` zooms in on a finding, and how much of the view it keeps in sight on each side, in the view's pixels. */
const FINDING_ZOOM = 2;
const SURROUNDINGS = 40;

/** The zoom in effect, also when it is `fit` or `auto`. */
let zoom = 1;

/** @param {number} by */
export function stepZoom(by) {
  const next = by > 0 ? ZOOMS.find((step) => step > zoom) : ZOOMS.findLast((step) => step < zoom);
  if (next) set({ zoom: String(next) });
}

/** @type {(across: number, down: number) => void} */
export function pan(across, down) {
  document.querySelector(".scroller")?.scrollBy(PAN * across, PAN * down);
}

/** @param {Case} subject */
export function stage(subject) {
  const element = html("div.stage");
  const all = (/** @type {string} */ selector) => /** @type {HTMLElement[]} */ ([...element.querySelectorAll(selector)]);
  const size = () => sizeOf(currentView(subject), "diff");
  const chosen = () => numbered(subject, currentView(subject)).find(({ number }) => number === state.finding)?.finding;

  /** What is at the middle of the candidate's pane, as parts of the view's width and height. At the top, `y` is 0. */
  let gaze = { x: 0.5, y: 0 };
  /** Where each pane was last put, which tells our own scrolling from the reader's. @type {WeakMap<Element, string>} */
  const placedAt = new WeakMap();
  const positionOf = (/** @type {Element} */ pane) => `${pane.scrollLeft},${pane.scrollTop}`;
  /** The state that is on show. @type {Partial<typeof state>} */
  let shown = {};
  let timer = 0;

  /** The point to look at for a box: its middle, or its start if it does not fit. @type {(box: Box, pane: Element) => {x: number, y: number}} */
  const focusOf = ({ x, y, width, height }, pane) => ({
    x: x + Math.min(width, (pane.clientWidth - 2 * PANE_EDGE) / zoom) / 2,
    y: y + Math.min(height, (pane.clientHeight - 2 * PANE_EDGE) / zoom) / 2,
  });

  /** How much further on a pane looks. That of the reference follows its own box, if the two are too far apart to see together. */
  function drift(/** @type {HTMLElement} */ pane) {
    const finding = pane.dataset.side === "candidate" ? undefined : chosen();
    if (!finding) return { x: 0, y: 0 };
    const [home, box] = [finding.reference_box, finding.box].map((box) => focusOf(box, pane));
    const [x, y] = [home.x - box.x, home.y - box.y];
    return { x: Math.abs(x) * zoom > pane.clientWidth / 4 ? x : 0, y: Math.abs(y) * zoom > pane.clientHeight / 4 ? y : 0 };
  }

  function look(/** @type {Element | undefined} */ except = undefined) {
    for (const pane of all(".scroller").filter((pane) => pane !== except)) {
      const [further, { width, height }] = [drift(pane), size()];
      pane.scrollTo((gaze.x * width + further.x) * zoom - pane.clientWidth / 2, (gaze.y * height + further.y) * zoom - pane.clientHeight / 2);
      placedAt.set(pane, positionOf(pane));
    }
    placeSlider();
  }

  function remember() {
    clearTimeout(timer);
    const save = () => set({ at: (shown.at = `${Number(gaze.x.toFixed(4))},${Number(gaze.y.toFixed(5))}`) });
    timer = window.setTimeout(() => element.isConnected && save(), REST_MILLISECONDS);
  }

  function follow(/** @type {Event} */ { target: pane }) {
    if (!(pane instanceof HTMLElement) || placedAt.get(pane) === positionOf(pane)) return;
    const [further, { width, height }] = [drift(pane), size()];
    gaze = {
      x: pane.scrollWidth > pane.clientWidth ? ((pane.scrollLeft + pane.clientWidth / 2) / zoom - further.x) / width : gaze.x,
      y: pane.scrollTop && ((pane.scrollTop + pane.clientHeight / 2) / zoom - further.y) / height,
    };
    placedAt.set(pane, positionOf(pane));
    look(pane);
    remember();
  }

  function layOut() {
    const room = element.clientWidth / all(".pane").length - PANE_EDGE;
    const fit = Math.min(1, room / size().width);
    const box = state.zoom === "auto" && chosen()?.box;
    const close = box ? Math.min(FINDING_ZOOM, room / (box.width + 2 * SURROUNDINGS), element.clientHeight / (box.height + 2 * SURROUNDINGS)) : 0;
    const asked = Number(state.zoom);
    zoom = Math.max(asked > 0 ? Math.min(asked, Math.max(...ZOOMS)) : Math.max(fit, close), 0.01);
    element.classList.toggle("wide", zoom * size().width > room + PANE_EDGE);
    element.style.setProperty("--zoom", String(zoom));
    element.classList.toggle("magnified", zoom > 1);
    document.getElementById("zoom")?.replaceChildren(`${Math.round(zoom * 100)}%`);
    const wanted = numbered(subject, currentView(subject)).filter(({ finding }) => isWanted(finding));
    for (const box of all(".box")) {
      box.hidden = state.boxes === "off" || !wanted.some(({ number }) => number === box.dataset.finding);
      box.classList.toggle("chosen", box.dataset.finding === state.finding);
    }
    all(".sheet").forEach(spreadPins);
  }

  function update() {
    const has = (/** @type {keyof typeof state} */ key) => shown[key] !== state[key];
    if (has("view") || has("mode")) {
      element.replaceChildren(...panes(subject, currentView(subject), element.clientWidth));
      startBlinking();
    }
    layOut();
    const [finding, [x, y]] = [chosen(), state.at.split(",").map(parseFloat)];
    if (has("at") && Number.isFinite(x + y)) gaze = { x, y };
    else if (finding && (has("finding") || has("view") || (has("zoom") && !Number(shown.zoom)))) {
      const focus = focusOf(finding.box, all(".scroller")[0]);
      gaze = { x: focus.x / size().width, y: focus.y / size().height };
      remember();
    }
    shown = { ...state };
    look();
  }

  // Sizes are known only once the element is on the page.
  watch(element, ["view", "mode", "zoom", "finding", "boxes", "kind", "search", "at"], () => (element.isConnected ? update() : queueMicrotask(update)));
  new ResizeObserver(() => element.isConnected && (layOut(), look())).observe(element);
  element.addEventListener("scroll", follow, true);
  return element;
}
