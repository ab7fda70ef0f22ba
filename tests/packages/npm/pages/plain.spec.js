// A user's test that any browser can run.

import { expect, test } from "fidelis/playwright";

test("anywhere", async ({ page }) => {
  await page.setContent(`<style>${process.env.EXTRA_CSS ?? ""}</style><h1>Fruit shop</h1><time style=display:block>${Math.random()}</time>`);
  await expect(page).toLookLike("anywhere", { mask: [page.locator("time")] });
});
