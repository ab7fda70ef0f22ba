// The patch that `fix` found.

import { copyable, html, section } from "./dom.js";
import { distance } from "./format.js";
import { data } from "./state.js";

export function patchPanel() {
  if (!data.fix) return false;
  const { patch, distance_before: before, written } = data.fix;
  if (!patch) return section("Patch", html("p.quiet", {}, "No edit was found to help."));
  const gain = `It takes the distance from ${distance(before)} to ${distance((data.comparison ?? data.run)?.distance)}, and this report shows what is left.`;
  return section("Patch", html("p.quiet", {}, `${gain} ${written ? "It has been written." : "Give it to git apply."}`), copyable(patch, "Copy the patch"));
}
