#!/usr/bin/env python3
"""features.py FOLDER [SETTING...]: takes each feature out of the example's converter, and prints the top group.

FOLDER holds presentations, each with PowerPoint's own PDF beside it. A setting is a line of fidelis.toml.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

CONVERTER = Path(__file__).parents[2] / "examples/importers/pptx_to_html.py"
CASE = """
[[case]]
name = "slides"
reference = "corpus/*.pptx"
converter = ["python3", "converter.py", "{input}", "{output}/"]
"""

# What a group must say to name each feature.
NAMES = {
    "background": "background",
    "pictures": "pictures are missing",
    "fills": "fills|shapes are missing",
    "outlines": "outlines are lost",
    "shadows": "shadows",
    "corners": "corners",
    "geometry": "another outline",
    "alignment": "centred|aligned",
    "anchoring": "anchored",
    "insets": "too far left|inset",
    "bullets": "bullets",
    "spacing": "space between paragraphs",
    "size": "text is too (large|small)",
    "bold": "bold",
    "colour": "text .*(colour|#)",
    "typeface": "font",
}


def check(suite: Path, source: str) -> dict[str, Any]:
    (suite / "converter.py").write_text(source)
    ran = subprocess.run(["fidelis", "check", "--json"], cwd=suite, stdout=subprocess.PIPE, check=False)
    run: dict[str, Any] = json.loads(ran.stdout)
    if ran.returncode == 2:
        sys.exit(run.get("error", "the check could not measure"))
    return run


def main(folder: Path, settings: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        suite, source = Path(name), CONVERTER.read_text()
        (suite / "corpus").mkdir()
        for deck in folder.glob("*.pptx"):
            for file in (deck, deck.with_suffix(".pdf")):
                shutil.copy(file, suite / "corpus")
        (suite / "fidelis.toml").write_text("\n".join(settings) + CASE)
        subprocess.run(["fidelis", "lock"], cwd=suite, check=True)
        whole = check(suite, source)
        views = [view for case in whole["cases"] for view in case["views"]]
        print(f"whole: {sum(view['verdict'] == 'pass' for view in views)} of {len(views)} slides pass")
        named = []
        for feature, pattern in NAMES.items():
            run = check(suite, source.replace(f'    "{feature}",\n', ""))
            if run["distance"] == whole["distance"]:
                print(f"{feature:11} not used by these slides")
                continue
            groups = [group for group in run["scoreboard"]["groups"] if not group.get("forgivable")]
            named.append(bool(groups and re.search(pattern, groups[0]["name"])))
            top = "; ".join(f"{group['name']} ({group['distance']:.1f})" for group in groups[:3])
            print(f"{feature:11} {'named' if named[-1] else 'MISSED':6} {top}", flush=True)
        print(f"{sum(named)} of {len(named)} named")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
