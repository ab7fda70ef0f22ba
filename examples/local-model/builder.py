#!/usr/bin/env python3
"""builder.py PAGE: a builder for `fidelis loop` that has a small model correct the text of one HTML file.

It talks to any OpenAI-compatible server, such as llama.cpp's, at MODEL_URL. A model of this size cannot use tools or
rewrite a page, so it gets one cause at a time with the line that it is about, and answers with that line corrected.
Run the loop with --fix, which does the CSS.
"""

import json
import os
import re
import sys
import urllib.request
from pathlib import Path

URL = os.environ.get("MODEL_URL", "http://127.0.0.1:8080/v1")
SYSTEM = "You correct one line of HTML as a checker tells you. Answer with the corrected HTML and nothing else."

# A small model learns the form of its answer from examples, and not from instructions.
EXAMPLES = [
    (
        '<li class="step">Add two cups of flower</li>',
        'li.step "Add two cups of flower" (cake.html:7) says "flower", expected "flour"',
        '<li class="step">Add two cups of flour</li>',
    ),
    (
        "<p>Bake for an hour.</p>",
        'the text "Serve warm." is missing at 16,240, below p "Bake for an hour." (cake.html:9)',
        "<p>Bake for an hour.</p>\n<p>Serve warm.</p>",
    ),
    (
        "<h2>Quick and easy cakes</h2>",
        'h2 "Quick and easy cakes" (cake.html:4) has the words "and easy", which the reference lacks',
        "<h2>Quick cakes</h2>",
    ),
    (
        "<p>Stir until smooth.</p>",
        (
            'the text "the dough" is missing at 48,120: p "Stir until smooth." (cake.html:8) says "Stir until", '
            'expected "Stir the dough until"'
        ),
        "<p>Stir the dough until smooth.</p>",
    ),
    ("<p>Best recipe ever</p>", 'p "Best recipe ever" (cake.html:5) is not in the reference', "<!-- removed -->"),
]


def question(html: str, complaint: str) -> dict[str, str]:
    return {"role": "user", "content": f"HTML:\n{html}\nChecker:\n{complaint}"}


def ask(html: str, complaint: str, max_tokens: int = 120) -> str:
    messages = [{"role": "system", "content": SYSTEM}]
    for before, example, after in EXAMPLES:
        messages += [question(before, example), {"role": "assistant", "content": after}]
    body = {
        "model": os.environ.get("FIDELIS_MODEL") or "local",
        "messages": [*messages, question(html, complaint)],
        "max_tokens": max_tokens,
        # A second round must be able to answer otherwise than the first.
        "temperature": 0 if os.environ.get("FIDELIS_ROUND", "1") == "1" else 0.4,
        "seed": int(os.environ.get("FIDELIS_ROUND", "1")),
    }
    request = urllib.request.Request(
        f"{URL}/chat/completions", json.dumps(body).encode(), {"Content-Type": "application/json"}
    )
    with urllib.request.urlopen(request, timeout=600) as response:
        answer = json.load(response)
    usage = answer.get("usage", {})
    tokens = {"input_tokens": usage.get("prompt_tokens", 0), "output_tokens": usage.get("completion_tokens", 0)}
    print(json.dumps({"usage": tokens}))
    return re.sub(r"```\w*|<!-- removed -->", "", answer["choices"][0]["message"]["content"]).strip()


def text_causes(prompt: str, name: str) -> list[tuple[int, str]]:
    """The check's causes that are about words, each with the number of the line that it names."""
    causes = re.findall(r"^\d+\. (?:\(new\) )?(?:at [\d to,.]+: )?(.*?)(?: \[\S+\])?$", prompt, re.MULTILINE)
    is_about_words = re.compile(r'says "|the text ".*" is missing|has the words|is not in the reference').search
    lines = ((re.search(rf"{re.escape(name)}:(\d+)\)", cause), cause) for cause in causes if is_about_words(cause))
    return [(int(line[1]), cause) for line, cause in lines if line]


def main(page: Path) -> None:
    lines = page.read_text(encoding="utf-8").split("\n")
    # An answer takes the place of its line, however many lines it has, so the other causes' numbers stay right.
    for number, cause in text_causes(sys.stdin.read(), page.name):
        lines[number - 1] = ask(lines[number - 1], cause)
    page.write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
