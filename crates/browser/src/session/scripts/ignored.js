// Finds the areas that `--ignore-selector` leaves out: what the matching elements draw, and nothing that they merely
// lie over.

import { clipBy, containersOf, hasArea, inPage, intersect, isShown, lineBoxesOf } from "./dom.js";

/** @import { Edges } from "./dom.js" */

/** Elements that draw their own content, whatever their styles. */
const REPLACED = "img,svg,canvas,video,iframe,object,embed,input,select,textarea,button,progress,meter";

/** CSS pixels by which glyphs may reach beyond the box of their text, as italics do. */
const GLYPH_OVERHANG = 2;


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
  return texts.flatMap(lineBoxesOf);
}

/** What its containing blocks leave visible of an element's box, or with `isContent` of what is in it. */
const clipOf = (/** @type {Element} */ element, isContent = false) => clipBy(containersOf(element).slice(isContent ? 0 : 1));

/** The boxes that an element itself draws into, without its children's. @returns {Edges[]} */
function drawnBoxes(/** @type {Element} */ element, overhang = 0) {
  if (!isShown(element)) return [];
  const texts = textBoxes(element).map(({ left, top, right, bottom }) => ({ left: left - overhang, top, right: right + overhang, bottom }));
  const own = paintsBox(element) ? [...element.getClientRects()] : [];
  const clipped = (/** @type {Edges[]} */ boxes, /** @type {boolean} */ isContent) => {
    const clip = boxes.length ? clipOf(element, isContent) : undefined;
    return boxes.map((box) => intersect(box, clip ?? box));
  };
  return [...clipped(texts, true), ...clipped(own, false)].filter(hasArea);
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
  return areas.map(inPage);
}
