require("fidelis/jest");
const { readFileSync } = require("node:fs");

jest.retryTimes(1);
test("a retry", () => expect(readFileSync(process.env.PICTURE)).toLookLike());
