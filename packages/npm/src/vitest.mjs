// Adds `toLookLike` to Vitest's `expect`.

import { expect } from "vitest";

import { makeMatcher } from "./matcher.js";
import { nextTitle } from "./vitest/title.mjs";

expect.extend({ toLookLike: makeMatcher(nextTitle) });
