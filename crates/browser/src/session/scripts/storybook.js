// Asks a Storybook's preview how its story is getting on.

/** Whether a story's loaders or its play function are still running. */
export function isStoryRunning() {
  const phase = Reflect.get(window, "__STORYBOOK_PREVIEW__")?.currentRender?.phase;
  return /^(preparing|loading|beforeEach|rendering|playing)$/.test(phase) && !storyFailure();
}

/** Why the page does not show its story, or nothing. */
export function storyFailure() {
  const thrown = Reflect.get(window, "__STORYBOOK_ADDONS_CHANNEL__")?.last?.("playFunctionThrewException")?.[0];
  if (thrown) return `the story's play function failed: ${String(thrown.message).split("\n")[0].slice(0, 160)}`;
  return document.body?.matches(".sb-show-errordisplay,.sb-show-nopreview") ? "the story shows an error" : null;
}
