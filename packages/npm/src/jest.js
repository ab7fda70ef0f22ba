// Adds `toLookLike` to Jest's `expect`.

import { toLookLike } from "./matcher.js";

Reflect.get(globalThis, "expect").extend({ toLookLike });
