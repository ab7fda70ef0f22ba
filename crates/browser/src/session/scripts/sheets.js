// Reads the CSS that scripts have made, for a recording.
import { cssRules } from "./dom.js";

const SOURCE_MAP = /\/\*# sourceMappingURL=[^*]*\*\//g;
/** A longhand that the browser writes without its value: one of a shorthand with `var()`, of which another was set again. */
const LOST_VALUE = /(?<=^|; )([a-z][\w-]*): (?=;| !important)/g;

/** Declarations with the computed values of an element in place of the lost ones. */
function withComputedValues(/** @type {string} */ declarations, /** @type {Element} */ element, pseudo = "") {
  const computed = (/** @type {string} */ name) => (pseudo ? getComputedStyle(element, pseudo).getPropertyValue(name) : element.computedStyleMap().get(name));
  return declarations.replace(LOST_VALUE, (_, name) => `${name}: ${computed(name)}`);
}

/** The elements that a selector matches in a root. @type {(root: Document | ShadowRoot, selector: string) => Element[]} */
function matchesOf(root, selector) {
  try {
    return [...(root instanceof ShadowRoot && selector.startsWith(":host") ? [root.host] : []), ...root.querySelectorAll(selector || "*")];
  } catch {
    return [];
  }
}

export function makeSheetReader() {
  /** For each element, the declarations that its rules have lost. @type {Map<Element, string>} */
  const lost = new Map();

  /** @type {(sheet: CSSStyleSheet, root: Document | ShadowRoot) => string} */
  function textOf(sheet, root) {
    let text = [...sheet.cssRules].map((rule) => rule.cssText).join("\n");
    for (const rule of cssRules([sheet])) {
      const declarations = rule instanceof CSSStyleRule ? rule.style.cssText : "";
      const names = declarations.match(LOST_VALUE);
      if (!names || !(rule instanceof CSSStyleRule)) continue;
      const pseudo = /::[\w-]+/.exec(rule.selectorText)?.[0];
      const elements = matchesOf(root, rule.selectorText.replace(/::[\w-]+/g, ""));
      if (pseudo && elements.length) text = text.replace(declarations, () => withComputedValues(declarations, elements[0], pseudo));
      for (const element of pseudo ? [] : elements) lost.set(element, `${lost.get(element) ?? ""};${withComputedValues(`${names.join("; ")};`, element)}`);
    }
    return text;
  }

  return {
    /** A `<style>` element's own text, unless a script has changed its rules. */
    styleText(/** @type {HTMLStyleElement} */ element) {
      const [text, written, { sheet }] = [element.textContent ?? "", new CSSStyleSheet(), element];
      written.replaceSync(text);
      const rulesOf = (/** @type {CSSStyleSheet} */ holder) => [...holder.cssRules].map((rule) => rule.cssText).filter((rule) => !rule.startsWith("@import")).join();
      const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
      return sheet && rulesOf(sheet) !== rulesOf(written) ? textOf(sheet, root) : text.replace(SOURCE_MAP, "");
    },

    adoptedSheets(/** @type {Document | ShadowRoot} */ root) {
      const texts = root.adoptedStyleSheets.filter((sheet) => !sheet.disabled).map((sheet) => textOf(sheet, root));
      return texts.filter((text) => !text.startsWith("fidelis-added"));
    },

    /** An element's `style` attribute, with all values that were lost. Call it after all sheets have been read. */
    completeStyle(/** @type {Element} */ element, /** @type {string | undefined} */ style) {
      return style === undefined && !lost.has(element) ? undefined : withComputedValues(style ?? "", element) + (lost.get(element) ?? "");
    },
  };
}

/** The pseudo-classes that no script can bring about. A recording has an attribute in their place. */
export function unrestorableStates(/** @type {Iterable<Document | ShadowRoot>} */ roots) {
  const rules = [...roots].flatMap((root) => [...cssRules([...root.styleSheets, ...root.adoptedStyleSheets])]);
  const custom = rules.flatMap((rule) => (rule instanceof CSSStyleRule && rule.selectorText.match(/(?<=:)state\([\w-]+\)/g)) || []);
  return ["user-invalid", "user-valid", "autofill", ...new Set(custom)].filter((name) => CSS.supports(`selector(:${name})`));
}
