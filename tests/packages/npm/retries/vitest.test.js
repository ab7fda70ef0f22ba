import "fidelis/vitest";
import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";

const picture = readFileSync(process.env.PICTURE);

test("waiting", () => vi.waitFor(() => expect(picture).toLookLike(), { timeout: 3000 }));

test.concurrent("an unnamed snapshot whose test is in doubt is refused", () => {
  expect(() => expect(picture).toLookLike()).toThrow(/give it a name/);
});
