import "vitest";

import type { LocatorOptions } from "./browser.mjs";

declare module "vitest" {
  interface Assertion {
    /** Compares an element with its snapshot, which is named after the test. */
    toLookLike(options?: LocatorOptions): Promise<void>;
    /** Compares an element with the snapshot of this name, or with the design at this path. */
    toLookLike(nameOrDesign: string, options?: LocatorOptions): Promise<void>;
  }
}
