import { expect } from "@jest/globals";
import fidelis = require("fidelis");
import "fidelis/jest";

fidelis.compare("a.png", "b.png").then(({ passed }) => passed satisfies boolean);
expect(new Uint8Array()).toLookLike();
