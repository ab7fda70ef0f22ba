// Finds the areas that `--ignore-selector` leaves out: what the matching elements draw, and nothing that they merely
// lie over.

import { isShown } from "./reveal.js";

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Edges */

/** Elements that draw their own content, whatever their styles. */
const REPLACED = "img,svg,canvas,video,iframe,object,embed,input,select,textarea,button,progress,meter";

/** CSS pixels by which glyphs may reach beyond the box of their text, as italics do. */
const GLYPH_OVERHANG = 2;

/** @type {(one: Edges, other: Edges) => Edges} */
const intersect = (one, other) => ({
  left: Math.max(one.left, other.left),
  top: Math.max(one.top, other.top),
  right: Math.min(one.right, other.right),
  bottom: Math.min(one.bottom, other.bottom),
});

const hasArea = (/** @type {Edges} */ box) => box.right > box.left && box.bottom > box.top;

/** Whether an element paints its own box. */
function paintsBox(/** @type {Element} */ element) {
  const style = getComputedStyle(element);
  const hasColor = !/^rgba\(.*, 0\)$|\/ 0\)$/.test(style.backgroundColor);
  const hasEffect = [style.backgroundImage, style.boxShadow, style.backdropFilter].some((value) => value !== "none");
  const hasGeneratedContent = () => ["::before", "::after"].some((pseudo) => getComputedStyle(element, pseudo).content !== "none");
  return element.matches(REPLACED) || hasColor || hasEffect || /[1-9]/.test(style.borderWidth) || hasGeneratedContent();
}

/** The boxes of an element's own text. */
function textBoxes(/** @type {Element} */ element) {
  const texts = [...(element.shadowRoot?.childNodes ?? []), ...element.childNodes].filter((node) => node instanceof Text && node.data.trim());
  return texts.flatMap((text) => {
    const range = new Range();
    range.selectNode(text);
    return [...range.getClientRects()];
  });
}

/** The part of the viewport's plane that the overflow of an element and its containing blocks leaves visible. */
function clipOf(/** @type {Element} */ element) {
  let clip = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
  /** @type {Element | null} */
  let ancestor = element;
  // The overflow of the root and the body applies to the viewport, which a capture goes beyond.
  while (ancestor && !ancestor.contains(document.body)) {
    const { overflowX, overflowY, position, display } = getComputedStyle(ancestor);
    const { left, top, right, bottom } = ancestor.getBoundingClientRect();
    const hasBlock = !/^(inline|contents)$/.test(display);
    if (hasBlock && overflowX !== "visible") clip = intersect(clip, { ...clip, left, right });
    if (hasBlock && overflowY !== "visible") clip = intersect(clip, { ...clip, top, bottom });
    ancestor = /absolute|fixed/.test(position) ? (Reflect.get(ancestor, "offsetParent") ?? null) : ancestor.parentElement;
  }
  return clip;
}

/** The boxes that an element itself draws into, without its children's. @returns {Edges[]} */
function drawnBoxes(/** @type {Element} */ element, overhang = 0) {
  if (!isShown(element)) return [];
  const texts = textBoxes(element).map(({ left, top, right, bottom }) => ({ left: left - overhang, top, right: right + overhang, bottom }));
  const boxes = [...texts, ...(paintsBox(element) ? element.getClientRects() : [])];
  const clip = boxes.length ? clipOf(element) : undefined;
  return boxes.map((box) => intersect(box, clip ?? box)).filter(hasArea);
}

/** An element and everything in it, through open shadow trees too. @returns {Element[]} */
function subtreeOf(/** @type {Element} */ element) {
  return [element, ...[...(element.shadowRoot?.children ?? []), ...element.children].flatMap(subtreeOf)];
}

/**
 * The areas to ignore, in the coordinates of the whole page.
 * @param {Element[]} matches
 * @param {() => Element[]} allElements
 */
export function ignoredAreas(matches, allElements) {
  const ignored = new Set(matches.flatMap(subtreeOf));
  /** @type {[Element, Edges[]][] | undefined} */
  let others;

  /** Whether something that is not ignored draws inside a box. The backgrounds of the element's ancestors do not count. */
  function coversOthers(/** @type {Element} */ element, /** @type {Edges} */ box) {
    others ??= allElements().filter((other) => !ignored.has(other)).map((other) => [other, drawnBoxes(other)]);
    // Neighbouring lines and borders touch, and may overlap by a rounding error.
    const inside = { left: box.left + 1, top: box.top + 1, right: box.right - 1, bottom: box.bottom - 1 };
    return others.some(([other, boxes]) => boxes.some((drawn) => hasArea(intersect(drawn, inside))) && !other.contains(element));
  }

  const areas = matches.flatMap((element) => {
    const drawn = subtreeOf(element).flatMap((part) => drawnBoxes(part, GLYPH_OVERHANG));
    const own = intersect(element.getBoundingClientRect(), clipOf(element));
    // A visible element that has its box to itself is ignored whole. That covers an empty slot for an advertisement,
    // and a date that is longer in a screenshot on the other side.
    if (!isShown(element) || !hasArea(own) || (!paintsBox(element) && coversOthers(element, own))) return drawn;
    const margin = GLYPH_OVERHANG;
    const sticksOut = (/** @type {Edges} */ box) =>
      box.left < own.left - margin || box.right > own.right + margin || box.top < own.top - margin || box.bottom > own.bottom + margin;
    return [own, ...drawn.filter(sticksOut)];
  });
  return areas.map(({ left, top, right, bottom }) => ({ x: left + scrollX, y: top + scrollY, width: right - left, height: bottom - top }));
}
