// Hides a page's text for one capture. What still reads as text then is a picture or a tracing of it.

/** @import { makeWatch } from "./watch.js" */

/** @param {ReturnType<typeof makeWatch>} watch */
export function makeTextHiding(watch) {
  // Important rules in a layer win over all those outside one.
  const STILL = "@layer fidelis { *, ::before, ::after { transition: none !important } }";
  const HIDDEN = `@layer fidelis {
    *, ::before, ::after, ::first-letter, ::first-line, ::placeholder {
      -webkit-text-fill-color: transparent !important; -webkit-text-stroke-color: transparent !important;
      text-shadow: none !important; background-clip: border-box !important
    }
    text, text * { fill: transparent !important; stroke: transparent !important }
  }`;
  /** @type {CSSStyleSheet | undefined} */
  let sheet;

  return {
    hideText: () =>
      watch.untracked(() => {
        const hiding = (sheet = new CSSStyleSheet());
        hiding.replaceSync(STILL + HIDDEN);
        for (const root of watch.roots) root.adoptedStyleSheets = [...root.adoptedStyleSheets, hiding];
      }),
    showText: () =>
      watch.untracked(() => {
        // The colours come back while transitions are still off.
        sheet?.replaceSync(STILL);
        document.documentElement?.getBoundingClientRect();
        for (const root of watch.roots) root.adoptedStyleSheets = root.adoptedStyleSheets.filter((own) => own !== sheet);
      }),
  };
}
