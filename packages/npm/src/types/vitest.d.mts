import "vitest";

import type { PictureMatchers } from "./matchers.js";

declare module "vitest" {
  interface Assertion<T = any> extends PictureMatchers {}
}
