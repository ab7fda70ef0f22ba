#!/usr/bin/env python3
"""figma_to_html.py NODES OUTPUT: writes a Figma frame, as the REST API describes it, as one HTML file.

Each layer is placed absolutely; auto layout is not turned into flex boxes. The nodes hold no pictures, and no paths
unless they were fetched with `geometry=paths`, so what is lacking gets a placeholder of the right size.
"""

import gzip
import html
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Node = dict[str, Any]

PAGE = """<!doctype html><meta charset=utf-8><title>{title}</title>
<style>
body {{ margin: 0; height: {height}px; text-rendering: geometricPrecision }}
div, svg {{ position: absolute; box-sizing: border-box }}
svg {{ overflow: visible }}
.text {{ display: flex; flex-direction: column; white-space: pre-wrap }}
</style>
{frame}
"""
ALIGNMENTS = {"LEFT": "left", "CENTER": "center", "RIGHT": "right", "JUSTIFIED": "justify"}
ANCHORS = {"TOP": "start", "CENTER": "center", "BOTTOM": "end"}


def visible(items: list[Node]) -> list[Node]:
    return [item for item in items if item.get("visible", True)]


def color(paint: Node) -> str:
    red, green, blue = (round(255 * paint["color"][name]) for name in "rgb")
    return f"rgb({red} {green} {blue} / {paint['color']['a'] * paint.get('opacity', 1):.3g})"


def solid(node: Node, key: str) -> str | None:
    """The topmost plain colour among a node's fills or strokes."""
    return next((color(paint) for paint in reversed(visible(node.get(key, []))) if paint["type"] == "SOLID"), None)


def text_style(node: Node) -> Iterator[str]:
    style = node["style"]
    slant = "italic " if style.get("italic") else ""
    family = f"'{style['fontFamily']}', sans-serif"
    yield f"font: {slant}{style['fontWeight']} {style['fontSize']:g}px/{style['lineHeightPx']:g}px {family}"
    yield f"color: {solid(node, 'fills') or 'transparent'}; letter-spacing: {style.get('letterSpacing', 0):.3g}px"
    yield f"text-align: {ALIGNMENTS[style['textAlignHorizontal']]}"
    yield f"justify-content: {ANCHORS[style['textAlignVertical']]}"
    if style.get("textAutoResize") == "WIDTH_AND_HEIGHT":
        yield "white-space: pre"
    if style.get("textDecoration") == "UNDERLINE":
        yield "text-decoration: underline"


def box_style(node: Node) -> Iterator[str]:
    if fill := solid(node, "fills"):
        yield f"background: {fill}"
    if radii := node.get("rectangleCornerRadii") or node.get("cornerRadius") and [node["cornerRadius"]]:
        yield "border-radius: " + " ".join(f"{radius:g}px" for radius in radii)
    if node["type"] == "ELLIPSE":
        yield "border-radius: 50%"
    if node.get("clipsContent"):
        yield "overflow: hidden"
    shadows = [
        f"{effect['offset']['x']:g}px {effect['offset']['y']:g}px {effect['radius']:g}px {color(effect)}"
        for effect in visible(node.get("effects", []))
        if effect["type"] == "DROP_SHADOW"
    ]
    if stroke := solid(node, "strokes"):
        shadows = [f"inset {edge} {stroke}" for edge in edges(node)] + shadows
    if shadows:
        yield "box-shadow: " + ", ".join(shadows)


def edges(node: Node) -> list[str]:
    """A stroke as inner shadows, which unlike a border do not move the layers inside."""
    if not (sides := node.get("individualStrokeWeights")):
        return [f"0 0 0 {node['strokeWeight']:g}px"]
    offsets = [(0, sides["top"]), (-sides["right"], 0), (0, -sides["bottom"]), (sides["left"], 0)]
    return [f"{x:g}px {y:g}px" for x, y in offsets if x or y]


def drawing(node: Node) -> str:
    shapes = [(path, solid(node, "fills")) for path in node.get("fillGeometry", [])]
    shapes += [(path, solid(node, "strokes")) for path in node.get("strokeGeometry", [])]
    if shapes:
        return "".join(f'<path d="{html.escape(path["path"])}" fill="{paint or "none"}"/>' for path, paint in shapes)
    stroke, fill = solid(node, "strokes") or "none", solid(node, "fills") or "none"
    return f'<rect width="100%" height="100%" fill="{fill}" stroke="{stroke}" stroke-width="{node["strokeWeight"]:g}"/>'


def layer(node: Node, parent: Node) -> str:
    box, outer = node["absoluteBoundingBox"], parent["absoluteBoundingBox"]
    style = [f"left: {box['x'] - outer['x']:g}px; top: {box['y'] - outer['y']:g}px"]
    style += [f"width: {box['width']:g}px; height: {box['height']:g}px; opacity: {node.get('opacity', 1):g}"]
    if node["type"] == "TEXT":
        style += text_style(node)
        return f'<div class=text style="{html.escape("; ".join(style))}">{html.escape(node["characters"])}</div>\n'
    if node["type"] in ("VECTOR", "BOOLEAN_OPERATION", "STAR", "LINE"):
        return f'<svg style="{"; ".join(style)}">{drawing(node)}</svg>\n'
    style += box_style(node)
    children = "".join(layer(child, node) for child in visible(node.get("children", [])))
    if any(paint["type"] == "IMAGE" for paint in visible(node.get("fills", []))):
        children = '<svg width="100%" height="100%"><rect width="100%" height="100%" fill="#8883"/></svg>' + children
    return f'<div style="{"; ".join(style)}">{children}</div>\n'


def convert(source: Path, output: Path) -> None:
    content = source.read_bytes()
    answer = json.loads(gzip.decompress(content) if source.suffix == ".gz" else content)
    frame = next(iter(answer["nodes"].values()))["document"] if "nodes" in answer else answer["document"]
    height = frame["absoluteBoundingBox"]["height"]
    page = PAGE.format(title=html.escape(frame["name"]), height=height, frame=layer(frame, frame))
    output.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
