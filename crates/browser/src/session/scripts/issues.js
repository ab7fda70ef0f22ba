// Finds what should have been drawn and was not: fonts, characters and pictures.

import { PICTURE_STYLES, cssRules, isShown, urlsIn } from "./dom.js";
/** @import { keepRealTime } from "./real.js" */
/** @import { makeWatch } from "./watch.js" */

/**
 * @param {ReturnType<typeof keepRealTime>} real
 * @param {ReturnType<typeof makeWatch>} watch
 * @param {typeof createImageBitmap} decodeBitmap The browser's own function, which the page cannot replace.
 */
export function makeIssueFinder(real, watch, decodeBitmap) {
  // Names that ask for whatever the platform has. A list that starts with one means to fall back.
  const ANY_FONT = /^(serif|sans-serif|monospace|cursive|fantasy|math|emoji|system-ui|ui-.*|-.*|BlinkMacSystemFont|SFMono-Regular)$/i;
  // No font has this character, so it is drawn as the box that stands for any missing one.
  const NO_CHARACTER = "\u{10FFFD}";

  // What any font may lack. Private characters are left out: without their web font, every visitor sees a box.
  const BEYOND_LATIN = /(?![\0-\u017f])[\p{L}\p{N}\p{S}\p{P}]/gu;
  /** @type {OffscreenCanvasRenderingContext2D | null | undefined} */
  let canvas;
  /** @type {Map<string, string>} */
  const shapes = new Map();

  /** The measures of some text in a font. @type {(text: string, families: string) => string} */
  function shape(text, families) {
    canvas ??= new OffscreenCanvas(1, 1).getContext("2d");
    const key = `${families} ${text}`;
    if (canvas && !shapes.has(key)) {
      canvas.font = `64px ${families}`;
      const size = canvas.measureText(text);
      shapes.set(key, [size.width, size.actualBoundingBoxLeft, size.actualBoundingBoxRight, size.actualBoundingBoxAscent].join());
    }
    return shapes.get(key) ?? "";
  }

  /** Whether a character has the very pixels of a missing one. Many real glyphs have only its measures. */
  function isDrawnAsMissing(/** @type {string} */ character, /** @type {string} */ families) {
    const [own, missing] = [character, NO_CHARACTER].map((text) => {
      const context = new OffscreenCanvas(48, 48).getContext("2d");
      if (context) context.font = `32px ${families}`;
      context?.fillText(text, 4, 36);
      return context?.getImageData(0, 0, 48, 48).data.join();
    });
    return own === missing;
  }

  const unquote = (/** @type {string} */ name) => name.trim().replace(/^(["'])(.*)\1$/, "$2");
  const same = (/** @type {string} */ one, /** @type {string} */ other) => unquote(one).toLowerCase() === unquote(other).toLowerCase();
  const familiesIn = (/** @type {string} */ list) => (list.match(/"[^"]*"|[^,\s][^,]*/g) ?? []).map(unquote);

  function isInstalled(/** @type {string} */ family) {
    const differs = (/** @type {string} */ generic) => shape("mwil10", `${JSON.stringify(family)},${generic}`) !== shape("mwil10", generic);
    return differs("monospace") || differs("serif");
  }

  /** Where the rules for a family say that its files are. */
  function sourcesOf(/** @type {string} */ family) {
    const rules = [...cssRules(document.styleSheets)].flatMap((rule) => {
      if (!(rule instanceof CSSFontFaceRule) || !same(rule.style.getPropertyValue("font-family"), family)) return [];
      const base = rule.parentStyleSheet?.href ?? document.baseURI;
      return [urlsIn(rule.style.getPropertyValue("src")).map((url) => URL.parse(url, base)?.href ?? url)];
    });
    return { family, urls: rules.flat(), isLocal: rules.length > 0 && rules.flat().length === 0 };
  }

  /** @param {Map<string, string>} texts What is written in each list of families. */
  function fontIssues(texts) {
    const faces = [...document.fonts];
    const used = [...texts.keys()].flatMap(familiesIn);
    const failed = new Set(faces.filter((face) => face.status === "error" || face.status === "loading").map((face) => unquote(face.family)));
    const wanted = new Set([...texts.keys()].flatMap((list) => familiesIn(list).slice(0, 1)));
    const isLacking = (/** @type {string} */ family) =>
      !ANY_FONT.test(family) && !faces.some((face) => same(face.family, family)) && !isInstalled(family);
    const undrawn = [...texts].flatMap(([list, text]) =>
      [...new Set(text.match(BEYOND_LATIN))].filter((one) => shape(one, list) === shape(NO_CHARACTER, list) && isDrawnAsMissing(one, list)),
    );
    return {
      failedFonts: [...failed].filter((family) => used.some((name) => same(name, family))).map(sourcesOf),
      lackingFonts: [...wanted].filter(isLacking),
      missingGlyphs: undrawn,
    };
  }

  /** Whether an element is a tracking pixel or lies off the page, so that nobody would miss it. */
  function isSpeck(/** @type {Element} */ element) {
    const box = element.getBoundingClientRect();
    const isTiny = (/** @type {string} */ side) => parseFloat(element.getAttribute(side) ?? "") <= 1;
    if (isTiny("width") || isTiny("height") || box.right < 0 || box.bottom < 0) return true;
    // A broken object, or a broken picture with an empty `alt`, collapses to nothing although it would have been visible.
    const hasCollapsed = (element instanceof HTMLImageElement ? element.alt === "" : element.matches("object")) && !box.width;
    return !hasCollapsed && box.width * box.height <= 1;
  }

  /** Whether a URL stands for "no picture here", as `url('')`, `data:,` and `src="#"` do. */
  function isPlaceholder(/** @type {string} */ url) {
    const withoutQuery = (/** @type {string} */ address) => address.replace(/\??(#.*)?$/, "");
    return /^(#|about:|javascript:|data:[^,]*,?\s*$|$)/i.test(url) || withoutQuery(url) === withoutQuery(document.URL);
  }

  /** @type {(url: string) => Promise<HTMLImageElement | undefined>} */
  const load = (url) =>
    new Promise((done) => {
      const image = Object.assign(new Image(), { onload: () => done(image), onerror: () => done(undefined), src: url });
    });

  /** @type {Map<string, boolean>} */
  const decoded = new Map();

  /**
   * Whether a file that arrived is a whole picture. The browser fires `load` for one that is cut off, and draws the
   * part that it has, but it refuses to make a bitmap of it. The size is given for an SVG that has none of its own.
   * @type {(url: string, loaded?: HTMLImageElement) => Promise<boolean>}
   */
  async function decodes(url, loaded) {
    // A frame without scripts would never tell us that a picture has loaded.
    if (!loaded && !real.runsScripts) return true;
    if (!decoded.has(url)) {
      const image = loaded ?? (await load(url));
      const bitmap = image && (await decodeBitmap(image, 0, 0, 1, 1, { resizeWidth: 1, resizeHeight: 1 }).catch(() => undefined));
      bitmap?.close();
      decoded.set(url, bitmap !== undefined);
    }
    return decoded.get(url) ?? false;
  }

  /** The text that a form control draws. */
  function fieldText(/** @type {any} */ element) {
    if (element.matches("select")) return [...element.selectedOptions].map(({ label }) => label).join("");
    return element.matches("input:not([type=password i]),textarea") ? element.value || element.placeholder : "";
  }

  /** @param {string[]} failed The URLs that did not arrive. */
  function gather(failed) {
    const thorough = failed.length > 0 || [...document.fonts].some((face) => face.status === "error");
    /** @type {Map<string, string>} */
    const texts = new Map();
    /** @type {Set<string>} */
    const doubtful = new Set();
    /** @type {Set<string>} */
    const broken = new Set();
    /** @type {Map<string, HTMLImageElement>} */
    const loaded = new Map();
    for (const element of watch.all("*").filter(isShown)) {
      for (const pseudo of ["", "::before", "::after"]) {
        const style = getComputedStyle(element, pseudo);
        if (pseudo && (style.content === "none" || style.display === "none")) continue;
        const own = [...element.childNodes].map((node) => (node instanceof Text ? node.data : "")).join("");
        const text = pseudo ? style.content.replace(/^""$/, "") : own + (fieldText(element));
        if (text.trim()) texts.set(style.fontFamily, (texts.get(style.fontFamily) ?? "") + text);
        const urls = PICTURE_STYLES.slice(0, thorough ? undefined : pseudo ? 0 : 1).flatMap((name) => urlsIn(style.getPropertyValue(name)));
        if (urls.length && (pseudo || element.contains(document.body) || !isSpeck(element))) {
          // Of a set of pictures the browser takes one, and a mask may name a part of the page.
          const isPlain = !pseudo && !style.backgroundImage.includes("image-set");
          for (const url of urls.filter((url) => failed.includes(url))) broken.add(url);
          if (isPlain) urlsIn(style.backgroundImage).forEach((url) => doubtful.add(url));
        }
      }
      if (element instanceof HTMLImageElement) {
        const url = element.currentSrc || (element.getAttribute("src") ? element.src : "");
        if (url && !isSpeck(element)) doubtful.add(url);
        if (element.naturalWidth) loaded.set(url, element);
      } else if (failed.length) {
        const link = element.matches("image,use") ? element.href.baseVal : element.matches("video,input,object,embed,iframe") ? element.poster || element.data || element.src : "";
        const url = link && URL.parse(link, document.baseURI)?.href.split("#")[0];
        if (failed.includes(url) && (element.matches("use") || !isSpeck(element))) broken.add(url);
      }
    }
    return { fonts: fontIssues(texts), doubtful, broken, loaded };
  }

  /**
   * @param {string[]} failed The URLs that did not arrive.
   * @param {string[]} decodable The URLs of pictures that are known to be whole.
   */
  return async (failed, decodable) => {
    const { fonts, doubtful, broken, loaded } = watch.untracked(() => gather(failed));
    for (const url of decodable) decoded.set(url, true);
    for (const url of [...doubtful].filter((url) => !isPlaceholder(url))) {
      if (failed.includes(url.split("#")[0]) || !(await decodes(url, loaded.get(url)))) broken.add(url);
    }
    const isUnused = (/** @type {HTMLLinkElement} */ link) => link.relList.contains("alternate") || (/^\s*(only )?(print|screen)\s*$/i.test(link.media) && !watch.untracked(() => matchMedia(link.media).matches));
    return {
      ...fonts,
      brokenPictures: [...broken].filter((url) => !isPlaceholder(url)),
      decodablePictures: [...doubtful].filter((url) => url.startsWith("http") && decoded.get(url)),
      unusedSheets: watch.all("link[rel~=stylesheet i]").filter(isUnused).map((link) => link.href),
    };
  };
}
