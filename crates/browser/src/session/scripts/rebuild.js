// Makes a document from the nodes that `serialize.js` wrote down.

import { NAMESPACES } from "./serialize.js";
/** @import { RecordedNode } from "./serialize.js" */
/** @import { makeWatch } from "./watch.js" */

/** @param {Pick<ReturnType<typeof makeWatch>, "roots" | "untracked">} watch */
export function makeRebuild(watch) {
  const XLINK = "http://www.w3.org/1999/xlink";

  /** The elements that have state, each with its attributes. @type {[any, Record<string, any>][]} */
  const stateful = [];
  /** The calls of the frames that have state to restore. @type {{restore: () => unknown}[]} */
  const statefulFrames = [];
  const having = (/** @type {string} */ name) => stateful.filter(([, state]) => name in state).map(([element, state]) => [element, state[name]]);

  /** @type {(root: Document | ShadowRoot, texts: string[]) => void} */
  function adoptSheets(root, texts) {
    root.adoptedStyleSheets = texts.map((text) => {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(text);
      return sheet;
    });
  }

  /** @type {(name: string, attributes: Record<string, any>) => Element} */
  function makeElement(name, attributes) {
    const [prefix, tag] = name.split(" ");
    let element;
    try {
      element = tag ? document.createElementNS(Reflect.get(NAMESPACES, prefix), tag) : document.createElement(name);
    } catch {
      // The HTML parser takes names that a script may not use.
      element = document.createElement("unknown");
    }
    for (const [key, value] of Object.entries(attributes).filter(([key]) => !key.startsWith("."))) {
      try {
        if (key.startsWith("xlink:")) element.setAttributeNS(XLINK, key, value);
        else element.setAttribute(key, value);
      } catch {
        // The same holds for attributes.
      }
    }
    if (Object.keys(attributes).some((key) => key.startsWith("."))) stateful.push([element, attributes]);
    return element;
  }

  /** @type {(nodes: RecordedNode[]) => Node} */
  function makeTree(nodes) {
    /** @type {Node[]} */
    const parents = [document.createDocumentFragment()];
    for (const [depth, name, content] of nodes) {
      const parent = parents[depth - 1];
      if (name === "#shadow") {
        const root = /** @type {Element} */ (parent).attachShadow({ mode: "open" });
        adoptSheets(root, content[".sheets"]);
        parents[depth] = root;
      } else {
        parents[depth] = parent.appendChild(name === "#text" ? new Text(content) : makeElement(name, content));
      }
    }
    return parents[0];
  }

  /** Sets the state that needs no layout. */
  function setState() {
    for (const property of ["value", "checked", "indeterminate", "selected", "disabled"]) {
      for (const [element, value] of having(`.${property}`)) element[property] = value;
    }
    for (const [element] of having(".invalid")) element.setCustomValidity("invalid");
    // One that is yet to be cut out of a capture has no address.
    for (const [element, url] of having(".picture").filter(([, url]) => typeof url === "string")) {
      const layer = { image: `url("${url}")`, size: "100% 100%", origin: "content-box", repeat: "no-repeat" };
      for (const [part, value] of Object.entries(layer)) element.style.setProperty(`background-${part}`, value, "important");
    }
    for (const [element, [width, height]] of having(".size")) Object.assign(element.style, { width, height });
    for (const [element] of having(".modal")) {
      element.open = false;
      element.showModal();
    }
    for (const [element] of having(".popover")) element.showPopover();
    for (const root of watch.roots) /** @type {HTMLElement | null} */ (root.activeElement)?.blur();
  }

  /** @type {(frame: HTMLIFrameElement, nodes: RecordedNode[]) => Promise<void>} */
  async function fillFrame(frame, nodes) {
    await new Promise((done) => Object.assign(frame, { onload: done, loading: "eager", srcdoc: "<!doctype html>" }));
    const calls = Reflect.get(frame.contentWindow ?? {}, "__fidelis");
    if (await calls.rebuild(nodes)) statefulFrames.push(calls);
  }

  return {
    /** Replaces this document's content. Says whether there is state for `restore`. @param {RecordedNode[]} nodes */
    async rebuild([[, , page], ...nodes]) {
      if (page[".base"]) document.head.append(Object.assign(document.createElement("base"), { href: page[".base"] }));
      for (const name of page[".defined"]) customElements.define(name, class extends HTMLElement {});
      for (const [family, source, descriptors] of page[".fonts"]) document.fonts.add(new FontFace(family, source, descriptors));
      adoptSheets(document, page[".sheets"]);
      const tree = makeTree(nodes);
      const base = document.querySelector("base");
      if (base) /** @type {DocumentFragment} */ (tree).querySelector("head")?.prepend(base);
      document.documentElement.replaceWith(tree);
      watch.untracked(setState);
      await Promise.all(having(".frame").map(([frame, inner]) => fillFrame(frame, inner)));
      return statefulFrames.length > 0 || [".target", ".focus", ".scroll", ".hover"].some((name) => having(name).length > 0);
    },

    /** Sets the state that needs the page's layout. Gives the place of the mouse, if it was over anything. */
    restore() {
      for (const calls of statefulFrames) calls.restore();
      for (const [element] of having(".target")) {
        location.hash = element.id || element.name;
        scrollTo({ top: 0, left: 0, behavior: "instant" });
      }
      for (const [element, options] of having(".focus")) element.focus({ ...options, preventScroll: true });
      for (const [element, [start, end]] of having(".selection")) element.setSelectionRange(start, end);
      for (const [element, [left, top]] of having(".scroll")) element.scrollTo({ left, top, behavior: "instant" });
      // With other fonts, the element that a step scrolled to lies elsewhere in the page.
      for (const [element, top] of having(".anchor")) scrollBy({ top: element.getBoundingClientRect().top - top, behavior: "instant" });
      const places = having(".hover").map(([element, [across, down]]) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return { x: x + across * width, y: y + down * height };
      });
      return places[0] ?? null;
    },
  };
}
