// Swaps classes in a tab in which edits are tried, and lends it the reference's rules for utility classes.

/**
 * @typedef {{selectors: string[], had: string[], wanted: string[], kept: string[]}} ClassSwap
 * @typedef {{name: string, own: string, scoped: string}} ClassRule
 * @typedef {{rules: ClassRule[], variables: [string, string][], properties: string[]}} LentRules
 */

const SWAPPED = "data-fidelis-swapped";

/** Matches a class in a selector. @param {string} name */
const classPattern = (name) => new RegExp(`\\.${CSS.escape(name).replace(/[^\w-]/g, "\\$&")}(?![\\w\\\\-])`, "g");

/** Whether a rule's selector names a class. @param {CSSStyleRule} rule @param {string} name */
export const namesClass = (rule, name) => rule.selectorText.includes(CSS.escape(name)) && classPattern(name).test(rule.selectorText);

/**
 * In the reference: its rules for some classes, in order and made to apply to swapped elements alone, and the
 * variables that they use.
 * @param {CSSStyleSheet[]} sheets @param {CSSStyleRule[]} styleRules @param {string[]} names
 * @returns {LentRules}
 */
export function lendRules(sheets, styleRules, names) {
  const rules = styleRules.flatMap((rule) => {
    const name = names.find((name) => namesClass(rule, name));
    if (!name) return [];
    let scoped = rule.selectorText.replace(classPattern(name), `$&:where([${SWAPPED}])`) + rule.cssText.slice(rule.selectorText.length);
    for (let outer = rule.parentRule; outer; outer = outer.parentRule) scoped = `${outer.cssText.split("{", 1)[0]}{${scoped}}`;
    return [{ name, own: rule.cssText, scoped }];
  });
  const root = getComputedStyle(document.documentElement);
  const used = new Set(rules.flatMap(({ own }) => own.match(/--[\w-]+/g) ?? []));
  const registered = sheets.flatMap((sheet) => [...sheet.cssRules]).filter((rule) => rule instanceof CSSPropertyRule && used.has(rule.name));
  return { rules, variables: [...used].map((name) => [name, root.getPropertyValue(name)]), properties: registered.map((rule) => rule.cssText) };
}

/**
 * In the candidate: makes blocks that swap classes while they hold any declaration.
 * @param {CSSStyleRule[]} styleRules @param {() => void} onChange
 */
export function makeSwaps(styleRules, onChange) {
  const lent = new CSSStyleSheet({ disabled: true });
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, lent];

  return {
    /**
     * Tailwind writes a rule only for a class that is used, so the candidate lacks those that its next build would have.
     * Rules that it has too are repeated, to keep their order. One that it has in another form is not.
     * @param {LentRules} lending
     */
    borrow({ rules, variables, properties }) {
      const holds = (/** @type {ClassRule} */ { name, own }) => {
        const known = styleRules.filter((rule) => namesClass(rule, name));
        return known.length === 0 || known.some((rule) => rule.cssText === own);
      };
      const root = getComputedStyle(document.documentElement);
      const lacking = variables.filter(([name, value]) => value && !name.startsWith("--tw-") && !root.getPropertyValue(name));
      const theme = `:root{${lacking.map((pair) => pair.join(":")).join(";")}}`;
      lent.replaceSync([theme, ...properties, ...rules.filter(holds).map(({ scoped }) => scoped)].join("\n"));
    },

    /** @param {ClassSwap} swap @param {Element[]} elements */
    bind({ had, wanted }, elements) {
      const written = elements.map((element) => element.getAttribute("class") ?? "");
      let text = "";
      return {
        get cssText() {
          return text;
        },
        set cssText(css) {
          text = css;
          for (const [index, element] of elements.entries()) {
            element.setAttribute("class", written[index]);
            element.toggleAttribute(SWAPPED, css !== "");
            if (css) element.classList.remove(...had);
            if (css) element.classList.add(...wanted);
          }
          lent.disabled = !document.querySelector(`[${SWAPPED}]`);
          onChange();
        },
      };
    },
  };
}
