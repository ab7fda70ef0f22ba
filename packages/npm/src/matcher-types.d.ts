import type { MatcherOptions } from "./matcher.js";

export interface PictureMatchers {
  /** Compares a picture with its snapshot, which is named after the test. */
  toLookLike(options?: MatcherOptions): void;
  /** Compares a picture with the snapshot of this name. */
  toLookLike(name: string, options?: MatcherOptions): void;
}
