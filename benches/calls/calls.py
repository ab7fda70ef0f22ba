"""Times the same calls as calls.mjs, and a cold command, and prints the table."""

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import perf_counter

from fidelis_visual import assert_alike


def times(count: int, action: Callable[[], object]) -> list[float]:
    seconds = []
    for _ in range(count):
        start = perf_counter()
        action()
        seconds.append(perf_counter() - start)
    return seconds


command = ["python/bin/fidelis", "compare", "original", "copy", "--widths", "390"]
cold = median(times(11, lambda: subprocess.run(command, check=True, capture_output=True)))
node = json.loads(Path(sys.argv[1]).read_text())
python = times(105, lambda: assert_alike("original", "copy", widths=[390]))
print("| Two small pages at one width | Time | Share of the first |\n|---|--:|--:|")
for name, seconds in [
    ("A cold command", cold),
    ("The hundredth call from Node.js", median(node[94:])),
    ("The hundredth call from Python", median(python[94:])),
]:
    print(f"| {name} | {1000 * seconds:.0f} ms | {seconds / cold:.2f} |")
