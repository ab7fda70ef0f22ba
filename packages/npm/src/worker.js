// Talks to `fidelis worker`, which is started on the first call and ends with this process.

import { spawn, spawnSync } from "node:child_process";
import { createInterface } from "node:readline";

import { programPath } from "./program.js";

/** @typedef {{result?: any, refused?: string}} Reply */

const lineOf = (/** @type {object} */ request) => `${JSON.stringify({ ...request, folder: process.cwd() })}\n`;

function resultOf(/** @type {string} */ reply) {
  /** @type {Reply} */
  const { result, refused } = JSON.parse(reply);
  if (refused !== undefined) throw new Error(refused);
  return result;
}

/**
 * What sends a line to the running worker, by its program. Jest loads this module anew for each test file, with new
 * globals. Node's own modules stay the same, so this is kept on one of those.
 * @type {Record<string, ((line: string) => Promise<string>) | undefined>}
 */
const senders = /** @type {any} */ (spawn)[Symbol.for("fidelis workers")] ??= {};

function start(/** @type {string} */ program) {
  // Detached, neither Ctrl-C nor on Windows the end of Node.js kills it. It cleans up and ends once its input is closed.
  const child = spawn(program, ["worker"], { stdio: ["pipe", "pipe", "inherit"], detached: true, windowsHide: true });
  const handles = /** @type {{ref(): void, unref(): void}[]} */ (/** @type {unknown} */ ([child, child.stdin, child.stdout]));
  /** Replies come in the order of the requests. @type {((reply: string) => void)[]} */
  const waiting = [];
  createInterface(child.stdout).on("line", (line) => {
    waiting.shift()?.(line);
    if (!waiting.length) for (const handle of handles) handle.unref();
  });

  /** @type {(line: string) => Promise<string>} */
  function sendToChild(line) {
    for (const handle of handles) handle.ref();
    child.stdin.write(line);
    return new Promise((answer) => waiting.push(answer));
  }
  function end(/** @type {string} */ cause) {
    if (senders[program] === sendToChild) senders[program] = undefined;
    for (const answer of waiting.splice(0)) answer(JSON.stringify({ refused: `fidelis ${cause}, so nothing was measured` }));
  }
  child.on("error", (error) => end(`did not start (${error.message})`));
  child.on("close", (code, signal) => end(`ended with ${signal ?? `exit code ${code}`}`));
  // A write fails only when the program has ended, which `close` reports.
  child.stdin.on("error", () => {});
  return sendToChild;
}

export async function call(/** @type {object} */ request) {
  const program = programPath();
  return resultOf(await (senders[program] ??= start(program))(lineOf(request)));
}

/** Blocks, and so needs a process of its own. */
export function callSync(/** @type {object} */ request) {
  const { error, status, signal, stdout, stderr } = spawnSync(programPath(), ["worker", "--once"], { input: lineOf(request), maxBuffer: Infinity });
  if (status !== 0) throw new Error(`fidelis measured nothing: ${error?.message ?? signal ?? stderr}`);
  return resultOf(String(stdout));
}
