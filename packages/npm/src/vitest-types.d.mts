import "vitest";

import type { PictureMatchers } from "./matcher-types.js";

declare module "vitest" {
  interface Assertion<T = any> extends PictureMatchers {}
}
