// Makes a known-bad fixture of the page that it runs in. Where the fixture does not apply, it changes nothing.

/**
 * What of the page counts.
 * @typedef {object} Scope
 * @property {string | null} within The selector of what is captured, if not the whole page.
 * @property {string[]} selectors Elements that are ignored.
 * @property {{x: number, y: number, width: number, height: number}[]} areas Areas that are ignored.
 * @property {boolean} firstScreen Whether only the viewport is compared.
 */

/** @typedef {{element: HTMLElement | SVGElement, box: DOMRect, style: CSSStyleDeclaration}} Target */

/**
 * @param {string} fixture
 * @param {Scope} scope
 */
export function spoil(fixture, scope) {
  // In CSS pixels: the move of a title, the least side of a picture, and the sides of a small element.
  const MOVE = "12px 8px";
  const MIN_PICTURE = 40;
  const [MIN_SMALL, MAX_SMALL] = [8, 48];

  const top = (scope.within && document.querySelector(scope.within)) || document.documentElement;
  const all = visibleTargets(top, scope.firstScreen);
  const counted = all.filter((target) => !isIgnored(target, scope));
  // Where all text is ignored the check is blind, and that must show.
  const texts = counted.some(hasText) ? counted.filter(hasText) : all.filter(hasText);
  const area = (/** @type {Target} */ { box }) => box.width * box.height;

  if (fixture === "moved-title") {
    const title = greatest(texts, ({ style }) => parseFloat(style.fontSize));
    // An inline box ignores `translate`, and is moved by its offsets.
    const isInline = title?.style.display === "inline" && title.element instanceof HTMLElement;
    const [left, down] = MOVE.split(" ");
    set(title, isInline ? { position: "relative", left, top: down } : { translate: MOVE });
  } else if (fixture === "missing-picture") {
    const pictures = counted.filter((it) => isPicture(it) && Math.min(it.box.width, it.box.height) >= MIN_PICTURE);
    const picture = greatest(pictures, area);
    set(picture, picture && hasBackdrop(picture) ? { "background-image": "none" } : { opacity: "0" });
  } else if (fixture === "wrong-font") {
    for (const [text, family] of texts.map((text) => /** @type {const} */ ([text, otherFamily(text.style)]))) {
      set(text, { "font-family": family });
    }
  } else if (fixture === "lost-small-element") {
    const isSmall = (/** @type {Target} */ { box }) =>
      Math.min(box.width, box.height) >= MIN_SMALL && Math.max(box.width, box.height) <= MAX_SMALL;
    const isPainted = (/** @type {Target} */ it) => isPicture(it) || it.style.backgroundColor.startsWith("rgb(");
    const small = counted.filter((it) => isSmall(it) && (isPainted(it) || hasText(it)));
    set(small.find(isPicture) ?? small[0], { opacity: "0" });
  } else if (fixture === "blank") {
    for (const child of top.querySelectorAll(top === document.documentElement ? "body" : ":scope > *")) {
      /** @type {HTMLElement} */ (child).style.setProperty("opacity", "0", "important");
    }
    /** @type {HTMLElement} */ (top).style.setProperty("background", "#fff", "important");
    /** @type {HTMLElement} */ (top).style.setProperty("color", "transparent", "important");
  }
}

/**
 * @param {Element} top
 * @param {boolean} firstScreen
 * @returns {Target[]}
 */
function visibleTargets(top, firstScreen) {
  const elements = /** @type {(HTMLElement | SVGElement)[]} */ ([top, ...top.querySelectorAll("*")]);
  return elements
    .filter((element) => element.style && element.checkVisibility({ opacityProperty: true, visibilityProperty: true }))
    .map((element) => ({ element, box: element.getBoundingClientRect(), style: getComputedStyle(element) }))
    .filter(({ box }) => box.width > 2 && box.height > 2 && box.right > 0 && box.left < innerWidth)
    .filter(({ box }) => box.bottom + scrollY > 0 && (!firstScreen || box.bottom <= innerHeight));
}

/**
 * @param {Target} target
 * @param {Scope} scope
 */
function isIgnored({ element, box }, scope) {
  const [x, y] = [box.left + scrollX, box.top + scrollY];
  return (
    scope.selectors.some((selector) => element.closest(selector)) ||
    scope.areas.some((it) => x < it.x + it.width && it.x < x + box.width && y < it.y + it.height && it.y < y + box.height)
  );
}

/** @param {Target} target */
function hasText({ element }) {
  return [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.textContent?.trim());
}

/** @param {Target} target */
function hasBackdrop({ style }) {
  return style.backgroundImage.includes("url(");
}

/** @param {Target} target */
function isPicture(target) {
  return target.element.matches("img, svg, canvas, video") || hasBackdrop(target);
}

/**
 * The generic family that sets a sample least like `style` does.
 * @param {CSSStyleDeclaration} style
 */
function otherFamily(style) {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  const width = (/** @type {string} */ family) => {
    if (!canvas) return 0;
    canvas.font = `100px ${family}`;
    return canvas.measureText("Will it fit in a mill wheel?").width;
  };
  const own = width(style.fontFamily);
  return Math.abs(width("serif") - own) > own * 0.03 ? "serif" : "monospace";
}

/**
 * The first of the targets with the highest value.
 * @param {Target[]} targets
 * @param {(target: Target) => number} value
 * @returns {Target | undefined}
 */
function greatest(targets, value) {
  return targets.toSorted((a, b) => value(b) - value(a))[0];
}

/**
 * @param {Target | undefined} target
 * @param {Record<string, string>} declarations
 */
function set(target, declarations) {
  for (const [name, value] of Object.entries({ transition: "none", ...declarations })) {
    target?.element.style.setProperty(name, value, "important");
  }
}
