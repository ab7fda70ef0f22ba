import "fidelis/vitest/browser";
import { expect, inject, test } from "vitest";
import { page } from "vitest/browser";

test("the card", async () => {
  document.body.innerHTML = `<article style="width:200px;color:${inject("color")};font:20px 'Liberation Sans'">Ripe pears
    <time style="display:block">${Math.random()}</time></article>`;
  await expect(page.getByRole("article")).toLookLike({ mask: [page.getByRole("time")] });
  await expect(page.getByRole("article")).not.toLookLike("../original/sun.svg");
  await expect(expect(document.body).toLookLike("../../../../outside")).rejects.toThrow(/outside the project/);
});
