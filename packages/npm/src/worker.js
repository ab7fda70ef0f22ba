// Talks to `fidelis worker`, which is started on the first call and ends with this process.

import { spawn, spawnSync } from "node:child_process";
import { createInterface } from "node:readline";

import { programPath } from "./program.js";

/** @typedef {{result?: any, refused?: string}} Reply */

const lineOf = (/** @type {object} */ request) => `${JSON.stringify({ ...request, folder: process.cwd() })}\n`;

function resultOf(/** @type {Reply} */ { result, refused }) {
  if (refused !== undefined) throw new Error(refused);
  return result;
}

/** @type {((line: string) => Promise<Reply>) | undefined} */
let send;

function start() {
  // In a session of its own, Ctrl-C does not reach it. It cleans up and ends once its input is closed.
  const child = spawn(programPath(), ["worker"], { stdio: ["pipe", "pipe", "inherit"], detached: true });
  const handles = /** @type {{ref(): void, unref(): void}[]} */ (/** @type {unknown} */ ([child, child.stdin, child.stdout]));
  /** Replies come in the order of the requests. @type {((reply: Reply) => void)[]} */
  const waiting = [];
  createInterface(child.stdout).on("line", (line) => {
    waiting.shift()?.(JSON.parse(line));
    if (!waiting.length) for (const handle of handles) handle.unref();
  });

  /** @type {NonNullable<typeof send>} */
  function sendToChild(line) {
    for (const handle of handles) handle.ref();
    child.stdin.write(line);
    return new Promise((answer) => waiting.push(answer));
  }
  function end(/** @type {string} */ cause) {
    if (send === sendToChild) send = undefined;
    for (const answer of waiting.splice(0)) answer({ refused: `fidelis ${cause}, so nothing was measured` });
  }
  child.on("error", (error) => end(`did not start (${error.message})`));
  child.on("close", (code, signal) => end(`ended with ${signal ?? `exit code ${code}`}`));
  // A write fails only when the program has ended, which `close` reports.
  child.stdin.on("error", () => {});
  return sendToChild;
}

export async function call(/** @type {object} */ request) {
  return resultOf(await (send ??= start())(lineOf(request)));
}

/** Blocks, and so needs a process of its own. */
export function callSync(/** @type {object} */ request) {
  const { error, status, signal, stdout, stderr } = spawnSync(programPath(), ["worker", "--once"], { input: lineOf(request), maxBuffer: Infinity });
  if (status !== 0) throw new Error(`fidelis measured nothing: ${error?.message ?? signal ?? stderr}`);
  return resultOf(JSON.parse(String(stdout)));
}
