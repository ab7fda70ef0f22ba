// Writes down a document as it is now, for `rebuild.js` to make again without the page's scripts.

import { HOVERED, PICTURE_STYLES, parentOf, urlsIn } from "./dom.js";
import { isMasked, makeFiller, makePrivacy, storedSecrets } from "./privacy.js";
import { makeSheetReader, unrestorableStates } from "./sheets.js";
import { membersOf, spyOnNew } from "./spy.js";
/** @import { Scope } from "./privacy.js" */
/** @import { makeWatch } from "./watch.js" */

/**
 * A node: its depth, its name, and its text or its attributes. Names that start with a dot are state, not attributes.
 * The name is `#document`, `#shadow`, `#text`, an HTML tag, or `svg` or `math` and then a tag.
 * A node that is only hidden has its real content as a fourth item, to be kept if another width shows the same.
 * @typedef {[number, string, any, any?]} RecordedNode
 */

export const NAMESPACES = { svg: "http://www.w3.org/2000/svg", math: "http://www.w3.org/1998/Math/MathML" };

/** The attribute that stands for the pseudo-classes of `unrestorableStates`. */
const STATE_ATTRIBUTE = "fidelisstate";

/** Keeps what each font that a script makes from now on is made from. */
export function watchFontSources() {
  /** @type {WeakMap<FontFace, string | BufferSource>} */
  const sources = new WeakMap();
  spyOnNew("FontFace", (create, args) => {
    const face = create(args);
    sources.set(face, args[1]);
    return face;
  });
  return sources;
}

/**
 * @param {Pick<ReturnType<typeof makeWatch>, "roots" | "all">} watch
 * @param {ReturnType<typeof watchFontSources>} fontSources
 * @param {(element: Element) => Record<string, string | undefined>} overrides Attributes to write in place of an element's own.
 * @param {{anchor?: Element, mouse?: {x: number, y: number}}} steps
 * @param {() => Scope} scope
 */
