// Adds `toLookLike` to Vitest's `expect`.

import { expect } from "vitest";

import { toLookLike } from "./matcher.js";

expect.extend({ toLookLike });
