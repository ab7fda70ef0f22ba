require("fidelis/jest");
const { readFileSync } = require("node:fs");

jest.retryTimes(1);

test("The home page's 2 views", () => {
  expect(readFileSync(process.env.PICTURE)).toLookLike();
  expect(readFileSync("original.shots/390.png")).toLookLike();
  expect(readFileSync("original.shots/390.png")).toLookLike("named");
});

test("width ≥ 768", () => {
  expect("A text snapshot is counted too.").toMatchSnapshot();
  expect(readFileSync(process.env.PICTURE)).toLookLike();
});
