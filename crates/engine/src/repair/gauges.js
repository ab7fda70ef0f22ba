// Measures distances between the words and boxes of a page in which edits are tried.
import { select } from "./rules.js";

/**
 * @typedef {{element: Element | undefined, pseudo: string}} Located
 * @typedef {object} Point
 * @property {number | null} element Without one it lies in the page's own box.
 * @property {[number, number] | null} word A place from the element's corner, if the word there is meant.
 * @property {number} fraction How far through the box it lies.
 * @typedef {{axis: number, points: [Point, Point], isUnfilled: boolean}} Link
 */

/** Where a point is taken to be once its element has no box, so that hiding it never looks like an improvement. */
const NOWHERE = 1e4;

/**
 * A function that gives the length of each link.
 * @param {{subject: string | null, part: number}} view @param {Located[]} elements @param {Link[]} links
 */
export function makeGauges(view, elements, links) {
  /** @type {Map<Element, {range: Range, box: DOMRect}[]>} */
  const words = new Map();
  /** @type {(() => DOMRect)[]} */
  const probes = [];
  /** @type {Map<string, number>} */
  const known = new Map();

  /** @param {boolean} isUnfilled Whether a short page ends with its content, and not with the viewport. */
  function pageBox(isUnfilled) {
    const subject = view.subject ? select(view.subject)[view.part] : null;
    const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
    const height = isUnfilled && scrollHeight <= innerHeight ? document.documentElement.getBoundingClientRect().height : scrollHeight;
    return subject?.getBoundingClientRect() ?? new DOMRect(-scrollX, -scrollY, scrollWidth, height);
  }

  /** @param {Point} point @param {boolean} isUnfilled @returns {() => DOMRect} */
  function makeProbe({ element: index, word }, isUnfilled) {
    if (index === null) return () => pageBox(isUnfilled);
    const { element, pseudo } = elements[index];
    if (!element) return () => new DOMRect(0, 0, 1, 1);
    if (word && element.matches("input, select, textarea")) return () => fieldTextBox(element);
    if (pseudo) return () => pseudoElementBox(element, pseudo);
    if (!word) return () => element.getBoundingClientRect();
    const own = words.get(element) ?? wordsOf(element);
    words.set(element, own);
    const corner = element.getBoundingClientRect();
    const [x, y] = [corner.x + word[0], corner.y + word[1]];
    const gap = (/** @type {DOMRect} */ box) => Math.max(box.left - x, x - box.right, 0) + Math.abs(box.top + box.height / 2 - y);
    const nearest = own.reduce((best, next) => (gap(next.box) < gap(best.box) ? next : best), own[0])?.range ?? element;
    return () => nearest.getBoundingClientRect();
  }

  const ends = links.map(({ points, isUnfilled }) =>
    points.map((point) => {
      const key = `${point.element} ${point.word} ${isUnfilled}`;
      if (!known.has(key)) known.set(key, probes.push(makeProbe(point, isUnfilled)) - 1);
      return known.get(key) ?? 0;
    }),
  );
  return () => {
    const boxes = probes.map((probe) => probe());
    return links.map(({ axis, points }, index) => {
      const [from, to] = points.map(({ fraction }, end) => {
        const { x, y, width, height } = boxes[ends[index][end]];
        if (!width && !height) return end * NOWHERE;
        return axis ? y + fraction * height : x + fraction * width;
      });
      return Math.round((to - from) * 50) / 50;
    });
  };
}

/**
 * A box that moves and grows as a pseudo-element's does, which a script cannot measure.
 * @param {Element} element @param {string} pseudo
 */
function pseudoElementBox(element, pseudo) {
  const [host, style] = [element.getBoundingClientRect(), getComputedStyle(element, pseudo)];
  const sum = (/** @type {string[]} */ ...names) => names.reduce((total, name) => total + (parseFloat(style.getPropertyValue(name)) || 0), 0);
  const follows = pseudo === "::after" && style.position !== "absolute";
  const [width, height] = [sum("width", "padding-left", "padding-right") || sum("font-size"), sum("height", "padding-top", "padding-bottom") || sum("font-size")];
  const range = new Range();
  range.selectNodeContents(element);
  const beside = [...range.getClientRects()].at(follows ? -1 : 0);
  if (beside && style.position === "static" && style.display.startsWith("inline")) {
    return new DOMRect(follows ? beside.right + sum("margin-left") : beside.x - width - sum("margin-right"), beside.y + (beside.height - height) / 2, width, height);
  }
  return new DOMRect((follows ? host.right - width : host.x) + sum("left", "margin-left"), (follows ? host.bottom - height : host.y) + sum("top", "margin-top"), width, height);
}

/** The same for the text in a form field. @param {Element} field */
function fieldTextBox(field) {
  const [box, style] = [field.getBoundingClientRect(), getComputedStyle(field)];
  const inset = (/** @type {string} */ side) => parseFloat(style.getPropertyValue(`padding-${side}`)) + parseFloat(style.getPropertyValue(`border-${side}-width`));
  const [left, right, top, bottom] = [box.left + inset("left"), box.right - inset("right"), box.top + inset("top"), box.bottom - inset("bottom")];
  const size = parseFloat(style.fontSize);
  const x = style.textAlign === "center" ? (left + right) / 2 : style.textAlign === "right" ? right : left + parseFloat(style.textIndent);
  return new DOMRect(x, field.localName === "textarea" ? top : (top + bottom - size) / 2, size, size);
}

/** The words in an element's own text. @param {Element} element */
function wordsOf(element) {
  const texts = [...element.childNodes].filter((node) => node instanceof Text);
  return texts.flatMap((text) =>
    [...text.data.matchAll(/[^\s\u2e80-\uffff-]+-?|\S/gu)].map(({ index, 0: word }) => {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      return { range, box: range.getBoundingClientRect() };
    }),
  );
}
