// Adds `toLookLike` to Vitest's `expect`.
/// <reference path="./types/vitest.d.mts" preserve="true" />

import { expect } from "vitest";

import { toLookLike } from "./matcher.js";

expect.extend({ toLookLike });
