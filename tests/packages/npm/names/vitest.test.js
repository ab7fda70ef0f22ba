import "fidelis/vitest";
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { test } from "vitest";

// Under REVERSED the second test comes to its picture first.
const sites = ["original", "rebuild"];
test.concurrent.for(sites)("a page", async (site, { expect }) => {
  await setTimeout(site === sites[process.env.REVERSED ? 0 : 1] ? 300 : 0);
  expect(readFileSync(`${site}.shots/390.png`)).toLookLike();
});

test("A page!", ({ expect }) => expect(readFileSync("original.shots/390.png")).toLookLike());
