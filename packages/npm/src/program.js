// Finds the native program. The package holds one for each system that it was built for.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";

const PROGRAMS = join(__dirname, "..", "programs");

export function programPath() {
  // Windows on Arm runs programs for x64.
  const [system, name] = process.platform === "win32" ? ["win32-x64", "fidelis.exe"] : [`${process.platform}-${process.arch}`, "fidelis"];
  const path = join(PROGRAMS, system, name);
  if (existsSync(path)) return path;
  throw new Error(`this package has no program for ${system}, only for ${readdirSync(PROGRAMS).join(", ")}; install that of a release, which has all`);
}
