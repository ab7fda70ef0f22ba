import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";

/** Runs an installed command, which must exit with `code`, and gives all that it printed. */
export function run(code, line, variables = {}) {
  const [program, ...args] = line.split(" ");
  const env = { ...process.env, CI: undefined, NODE_TEST_CONTEXT: undefined, ...variables };
  const { status, stdout, stderr } = spawnSync(`node_modules/.bin/${program}`, args, { env, encoding: "utf8" });
  assert.equal(status, code, `${line}\n${stdout}${stderr}`);
  return stripVTControlCharacters(stdout + stderr);
}

export const scratch = () => mkdtempSync(join(tmpdir(), "fidelis-test-"));

export const filesIn = (folder) => readdirSync(folder, { recursive: true }).sort();

export async function waitUntil(condition) {
  for (const deadline = Date.now() + 90_000; !condition(); await setTimeout(20)) assert.ok(Date.now() < deadline, `never: ${condition}`);
}
