import "vitest";

import type { PictureMatchers } from "./matcher-types.js";

declare module "vitest" {
  // Its type parameters differ between versions of Vitest. All have defaults, so they may be left out.
  interface Assertion extends PictureMatchers {}
}
