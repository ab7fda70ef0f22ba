// Finds the native program, which npm installs as an optional dependency.

export function programPath() {
  const name = `fidelis-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/bin/fidelis`);
  } catch (cause) {
    const advice = "install fidelis again without --omit=optional. There are builds for Linux and macOS, on x64 and arm64";
    throw new Error(`the package ${name} is not installed; ${advice}`, { cause });
  }
}
