import type { PictureMatchers } from "./matcher-types.js";

declare global {
  namespace jest {
    interface Matchers<R> extends PictureMatchers {}
  }
}

declare module "expect" {
  interface Matchers<R> extends PictureMatchers {}
}
