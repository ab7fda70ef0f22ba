// Small questions about elements, which several modules ask.

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Edges */

/** Whether an element is drawn at all. */
export function isShown(/** @type {Element} */ element) {
  return element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

export function pageScroller() {
  return document.scrollingElement ?? document.documentElement;
}

/** The parent in the tree that is drawn, through slots and shadow roots. @type {(node: Element | Text) => Element | null} */
export const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? Reflect.get(node.parentNode ?? {}, "host") ?? null;

/** An element and its ancestors, from the inside out. */
export function lineageOf(/** @type {Element | null} */ element) {
  const lineage = [];
  for (; element; element = parentOf(element)) lineage.push(element);
  return lineage;
}

/** A tag with its id or first class. It need not be unique. */
export const shortName = (/** @type {Element} */ element) =>
  element.localName + (element.id ? `#${element.id}` : element.classList[0] ? `.${element.classList[0]}` : "");

/** The element whose `overflow` applies to the viewport: the root, or else the body. */
export function viewportOverflowSource() {
  return getComputedStyle(document.documentElement).overflow === "visible" && document.body ? document.body : document.documentElement;
}

/** @type {(one: Edges, other: Edges) => Edges} */
export const intersect = (one, other) => ({
  left: Math.max(one.left, other.left),
  top: Math.max(one.top, other.top),
  right: Math.min(one.right, other.right),
  bottom: Math.min(one.bottom, other.bottom),
});

export const hasArea = (/** @type {Edges} */ box) => box.right > box.left && box.bottom > box.top;

/** Edges in the viewport as a box in the whole page. */
export const inPage = (/** @type {Edges} */ { left, top, right, bottom }) => ({
  x: left + scrollX,
  y: top + scrollY,
  width: Math.max(right - left, 0),
  height: Math.max(bottom - top, 0),
});

/** An element and its containing blocks, which are the ancestors that can clip it. The viewport's are left out. */
export function containersOf(/** @type {Element} */ element) {
  const [containers, viewport] = [[element], [document.documentElement, viewportOverflowSource()]];
  let { position } = getComputedStyle(element);
  for (const ancestor of lineageOf(parentOf(element))) {
    const style = getComputedStyle(ancestor);
    const holdsFixed = [style.transform, style.translate, style.filter].some((value) => value !== "none") || /paint|layout|strict|content/.test(style.contain);
    if (holdsFixed || (position !== "fixed" && (position !== "absolute" || style.position !== "static"))) {
      containers.push(ancestor);
      position = style.position;
    }
  }
  const inTopLayer = containers.findIndex((container) => container.matches(":modal,:popover-open"));
  return containers.slice(0, inTopLayer + 1 || undefined).filter((container) => !viewport.includes(/** @type {HTMLElement} */ (container)));
}

/** By how much transforms scale an element. */
export function scaleOf(/** @type {Element} */ element) {
  const [drawn, laidOut] = [element.getBoundingClientRect().width, Reflect.get(element, "offsetWidth")];
  return laidOut && Math.abs(drawn - laidOut) > 1 ? drawn / laidOut : 1;
}

/** An element's box inside its borders. @returns {Edges} */
export function paddingBoxOf(/** @type {Element} */ element) {
  const [box, style, scale] = [element.getBoundingClientRect(), getComputedStyle(element), scaleOf(element)];
  const [left, top, right, bottom] = [style.borderLeftWidth, style.borderTopWidth, style.borderRightWidth, style.borderBottomWidth].map(parseFloat);
  return { left: box.left + left * scale, top: box.top + top * scale, right: box.right - right * scale, bottom: box.bottom - bottom * scale };
}

/** The part of the viewport's plane that the overflow of some elements leaves visible. */
export function clipBy(/** @type {Element[]} */ containers) {
  let clip = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
  for (const container of containers) {
    const { overflowX, overflowY, display } = getComputedStyle(container);
    if (/^(inline|contents)$/.test(display) || (overflowX === "visible" && overflowY === "visible")) continue;
    const { left, top, right, bottom } = paddingBoxOf(container);
    if (overflowX !== "visible") clip = intersect(clip, { ...clip, left, right });
    if (overflowY !== "visible") clip = intersect(clip, { ...clip, top, bottom });
  }
  return clip;
}

/** Sets an attribute, or removes it. A content security policy allows a style only through the object model. */
export function restoreAttribute(/** @type {Element} */ element, /** @type {string} */ name, /** @type {string | null} */ value) {
  if (element.getAttribute(name) === value) return;
  if (value === null) element.removeAttribute(name);
  else if (name === "style") Reflect.get(element, "style").cssText = value;
  else element.setAttribute(name, value);
}

/**
 * Every rule that a script may read, in imports and groups too.
 * @param {Iterable<CSSStyleSheet | CSSGroupingRule | null>} holders
 * @returns {Generator<CSSRule>}
 */
export function* cssRules(holders) {
  for (const holder of holders) {
    let rules;
    try {
      rules = [...((holder instanceof CSSStyleSheet ? rulesOfSheet?.call(holder) : holder?.cssRules) ?? [])];
    } catch {
      continue; // Another origin's sheet is closed to us.
    }
    for (const rule of rules) {
      yield rule;
      if (rule instanceof CSSImportRule) yield* cssRules([rule.styleSheet]);
      else if (rule instanceof CSSGroupingRule) yield* cssRules([rule]);
    }
  }
}

/** The addresses in a computed value. */
export const urlsIn = (/** @type {string} */ value) => [...value.matchAll(/url\("((?:[^"\\]|\\.)*)"\)/g)].map(([, url]) => url.replace(/\\(.)/g, "$1"));

/** The properties that can name a picture. */
export const PICTURE_STYLES = ["background-image", "mask-image", "border-image-source", "list-style-image", "content"];

/** The boxes of a text node's lines. */
export function lineBoxesOf(/** @type {Node} */ text) {
  const range = new Range();
  range.selectNodeContents(text);
  return [...range.getClientRects()];
}

/** Without a doctype, a bare `:hover` matches only links. */
export const HOVERED = ":is(:hover)";

/** The browser's own getter, so that our reads are not taken for the page's. */
const rulesOfSheet = Object.getOwnPropertyDescriptor(CSSStyleSheet.prototype, "cssRules")?.get;
