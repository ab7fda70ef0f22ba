// Finds what should have been drawn and was not: fonts, characters and pictures.

import { cssRules } from "./pin.js";
import { isShown } from "./reveal.js";
/** @import { makeWatch } from "./watch.js" */

/** @param {ReturnType<typeof makeWatch>} watch */
export function makeIssueFinder(watch) {
  // Names that ask for whatever the platform has. A list that starts with one means to fall back.
  const ANY_FONT = /^(serif|sans-serif|monospace|cursive|fantasy|math|emoji|system-ui|ui-.*|-.*|BlinkMacSystemFont|SFMono-Regular)$/i;
  const PICTURE_STYLES = ["background-image", "mask-image", "border-image-source", "list-style-image", "content"];
  // No font has this character, so it is drawn as the box that stands for any missing one.
  const NO_CHARACTER = "\u{10FFFD}";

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

  const unquote = (/** @type {string} */ name) => name.trim().replace(/^(["'])(.*)\1$/, "$2");
  const same = (/** @type {string} */ one, /** @type {string} */ other) => unquote(one).toLowerCase() === unquote(other).toLowerCase();
  const familiesIn = (/** @type {string} */ list) => (list.match(/"[^"]*"|[^,\s][^,]*/g) ?? []).map(unquote);
  const urlsIn = (/** @type {string} */ value) => [...value.matchAll(/url\("((?:[^"\\]|\\.)*)"\)/g)].map(([, url]) => url.replace(/\\(.)/g, "$1"));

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
    const boxes = [...texts].flatMap(([list, text]) => {
      // One character stands for its block of 128.
      const samples = new Map(text.match(/(?![\0-\u024f])[\p{L}\p{N}\p{So}]/gu)?.map((one) => [(one.codePointAt(0) ?? 0) >> 7, one]));
      return [...samples.values()].filter((one) => shape(one, list) === shape(NO_CHARACTER, list));
    });
    return {
      failedFonts: [...failed].filter((family) => used.some((name) => same(name, family))).map(sourcesOf),
      lackingFonts: [...wanted].filter(isLacking),
      lacksCharacters: boxes.length > 0,
    };
  }

  /** A counting pixel is not there to be seen. */
  function isSpeck(/** @type {Element} */ element) {
    const box = element.getBoundingClientRect();
    const isTiny = (/** @type {string} */ side) => parseFloat(element.getAttribute(side) ?? "") <= 1;
    if (isTiny("width") || isTiny("height") || box.right < 0 || box.bottom < 0) return true;
    // A broken object, or picture with an empty `alt`, takes no room, though the whole one would.
    const hasCollapsed = (element instanceof HTMLImageElement ? element.alt === "" : element.matches("object")) && !box.width;
    return !hasCollapsed && box.width * box.height <= 1;
  }

  /** @type {Map<string, Promise<boolean>>} */
  const decoded = new Map();

  /** Whether a file that did arrive is a picture. */
  function decodes(/** @type {string} */ url) {
    const attempt = () =>
      new Promise((done) => Object.assign(new Image(), { onload: () => done(true), onerror: () => done(false), src: url }));
    if (!decoded.has(url)) decoded.set(url, attempt());
    return decoded.get(url);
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
    for (const element of watch.all("*").filter(isShown)) {
      for (const pseudo of thorough ? ["", "::before", "::after"] : [""]) {
        const style = getComputedStyle(element, pseudo);
        if (pseudo && (style.content === "none" || style.display === "none")) continue;
        const own = [...element.childNodes].map((node) => (node instanceof Text ? node.data : "")).join("");
        const text = pseudo ? style.content.replace(/^""$/, "") : own + (element.matches("input,select") ? element.value || element.placeholder || "" : "");
        if (text.trim()) texts.set(style.fontFamily, (texts.get(style.fontFamily) ?? "") + text);
        const urls = PICTURE_STYLES.slice(0, thorough ? undefined : 1).flatMap((name) => urlsIn(style.getPropertyValue(name)));
        if (urls.length && (pseudo || element.contains(document.body) || !isSpeck(element))) {
          // Of a set of pictures the browser takes one, and a mask may name a part of the page.
          const isPlain = !pseudo && !style.backgroundImage.includes("image-set");
          for (const url of urls.filter((url) => failed.includes(url))) broken.add(url);
          if (isPlain) urlsIn(style.backgroundImage).forEach((url) => doubtful.add(url));
        }
      }
      if (element instanceof HTMLImageElement) {
        const url = element.currentSrc || (element.getAttribute("src") ? element.src : "");
        if (url && !element.naturalWidth && !isSpeck(element)) doubtful.add(url);
      } else if (failed.length) {
        const link = element.matches("image,use") ? element.href.baseVal : element.matches("video,input,object,embed,iframe") ? element.poster || element.data || element.src : "";
        const url = link && URL.parse(link, document.baseURI)?.href.split("#")[0];
        if (failed.includes(url) && (element.matches("use") || !isSpeck(element))) broken.add(url);
      }
    }
    return { fonts: fontIssues(texts), doubtful, broken };
  }

  /** @param {string[]} failed The URLs that did not arrive. */
  return async (failed) => {
    const { fonts, doubtful, broken } = watch.unseen(() => gather(failed));
    for (const url of doubtful) if (failed.includes(url.split("#")[0]) || !(await decodes(url))) broken.add(url);
    const isUnused = (/** @type {HTMLLinkElement} */ link) => link.relList.contains("alternate") || /^\s*(only )?print\s*$/i.test(link.media);
    return { ...fonts, brokenPictures: [...broken], unusedSheets: watch.all("link[rel~=stylesheet i]").filter(isUnused).map((link) => link.href) };
  };
}
