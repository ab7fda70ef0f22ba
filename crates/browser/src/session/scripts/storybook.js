// Asks a Storybook's preview how its story is getting on.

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
