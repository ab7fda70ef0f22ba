// Prints the seconds of each of 105 calls, as JSON.

import { compare } from "fidelis";

const times = [];
for (let call = 0; call < 105; call += 1) {
  const start = performance.now();
  if (!(await compare("original", "copy", { widths: [390] })).passed) throw new Error("the pair must pass");
  times.push((performance.now() - start) / 1000);
}
console.log(JSON.stringify(times));
