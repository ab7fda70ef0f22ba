require("fidelis/jest");
const { readFileSync } = require("node:fs");
const { setTimeout } = require("node:timers/promises");

test.concurrent.each(["original", "rebuild"])("%s", async (site) => {
  await setTimeout(site === "original" ? 300 : 0);
  expect(readFileSync(`${site}.shots/390.png`)).toLookLike();
});
