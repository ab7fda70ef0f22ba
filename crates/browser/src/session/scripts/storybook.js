// Asks a Storybook's preview how its story is getting on, and has it show another.

/** @import { makeWatch } from "./watch.js" */

const currentRender = () => Reflect.get(window, "__STORYBOOK_PREVIEW__")?.currentRender;
const storyChannel = () => Reflect.get(window, "__STORYBOOK_ADDONS_CHANNEL__");

/** Whether a story's loaders or its play function are still running. */
export function isStoryRunning() {
  return /^(preparing|loading|beforeEach|rendering|playing)$/.test(currentRender()?.phase) && !storyFailure();
}

/** Why the page does not show its story, or nothing. */
export function storyFailure() {
  const thrown = storyChannel()?.last?.("playFunctionThrewException")?.[0];
  if (thrown) return `the story's play function failed: ${String(thrown.message).split("\n")[0].slice(0, 160)}`;
  return document.body?.matches(".sb-show-errordisplay,.sb-show-nopreview") ? "the story shows an error" : null;
}

/**
 * One story may follow another in the same page if the two are the same code with other data, and the first has left
 * nothing behind outside its root.
 * @param {ReturnType<typeof makeWatch>} watch
 */
export function makeStorySwitch(watch) {
  let hasLeftTraces = false;
  /** What a story could leave outside the document, as it was before the first one ran. @type {string | undefined} */
  let globalsAtFirst;

  function globals() {
    try {
      return JSON.stringify([Object.keys(window), { ...localStorage }, { ...sessionStorage }, document.cookie, document.fonts.size, document.adoptedStyleSheets.length]);
    } catch {
      return undefined;
    }
  }

  const otherClasses = (/** @type {string | null} */ classes) => (classes ?? "").split(/\s+/).filter((name) => name && !name.startsWith("sb-")).join();

  watch.onChange = ({ target, attributeName, oldValue }) => {
    if (!currentRender()?.story) return void (storyChannel() && (globalsAtFirst = globals()));
    const root = target.getRootNode();
    const isInside = root !== document || document.getElementById("storybook-root")?.contains(target);
    const isOwnClass = target === document.body && attributeName === "class" && otherClasses(oldValue) === otherClasses(document.body.className);
    hasLeftTraces ||= !(isInside || isOwnClass || (target instanceof Element && target.id === "storybook-docs"));
  };

  /** @type {(value: any) => boolean} */
  const isData = (value) =>
    value === null || !/object|function/.test(typeof value) || ([Object.prototype, Array.prototype].includes(Object.getPrototypeOf(value)) && Object.values(value).every(isData));

  /** Whether a story brings no code of its own. */
  function isPlain(/** @type {any} */ story) {
    try {
      return !story.playFunction && isData(story.moduleExport);
    } catch {
      return false; // Its data refer to themselves.
    }
  }

  return {
    /** Starts to show a story of the same file in place of this one, unless that might give another page than a fresh load. */
    async switchStory(/** @type {string} */ storyId) {
      const [shown, store] = [currentRender()?.story, Reflect.get(window, "__STORYBOOK_PREVIEW__")?.storyStoreValue];
      const fileOf = (/** @type {string} */ id) => store.storyIndex.entries[id]?.importPath;
      if (!shown || !store || hasLeftTraces || !globalsAtFirst || globals() !== globalsAtFirst) return false;
      if (!isPlain(shown) || fileOf(shown.id) !== fileOf(storyId) || !isPlain(await store.loadStory({ storyId }))) return false;
      storyChannel().emit("setCurrentStory", { storyId, viewMode: "story" });
      return true;
    },
    shownStory: () => currentRender()?.story?.id ?? null,
  };
}
