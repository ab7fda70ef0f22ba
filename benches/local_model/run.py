#!/usr/bin/env python3
"""run.py [findings] [score]: how often a small model makes a page pass, with the check's findings or its score alone.

Each page gets one wrong word, one missing or extra text, and two wrong values in its CSS. With the score alone, the
model gets the page's lines with the check's last line and the reference's whole text, and `fix` still runs.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "examples/local-model"))
import builder

ROUNDS = 3
STYLE = """body { margin: 0; padding: 24px; font: 17px/26px 'Liberation Sans'; color: #222 }
h1 { margin: 0 0 16px; font-size: 30px; line-height: 36px; color: #14506e }
p { margin: 0 0 12px }
"""

# The lines of a page, and the changes that spoil it.
PAGES = [
    (
        ["<h1>Harbour ferry</h1>", "<p>Boats leave every twenty minutes.</p>", "<p>Bicycles travel free.</p>"],
        {"twenty": "thirty", "<p>Bicycles travel free.</p>": "", "30px": "26px", "0 0 16px": "0 0 28px"},
    ),
    (
        ["<h1>Town library</h1>", "<p>Open from Monday to Saturday.</p>", "<p>Return books at the side door.</p>"],
        {"Saturday": "Thursday", "the side door": "the door", "#14506e": "#7a2e1d", "24px;": "12px;"},
    ),
    (
        ["<h1>Pottery class</h1>", "<p>Clay and tools are included.</p>", "<p>Each evening costs 18 euros.</p>"],
        {"18 euros": "25 euros", "</h1>": "</h1>\n<p>Click here for more</p>", "17px": "15px", "0 0 12px": "0 0 4px"},
    ),
    (
        ["<h1>Allotment rules</h1>", "<p>Close the gate behind you.</p>", "<p>Water before ten in the morning.</p>"],
        {"rules": "news", "<p>Close the gate behind you.</p>": "", "#222": "#777", "30px": "34px"},
    ),
    (
        [
            "<h1>Night train</h1>",
            "<p>The sleeper departs from platform four.</p>",
            "<p>Breakfast is served at seven.</p>",
        ],
        {"platform": "station", "served at": "served fresh daily at", "24px;": "32px;", "0 0 16px": "0 0 8px"},
    ),
    (
        ["<h1>Choir rehearsal</h1>", "<p>We meet in the old school hall.</p>", "<p>New voices are welcome.</p>"],
        {"rehearsal": "concert", "the old school": "the school", "#14506e": "#222222", "17px": "19px"},
    ),
]


def document(lines: list[str]) -> str:
    return f"<!doctype html><meta charset=utf-8>\n<style>\n{STYLE}</style>\n" + "\n".join(lines) + "\n"


def turn_with_score_alone(page: Path) -> None:
    verdict = next(line for line in reversed(sys.stdin.read().split("\n")) if line.startswith("FAIL"))
    head, body = page.read_text().split("</style>\n")
    text = Path(os.environ["FIDELIS_MATERIALS"].split("\n")[0], "text.txt").read_text()
    page.write_text(f"{head}</style>\n" + builder.ask(body.strip(), f"{verdict}\nThe page must say:\n{text.strip()}"))


def converges(lines: list[str], changes: dict[str, str], command: str) -> bool:
    with tempfile.TemporaryDirectory() as name:
        folder, draft = Path(name), document(lines)
        for right, wrong in changes.items():
            draft = draft.replace(right, wrong, 1)
        (folder / "site").mkdir()
        (folder / "site/index.html").write_text(draft)
        (folder / "original.html").write_text(document(lines))
        init = ["fidelis", "init", "original.html", "site/index.html", "--widths", "390", "--height", "300"]
        subprocess.run(init, cwd=folder, check=True, capture_output=True)
        loop = ["fidelis", "loop", "--json", "--fix", "--workspace", "site", "--max-rounds", str(ROUNDS)]
        ran = subprocess.run([*loop, "--agent-command", command], cwd=folder, capture_output=True, check=False)
        ledger = json.loads(ran.stdout)
        if "rounds" not in ledger:
            sys.exit(ledger["error"])
        steps = " ".join(f"{turn['distance'] or 0:.1f}" for turn in [ledger["start"], *ledger["rounds"]])
        print(f"{lines[0][4:-5]:16} {ledger['outcome']:10} distance {steps}", flush=True)
        if ledger["outcome"] != "converged":
            print((folder / "site/index.html").read_text().split("</style>\n")[-1], file=sys.stderr)
        return bool(ledger["outcome"] == "converged")


if __name__ == "__main__":
    if sys.argv[1:] == ["turn"]:
        turn_with_score_alone(Path("index.html"))
        sys.exit()
    COMMANDS = {
        "findings": f"python3 '{builder.__file__}' index.html",
        "score": f"python3 '{Path(__file__).resolve()}' turn",
    }
    for mode in sys.argv[1:] or COMMANDS:
        print(f"With the {mode}: {sum(converges(*page, COMMANDS[mode]) for page in PAGES)} of {len(PAGES)} converge")