export function makeSerialize(watch, fontSources, overrides, steps, scope) {
  // Elements that draw nothing. In the body an empty one stays, since selectors count siblings.
  const INERT = "script,noscript,template,title,audio:not([controls]),meta:not([name=viewport i],[name=color-scheme i]),link:not([rel~=stylesheet i])";
  const UNSEEN_ATTRIBUTES = /^(on.*|nonce|integrity|crossorigin|autofocus|autoplay|srcdoc|sandbox|csp|ping|action|formaction)$/;
  const FONT_DESCRIPTORS = "style weight stretch unicodeRange featureSettings ascentOverride descentOverride lineGapOverride sizeAdjust";

  /** @type {(blob: Blob) => Promise<string>} */
  const dataUrl = (blob) =>
    new Promise((done) => {
      const reader = Object.assign(new FileReader(), { onloadend: () => done(String(reader.result)) });
      reader.readAsDataURL(blob);
    });

  async function fonts() {
    const made = [...document.fonts].filter((face) => fontSources.has(face) && face.status === "loaded").map(async (face) => {
      const source = fontSources.get(face) ?? "";
      const descriptors = Object.fromEntries(FONT_DESCRIPTORS.split(" ").map((name) => [name, Reflect.get(face, name)]));
      return [face.family.replace(/^"(.*)"$/, "$1"), typeof source === "string" ? source : `url(${await dataUrl(new Blob([source]))})`, descriptors];
    });
    return Promise.all(made);
  }

  /** What a canvas or a picture shows, if a script may read it. */
  function pixelsOf(/** @type {HTMLCanvasElement | HTMLImageElement} */ element) {
    try {
      if (element instanceof HTMLCanvasElement) return element.getContext("2d") ? element.toDataURL() : undefined;
      const copy = Object.assign(document.createElement("canvas"), { width: element.naturalWidth, height: element.naturalHeight });
      copy.getContext("2d")?.drawImage(element, 0, 0);
      return copy.toDataURL();
    } catch {
      return undefined;
    }
  }

  /** An element's content box in the page, which the renderer cuts out of its capture. */
  function cutOut(/** @type {Element} */ element) {
    const [box, style] = [element.getBoundingClientRect(), getComputedStyle(element)];
    const [left, top, right, bottom] = [style.paddingLeft, style.paddingTop, style.paddingRight, style.paddingBottom].map(parseFloat);
    const [x, y] = [box.x + scrollX + element.clientLeft + left, box.y + scrollY + element.clientTop + top];
    return { ".cut": { x, y, width: element.clientWidth - left - right, height: element.clientHeight - top - bottom } };
  }

  /** The state of a form control. A password keeps only its length. */
  function formState(/** @type {Element} */ element) {
    if (element instanceof HTMLOptionElement) return { ".selected": element.selected || undefined };
    if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return {};
    const { type, value, selectionStart, selectionEnd } = element;
    if (/^(checkbox|radio)$/.test(type)) return { ".checked": element.matches(":checked"), ".indeterminate": Reflect.get(element, "indeterminate") || undefined };
    if (/^(button|submit|reset|image|file)$/.test(type)) return {};
    const shown = type === "hidden" || !element.checkVisibility() ? "" : isMasked(element) ? value.replace(/./gsu, "*") : value;
    const isSelected = element.matches(":focus") && selectionStart !== null;
    return { value: element.hasAttribute("value") ? shown : undefined, ".value": shown || undefined, ".selection": isSelected ? [selectionStart, selectionEnd] : undefined };
  }

  /** What the visitor's steps and the page's scripts have done to an element, apart from its attributes. */
  function interactionState(/** @type {Element} */ element, /** @type {Element | undefined} */ hovered) {
    const box = element === hovered || element === steps.anchor ? element.getBoundingClientRect() : undefined;
    const isScrolled = element.scrollTop || element.scrollLeft;
    return {
      ".invalid": element.matches("input:invalid,textarea:invalid,select:invalid") || undefined,
      ".modal": element.matches("dialog:modal") || undefined,
      ".popover": element.matches(":popover-open") || undefined,
      ".target": element.matches(":target") || undefined,
      ".focus": element.matches(":focus") && !element.shadowRoot?.activeElement ? { focusVisible: element.matches(":focus-visible") } : undefined,
      ".scroll": isScrolled ? [element.scrollLeft, element.scrollTop] : undefined,
      ".anchor": box?.height && element === steps.anchor && scrollY ? box.top : undefined,
      ".hover": box && element === hovered && steps.mouse ? [(steps.mouse.x - box.x) / box.width, (steps.mouse.y - box.y) / box.height] : undefined,
    };
  }

  /** What an element shows that is not its children. */
  async function replacedContent(/** @type {Element} */ element) {
    if (element instanceof HTMLStyleElement || element instanceof HTMLLinkElement) return { ".disabled": element.sheet?.disabled || undefined };
    if (element instanceof HTMLImageElement && element.currentSrc.startsWith("blob:")) return { src: pixelsOf(element), srcset: undefined };
    if (element instanceof HTMLCanvasElement) return { ".picture": pixelsOf(element) ?? cutOut(element) };
    if (!element.matches("iframe,video")) return {};
    const bare = { src: undefined, poster: undefined, controls: undefined };
    if (!element.checkVisibility()) return bare;
    const inner = element instanceof HTMLIFrameElement && element.contentDocument && Reflect.get(element.contentWindow ?? {}, "__fidelis");
    if (inner) return { ...bare, ".frame": (await inner.serialize()).nodes };
    const { width, height } = getComputedStyle(element);
    return { ...bare, ".picture": cutOut(element), ".size": element.matches("video") ? [width, height] : undefined };
  }

  function attributesOf(/** @type {Element} */ element) {
    const own = [...element.attributes].filter(({ name }) => !UNSEEN_ATTRIBUTES.test(name));
    /** @type {Record<string, string | undefined>} */
    const attributes = Object.fromEntries(own.map(({ name, value }) => [name, value]));
    Object.assign(attributes, overrides(element));
    const generated = ["::before", "::after"].map((pseudo) => getComputedStyle(element, pseudo).content).join();
    const drawn = own.filter(({ value }) => value && generated.includes(value.replace(/["\\]/g, "\\$&"))).map(({ name }) => name);
    return { ...attributes, ".drawn": drawn.length ? drawn : undefined };
  }

  /** The content of an element that is not shown, with nothing but what gives it its size and its place. */
  function withoutContent(/** @type {Element} */ element, /** @type {Record<string, any>} */ content) {
    if (element.parentElement instanceof SVGElement && element.checkVisibility()) return { id: content.id, class: content.class };
    const bare = { ...content, style: content.style?.replace(/url\((?:"[^"]*"|[^)])*\)/g, "none") };
    const isSizedByValue = element.matches("input:is([type=button i],[type=submit i],[type=reset i])");
    for (const name of [".picture", ".frame", ".drawn", ".value", ".selection", "label", ...(isSizedByValue ? [] : ["value"])]) Reflect.deleteProperty(bare, name);
    if (element.hasAttribute("placeholder")) Object.assign(bare, { placeholder: " " }, content[".value"] ? { ".value": "0" } : {});
    if (!(element instanceof HTMLImageElement)) return bare;
    const blank = `data:image/svg+xml,<svg xmlns="${NAMESPACES.svg}" width="${element.naturalWidth}" height="${element.naturalHeight}"/>`;
    return { ...bare, src: blank, srcset: undefined, alt: undefined };
  }

  /** The pictures that an element draws. */
  function picturesOf(/** @type {Element} */ element) {
    const styles = ["", "::before", "::after"].map((pseudo) => getComputedStyle(element, pseudo));
    const link = element instanceof SVGImageElement ? URL.parse(element.href.baseVal, document.baseURI)?.href : Reflect.get(element, "currentSrc");
    return [link, ...styles.flatMap((style) => PICTURE_STYLES.flatMap((name) => urlsIn(style.getPropertyValue(name))))].filter((url) => url?.startsWith("http"));
  }

  /** Writes into `style` attributes what scripts have animated, and what stands in mid-animation. Gives the elements of the latter. */
  function commitAnimations() {
    const paused = new Set();
    for (const animation of [...watch.roots].flatMap((root) => root.getAnimations())) {
      try {
        const isPaused = animation.playState === "paused";
        if (isPaused || Object.getPrototypeOf(animation) === membersOf("Animation")) animation.commitStyles();
        if (isPaused) paused.add(Reflect.get(animation.effect ?? {}, "target"));
      } catch {
        // Its element is not drawn, or is a pseudo-element.
      }
    }
    return paused;
  }

  async function serializeNodes() {
    const [paused, sheets, privacy, filler] = [commitAnimations(), makeSheetReader(), makePrivacy(scope()), makeFiller()];
    const adopted = new Map([...watch.roots].map((root) => [root, sheets.adoptedSheets(root)]));
    const styleTexts = new Map(watch.all("style").map((style) => [style, style instanceof HTMLStyleElement ? sheets.styleText(style) : undefined]));
    const states = unrestorableStates(watch.roots);
    /** The addresses of pictures, by whether their elements are shown. @type {{shown: string[], unshown: string[]}} */
    const pictures = { shown: [], unshown: [] };

    /** @type {(text: Text, depth: number) => RecordedNode} */
    function textNode(text, depth) {
      const [reason, holder] = [privacy.ofText(text), parentOf(text) ?? document.documentElement];
      if (!reason) return [depth, "#text", isMasked(holder) ? text.data.replace(/./gsu, "*") : text.data];
      const standIn = (holder.closest("select") ?? holder).checkVisibility() || getComputedStyle(holder).display === "contents" ? filler(text.data, holder) : " ";
      return reason === "hidden" ? [depth, "#text", standIn, text.data] : [depth, "#text", standIn];
    }

    /** @type {(element: Element, depth: number) => Promise<RecordedNode>} */
    async function elementNode(element, depth) {
      const prefix = Object.entries(NAMESPACES).find(([, namespace]) => namespace === element.namespaceURI)?.[0];
      const name = prefix ? `${prefix} ${element.localName}` : element.localName;
      /** @type {Record<string, any>} */
      const content = { ...attributesOf(element), ...formState(element), ...interactionState(element, hovered), ...(await replacedContent(element)) };
      content.style = sheets.completeStyle(element, content.style);
      if (paused.has(element)) content.style += ";animation:none!important";
      content[STATE_ATTRIBUTE] = states.filter((state) => element.matches(`:${state}`)).join(" ") || undefined;
      // A picture's other sources share its fate.
      const reason = privacy.ofElement((element.matches("picture>source") && element.parentElement?.querySelector("img")) || element);
      pictures[reason ? "unshown" : "shown"].push(...picturesOf(element));
      if (!reason) return [depth, name, content];
      const bare = { ...withoutContent(element, content), srcset: undefined };
      return reason === "hidden" ? [depth, name, bare, content] : [depth, name, bare];
    }

    const shadows = new Map([...watch.roots].flatMap((root) => (root instanceof ShadowRoot ? [[root.host, root]] : [])));
    const hovered = watch.all(HOVERED).at(-1);
    const defined = [...new Set(watch.all(":defined").map((element) => element.localName))].filter((name) => customElements.get(name));
    const base = window === top ? undefined : document.baseURI.replace(/[?#].*/, "");
    /** @type {RecordedNode[]} */
    const nodes = [[0, "#document", { ".base": base, ".sheets": adopted.get(document), ".fonts": await fonts(), ".defined": defined }]];
    /** @type {[Node, number][]} */
    const waiting = [[document.documentElement, 1]];
    for (let next; (next = waiting.pop()); ) {
      const [node, depth] = next;
      /** @type {Node[]} */
      let children = [...node.childNodes];
      if (node instanceof Text) {
        if (node.parentNode !== document.head) nodes.push(textNode(node, depth));
      } else if (node instanceof ShadowRoot) {
        nodes.push([depth, "#shadow", { ".sheets": adopted.get(node) }]);
      } else if (node instanceof HTMLElement && node.matches(INERT)) {
        if (node.parentNode !== document.head) nodes.push([depth, node.localName, {}]);
        children = [];
      } else if (node instanceof Element) {
        nodes.push(await elementNode(node, depth));
        if (node instanceof HTMLStyleElement) nodes.push([depth + 1, "#text", styleTexts.get(node)]);
        if (node instanceof HTMLStyleElement || node.matches("script,textarea,iframe,video,audio,canvas")) children = [];
        const shadow = shadows.get(node);
        if (shadow) children.unshift(shadow);
      }
      for (const child of children.reverse()) waiting.push([child, depth + 1]);
    }
    return { nodes, pictures };
  }

  /** Puts the content of each blob in place of its address, which lasts only as long as the page. */
  async function withoutBlobs(/** @type {RecordedNode[]} */ nodes) {
    let json = JSON.stringify(nodes);
    for (const url of new Set(json.match(/blob:https?:\/\/[^/"]+\/[\da-f-]{36}/g))) {
      const content = await fetch(url).then(async (response) => dataUrl(await response.blob()), () => url);
      json = json.replaceAll(url, () => content);
    }
    return /** @type {RecordedNode[]} */ (JSON.parse(json));
  }

  return async () => {
    const { nodes, pictures } = await serializeNodes();
    return {
      url: location.origin + location.pathname,
      doctype: document.doctype ? new XMLSerializer().serializeToString(document.doctype) : document.compatMode === "BackCompat" ? "" : "<!doctype html>",
      nodes: await withoutBlobs(nodes),
      pictures,
      secrets: storedSecrets(watch),
    };
  };
}
