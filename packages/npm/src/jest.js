// Adds `toLookLike` to Jest's `expect`.
/// <reference path="./types/jest.d.ts" preserve="true" />

import { toLookLike } from "./matcher.js";

Reflect.get(globalThis, "expect").extend({ toLookLike });
