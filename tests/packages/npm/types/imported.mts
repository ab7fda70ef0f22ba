import { type Options, compare } from "fidelis";
import { expect as playwrightExpect, test } from "fidelis/playwright";
import "fidelis/vitest";
import { expect } from "vitest";

const options: Options = { widths: [390], ignoreSelectors: [".clock"], rule: "exact" };
const result = await compare("a.png", new Uint8Array(), options);
result.views[0].findings[0].box.x satisfies number;
// @ts-expect-error There is no such rule.
await compare("a.png", "b.png", { rule: "loose" });
// @ts-expect-error There is no such field.
result.grade;

test("types", async ({ page }) => {
  await playwrightExpect(page).toLookLike("home", { mask: [page.locator("time")], threshold: 1 });
  // @ts-expect-error A mask is a locator.
  await playwrightExpect(page.locator("nav")).toLookLike("menu", { mask: ["time"] });
});

expect(new Uint8Array()).toLookLike("chart", { threshold: 1 });
// @ts-expect-error A threshold is a number.
expect(new Uint8Array()).toLookLike({ threshold: "1" });
