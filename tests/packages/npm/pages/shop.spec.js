// A user's tests. `playwright.test.js` runs them, with changes to the page in EXTRA_CSS.

import { once } from "node:events";
import { createServer } from "node:http";
import { pathToFileURL } from "node:url";

import { expect, test } from "fidelis/playwright";

const CSS = `@font-face{font-family:Shop;src:url(/shop.ttf)}
body{font:17px/26px Shop;margin:24px}
h1{color:#264653;background:url(/sun.svg?v=2) no-repeat right/contain}
nav{padding:8px;border:1px solid #999}
nav a:hover{background:gold}
time{display:block;width:300px}
${process.env.EXTRA_CSS ?? ""}`;

const HTML = `<!doctype html><link rel=stylesheet href=/shop.css><h1>Fruit shop</h1><time>Card 4242 ${Math.random().toFixed(8)}</time>
<button onclick=menu.hidden=false>Menu</button><input aria-label=Search><input type=password aria-label=Key>
<nav id=menu hidden><a href=#pears>Pears</a> <a href=#plums>Plums</a></nav>
<p style=margin-top:2600px>Far down <img loading=lazy src="/tide.svg?signature=s3cr3tquery" width=40 height=40></p>`;

test.beforeEach(async ({ page }) => {
  await page.route("http://shop.test/**", (route) => {
    const name = new URL(route.request().url()).pathname.slice(1);
    if (name.endsWith(".svg")) return route.fulfill({ path: `original/${name}` });
    if (name === "shop.ttf") return route.fulfill({ path: process.env.FONT });
    return route.fulfill(name ? { contentType: "text/css", body: CSS } : { contentType: "text/html", body: HTML });
  });
  await page.goto("http://shop.test/");
});

test("state", async ({ page }) => {
  await page.getByText("Menu").click();
  await page.getByLabel("Key").fill("s3cr3tword");
  await page.getByLabel("Search").fill("Quinces");
  await page.getByText("Plums").hover();
  await expect(page).toLookLike("open", { mask: [page.locator("time")] });
  await expect(page.locator("nav")).toLookLike("menu");
});

test.describe(() => {
  test.describe.configure({ retries: 1 });
  test.use({ isMobile: true, hasTouch: true, deviceScaleFactor: 2, colorScheme: "dark" });
  test("phone", async ({ page }) => {
    await page.setContent("<meta name=viewport content=width=device-width><meta name=color-scheme content='light dark'><h2>Figs</h2>");
    await expect(page).toLookLike("phone", { fullPage: false });
  });
});

test("routed", async ({ page }) => {
  const asked = [];
  const server = createServer((request, response) => response.end(String(asked.push(request.url)))).listen(0, "127.0.0.1");
  await once(server, "listening");
  await page.route("**/tracker.png", (route) => route.abort());
  await page.evaluate(async (port) => {
    const picture = Object.assign(new Image(), { alt: "", src: `http://127.0.0.1:${port}/tracker.png` });
    await document.body.appendChild(picture).decode().catch(() => {});
  }, server.address().port);
  await expect(page).toLookLike("routed", { mask: [page.locator("time")] });
  server.close();
  expect(asked).toEqual([]);
});

test("content", async ({ page }) => {
  await page.goto("about:blank");
  await page.setContent("<button>Order</button><p>Ripe pears</p>");
  await page.getByRole("button").click();
  await expect(page).toLookLike("content");
});

const TICKET = () => `<div id=ticket style="margin:300.6px 0 0 30.4px;width:200.3px;padding:10.3px;border:1px solid">Seat 4
  <b style="display:inline-block;width:90px">${Math.random().toFixed(6)}</b></div>`;

/** The masked number is another in the design, in which it is not painted over. */
async function expectMasked(page, name) {
  await page.setContent(TICKET());
  const designs = [await page.locator("#ticket").screenshot({ scale: "css" }), await page.screenshot({ fullPage: true, scale: "css" })];
  designs.push(await page.screenshot({ scale: "css" }));
  await page.setContent(TICKET());
  const mask = [page.locator("b")];
  await expect(page.locator("#ticket")).toLookLike(designs[0], { mask });
  await expect(page).toLookLike(designs[1], { mask });
  await expect(page).toLookLike(designs[2], { mask, fullPage: false });
  await expect(page.locator("#ticket")).toLookLike(`${name}-ticket`, { mask });
  await expect(page).toLookLike(name, { mask });
}

test("fraction", ({ page }) => expectMasked(page, "fraction"));

test.describe(() => {
  test.use({ isMobile: true });
  test("zoomed", ({ page }) => expectMasked(page, "zoomed"));
});

test("unanswered", async ({ page }) => {
  await page.route("**/never.png", () => {});
  await page.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<p style=margin-top:20000px><img loading=lazy src=never.png>"));
  await expect(expect(page).toLookLike(await page.screenshot(), { timeout: 2000 })).rejects.toThrow(/never.png was still loading after 2000 ms/);
});

test("closed", async ({ page }) => {
  await page.setContent("<p><template shadowrootmode=closed>Behind a closed root</template></p>");
  await expect(page).toLookLike("closed");
});

test("design", async ({ page }) => {
  await page.goto(pathToFileURL("original/index.html").href);
  const design = await page.screenshot({ fullPage: true });
  await expect(page).toLookLike(design);
  await expect(page.locator("h1")).not.toLookLike("../original/sun.svg");
  await page.goto(pathToFileURL("rebuild/index.html").href);
  await expect(expect(page).toLookLike(design)).rejects.toThrow(/change `margin: 88px 0 20px` to `margin: 64px 0 20px`/);
  await expect(expect(page).not.toLookLike("absent.png")).rejects.toThrow(/there is no design/);
});
