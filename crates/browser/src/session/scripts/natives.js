// Lets our code use the browser's own DOM methods in a page whose polyfills have replaced them.
import { membersOf } from "./spy.js";

/** The interfaces and namespaces that our code uses, and that polyfills and old libraries patch. */
const PATCHED = `Node Element HTMLElement HTMLSlotElement Text Document DocumentFragment ShadowRoot EventTarget MutationObserver
  Animation CSSStyleSheet Array String JSON`;

/** Notes every member as it is now. Call it after our own spies are in place, and before any script of the page runs. */
export function keepNatives() {
  const holders = [...PATCHED.split(/\s+/).map(membersOf), Array, Object];
  const natives = holders.flatMap((holder) =>
    Object.entries(Object.getOwnPropertyDescriptors(holder)).map(([name, descriptor]) => ({ holder, name, descriptor })),
  );
  // Prototype.js adds this, which makes `JSON.stringify` write every list as a string.
  natives.push({ holder: Array.prototype, name: "toJSON", descriptor: { value: undefined, configurable: true } });
  /** The members that the page has replaced. It is found again after `expire`. @type {typeof natives | undefined} */
  let replaced;
  /** The page's members, while the browser's stand in their place. @type {(PropertyDescriptor | undefined)[]} */
  let pages = [];
  let depth = 0;

  function findReplaced() {
    const found = [];
    for (const member of natives) {
      const current = Reflect.getOwnPropertyDescriptor(member.holder, member.name);
      if (current && (current.value !== member.descriptor.value || current.get !== member.descriptor.get)) found[found.length] = member;
    }
    return found;
  }

  return {
    /** Call this whenever the page may have run a script. */
    expire() {
      if (depth === 0) replaced = undefined;
    },

    /** Puts the browser's members in place until the matching `leave`. */
    enter() {
      if (depth++ > 0) return;
      replaced ??= findReplaced();
      pages = [];
      for (const { holder, name, descriptor } of replaced) {
        pages[pages.length] = Reflect.getOwnPropertyDescriptor(holder, name);
        Reflect.defineProperty(holder, name, descriptor);
      }
    },

    leave() {
      if (--depth > 0) return;
      let index = 0;
      for (const { holder, name } of replaced ?? []) Reflect.defineProperty(holder, name, pages[index++] ?? {});
    },
  };
}
