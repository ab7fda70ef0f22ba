// Measures what the browser's snapshot does not give: where each word lies, and the text of fields and canvases.

import { spy } from "./spy.js";

/** Each word costs a layout query, and more than these are never paired. */
const MAX_WORDS = 50_000;

/** The most labels that are kept for one canvas. */
const MAX_LABELS = 2000;

/** The inputs that show their value as it is. */
const TEXT_TYPES = /^(text|search|email|url|tel|number|submit|button|reset)$/;

/**
 * @typedef {object} Field
 * @property {number[]} bounds The left, top, width and height of its element.
 * @property {string | null} placeholder The colour of its placeholder, if it shows that.
 * @property {{ text: string, bounds: number[], words: number[][] }[]} lines
 */

/** Notes the text that is written on each canvas. One into which a picture is copied has `null`. */
export function watchCanvasText() {
  /** @type {WeakMap<object, Set<string> | null>} */
  const written = new WeakMap();
  spy(CanvasRenderingContext2D.prototype, "fillText", (_, { canvas }, [text]) => {
    const labels = written.has(canvas) ? written.get(canvas) : new Set();
    if (labels && labels.size < MAX_LABELS) written.set(canvas, labels.add(String(text)));
  });
  spy(CanvasRenderingContext2D.prototype, "drawImage putImageData createPattern", (_, { canvas }) => written.set(canvas, null));
  return written;
}

/**
 * The left, top and right of each word in the order of the document, the fields and the canvases. Places are those in the whole page.
 * @param {Element[]} elements
 * @param {ReturnType<typeof watchCanvasText>} written
 */
export function measureWords(elements, written) {
  const [range, words] = [new Range(), /** @type {number[][]} */ ([])];
  for (const element of elements) {
    const texts = [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])].filter((node) => node instanceof Text && /\S/.test(node.data));
    if (!texts.length || /^(script|style)$/.test(element.localName)) continue;
    for (const node of /** @type {Text[]} */ (texts)) {
      for (const word of node.data.matchAll(/\S+/g)) {
        if (words.length >= MAX_WORDS) break;
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        const pieces = range.getClientRects();
        if (!pieces.length) break;
        for (const { left, top, right } of pieces) words.push([left + scrollX, top + scrollY, right + scrollX]);
      }
    }
  }
  const canvases = elements.filter((element) => written.get(element)).map((canvas) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    return [[left + scrollX, top + scrollY, width, height], [...(written.get(canvas) ?? [])].join(" ")];
  });
  return { words, fields: elements.flatMap(measureField), canvases };
}

/** @type {(element: Element) => Field[]} */
function measureField(element) {
  const isArea = element instanceof HTMLTextAreaElement;
  const isInput = element instanceof HTMLInputElement && (TEXT_TYPES.test(element.type) || (element.type === "password" && !element.value));
  const choice = element instanceof HTMLSelectElement && !element.multiple && element.size <= 1 ? element.selectedOptions[0]?.label : undefined;
  const text = choice ?? (isArea || isInput ? element.value || element.placeholder : "");
  const [box, pen] = [text && element.getBoundingClientRect(), text && new OffscreenCanvas(1, 1).getContext("2d")];
  if (!box || !pen || !box.width) return [];
  const style = getComputedStyle(element);
  const length = (/** @type {string} */ name) => parseFloat(style.getPropertyValue(name)) || 0;
  const inset = (/** @type {string} */ side) => length(`border-${side}-width`) + length(`padding-${side}`);
  pen.font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  pen.letterSpacing = `${length("letter-spacing")}px`;
  const widthOf = (/** @type {string} */ piece) => pen.measureText(piece).width;
  const { fontBoundingBoxAscent: ascent, fontBoundingBoxDescent: descent } = pen.measureText("x");
  const [room, height] = [box.width - inset("left") - inset("right"), ascent + descent];
  const pitch = isArea ? length("line-height") || height : box.height - inset("top") - inset("bottom");
  // A native menu indents its choice.
  const indent = choice !== undefined && style.appearance !== "none" ? 4 : 0;
  const alignment = /center/.test(style.textAlign) ? 0.5 : Number(/right|end/.test(style.textAlign));
  const shown = style.textTransform === "uppercase" ? text.toUpperCase() : text;
  const fitting = isArea ? wrap(shown.slice(0, 2000), room, widthOf).slice(0, Math.ceil(box.height / pitch)) : [shown.slice(0, 300)];
  const lines = fitting.map((line, row) => {
    const left = box.left + scrollX + inset("left") + indent + alignment * Math.max(room - widthOf(line), 0);
    const top = box.top + scrollY + inset("top") + row * pitch + (pitch - height) / 2;
    const words = [...line.matchAll(/\S+/g)].map((word) => [widthOf(line.slice(0, word.index)), widthOf(line.slice(0, word.index + word[0].length))]);
    return { text: line, bounds: [left, top, widthOf(line), height], words };
  });
  const placeholder = (isArea || isInput) && !element.value ? getComputedStyle(element, "::placeholder").color : null;
  return [{ bounds: [box.left + scrollX, box.top + scrollY, box.width, box.height], placeholder, lines }];
}

/** @type {(text: string, room: number, widthOf: (text: string) => number) => string[]} */
function wrap(text, room, widthOf) {
  return text.split("\n").flatMap((paragraph) => {
    const lines = [""];
    for (const word of paragraph.split(/(?<= )/)) {
      if (lines.at(-1) && widthOf(lines.at(-1) + word.trimEnd()) > room) lines.push("");
      lines[lines.length - 1] += word;
    }
    return lines.map((line) => line.trimEnd());
  });
}
