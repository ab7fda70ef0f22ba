#!/usr/bin/env node
// The `fidelis` command: runs the native program, and ends as that does.

import { spawn } from "node:child_process";

import { programPath } from "./program.js";

/** Exit code 1 would mean that something was measured. */
function fail(/** @type {unknown} */ error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exit(2);
}

try {
  const child = spawn(programPath(), process.argv.slice(2), { stdio: "inherit" }).on("error", fail);
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
    // A terminal sends Ctrl-C to the program as well, and a second one would cut its clean-up short.
    process.on(signal, () => (signal === "SIGINT" && process.stdin.isTTY) || child.kill(signal));
  }
  child.on("exit", (code, signal) => (signal ? process.removeAllListeners(signal).kill(process.pid, signal) : process.exit(code)));
} catch (error) {
  fail(error);
}
