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

test("a tall element", async () => {
  document.body.innerHTML = `<article style="width:100px;padding-top:1500px;background:#eee"><p style="height:300px;background:${inject("color")}"></p></article>`;
  await expect(page.getByRole("article")).toLookLike();
  expect(innerHeight).toBeLessThan(1500);
});

test("polling", async () => {
  document.body.innerHTML = `<article style="width:100px;height:50px;background:${inject("color")}"><time>Now</time></article>`;
  await expect.element(page.getByRole("article"), { timeout: 3000 }).toLookLike({ mask: [document.querySelector("time")] });
});
