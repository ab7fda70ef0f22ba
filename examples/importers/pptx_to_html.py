#!/usr/bin/env python3
"""pptx_to_html.py INPUT FOLDER: writes each slide of a presentation as an HTML file.

It knows shapes, pictures and text that carry their own place and style. It does not know layouts, masters, groups,
tables or charts, so a real corpus gives a loop plenty to do.
"""

import html
import math
import posixpath
import sys
import xml.etree.ElementTree as ET
import zipfile
from collections.abc import Iterator
from pathlib import Path

# Take a line out to see what `fidelis check` says of a converter that lacks it.
FEATURES = {
    "background",
    "pictures",
    "fills",
    "outlines",
    "shadows",
    "corners",
    "geometry",
    "alignment",
    "anchoring",
    "insets",
    "bullets",
    "spacing",
    "size",
    "bold",
    "colour",
    "typeface",
}

EMU_A_PIXEL = 9525
RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
INSETS = {"tIns": 45720, "rIns": 91440, "bIns": 45720, "lIns": 91440}
PAGE = """<!doctype html><meta charset=utf-8><title>Slide</title>
<style>
body {{ margin: 0 }}
.slide {{ position: relative; overflow: hidden }}
.shape {{ position: absolute; box-sizing: border-box; display: flex; flex-direction: column }}
/* PowerPoint shares out the room between lines so that the letters sit a little lower. */
p {{ position: relative; top: .04em; margin: 0; line-height: 1.2; white-space: pre-wrap }}
.bullet {{ display: inline-block; text-indent: 0 }}
</style>
<div class=slide style="{style}">
{shapes}
</div>
"""

# A declaration, after the feature that it belongs to. Those of no feature are always written.
Styles = Iterator[tuple[str, str]]


def css(styles: Styles) -> str:
    return html.escape("; ".join(text for feature, text in styles if not feature or feature in FEATURES))


def px(emu: float) -> str:
    return f"{emu / EMU_A_PIXEL:.2f}px"


def find(node: ET.Element, path: str) -> ET.Element | None:
    """Finds by local names, since the strict and the usual form of the format differ only in their namespaces."""
    return node.find("/".join(f"{{*}}{name}" for name in path.split("/")))


def value(node: ET.Element, path: str, name: str, default: str = "") -> str:
    found = find(node, path) if path else node
    return default if found is None else found.get(name, default)


def number(node: ET.Element, path: str, name: str, default: float = 0) -> float:
    return float(value(node, path, name) or default)


def color(node: ET.Element) -> str:
    alpha = number(node, "srgbClr/alpha", "val", 100_000) / 100_000
    return f"#{value(node, 'srgbClr', 'val', '000000')}{round(255 * alpha):02x}"


class Slide:
    def __init__(self, package: zipfile.ZipFile, part: str, folder: Path) -> None:
        self.package, self.folder = package, folder
        self.root, self.targets = ET.fromstring(package.read(part)), relations(package, part)

    def picture(self, fill: ET.Element) -> str:
        """Copies a picture beside the slides, and gives its name."""
        part = self.targets[value(fill, "blip", f"{RELATION}embed")]
        name = posixpath.basename(part)
        (self.folder / name).write_bytes(self.package.read(part))
        return name

    def fill(self, properties: ET.Element, feature: str) -> Styles:
        if (solid := find(properties, "solidFill")) is not None:
            yield feature, f"background: {color(solid)}"
        elif (picture := find(properties, "blipFill")) is not None:
            yield feature, f"background: url('{self.picture(picture)}') 0 0 / 100% 100%"
        elif stops := properties.findall("{*}gradFill/{*}gsLst/{*}gs"):
            angle = 90 + number(properties, "gradFill/lin", "ang") / 60_000
            colors = ", ".join(f"{color(stop)} {number(stop, '', 'pos') / 1000}%" for stop in stops)
            yield feature, f"background: linear-gradient({angle}deg, {colors})"

    def style(self, width: float, height: float) -> Styles:
        yield "", f"width: {px(width)}; height: {px(height)}"
        if (background := find(self.root, "cSld/bg/bgPr")) is not None:
            yield from self.fill(background, "background")

    def shape_style(self, shape: ET.Element, properties: ET.Element) -> Styles:
        left, top = (number(properties, "xfrm/off", name) for name in "xy")
        width, height = (number(properties, "xfrm/ext", name) for name in ("cx", "cy"))
        yield "", f"left: {px(left)}; top: {px(top)}; width: {px(width)}; height: {px(height)}"
        yield from self.fill(properties, "fills")
        yield from geometry(properties, min(width, height))
        if (line := find(properties, "ln/solidFill")) is not None:
            thickness = number(properties, "ln", "w", EMU_A_PIXEL)
            yield "outlines", f"outline: {px(thickness)} solid {color(line)}; outline-offset: {px(-thickness / 2)}"
        if (shadow := find(properties, "effectLst/outerShdw")) is not None:
            angle, distance = math.radians(number(shadow, "", "dir") / 60_000), number(shadow, "", "dist")
            offset = f"{px(distance * math.cos(angle))} {px(distance * math.sin(angle))}"
            yield "shadows", f"box-shadow: {offset} {px(number(shadow, '', 'blurRad') * 2 / 3)} {color(shadow)}"
        if (body := find(shape, "txBody/bodyPr")) is not None:
            yield "insets", "padding: " + " ".join(px(number(body, "", *inset)) for inset in INSETS.items())
            if anchor := {"ctr": "center", "b": "end"}.get(body.get("anchor", "")):
                yield "anchoring", f"justify-content: {anchor}"

    def shapes(self) -> Iterator[str]:
        for shape in self.root.findall("{*}cSld/{*}spTree/*"):
            if (properties := find(shape, "spPr")) is None:
                continue
            style = css(self.shape_style(shape, properties))
            if (picture := find(shape, "blipFill")) is None:
                yield f'<div class=shape style="{style}">{"".join(map(paragraph, shape.findall("{*}txBody/{*}p")))}</div>'
            elif "pictures" in FEATURES:
                yield f'<img class=shape src="{html.escape(self.picture(picture))}" alt="" style="{style}">'


def geometry(properties: ET.Element, short_side: float) -> Styles:
    def adjusted(default: int) -> str:
        formula = value(properties, "prstGeom/avLst/gd", "fmla", f"val {default}")
        return px(short_side * float(formula.split()[1]) / 100_000)

    match value(properties, "prstGeom", "prst"):
        case "roundRect":
            yield "corners", f"border-radius: {adjusted(16_667)}"
        case "ellipse":
            yield "geometry", "border-radius: 50%"
        case "chevron":
            tip = adjusted(50_000)
            end = f"calc(100% - {tip})"
            yield "geometry", f"clip-path: polygon(0 0, {end} 0, 100% 50%, {end} 100%, 0 100%, {tip} 50%)"


def run_style(run: ET.Element) -> Styles:
    yield "", "font-size: 18pt; font-family: sans-serif"
    yield "size", f"font-size: {number(run, 'rPr', 'sz', 1800) / 100}pt"
    if typeface := value(run, "rPr/latin", "typeface"):
        yield "typeface", f"font-family: '{typeface}', sans-serif"
    if value(run, "rPr", "b") == "1":
        yield "bold", "font-weight: bold"
    if value(run, "rPr", "i") == "1":
        yield "", "font-style: italic"
    if (fill := find(run, "rPr/solidFill")) is not None:
        yield "colour", f"color: {color(fill)}"


def paragraph_style(node: ET.Element, first_run: ET.Element) -> Styles:
    # A line is as tall as its paragraph's own type, at least.
    yield from ((feature, text) for feature, text in run_style(first_run) if feature != "bold")
    yield "", f"padding-left: {px(number(node, 'pPr', 'marL'))}"
    if alignment := {"ctr": "center", "r": "right", "just": "justify"}.get(value(node, "pPr", "algn")):
        yield "alignment", f"text-align: {alignment}"
    for side, name in (("top", "spcBef"), ("bottom", "spcAft")):
        yield "spacing", f"padding-{side}: {number(node, f'pPr/{name}/spcPts', 'val') / 100}pt"


def paragraph(node: ET.Element) -> str:
    runs = node.findall("{*}r")
    text = "".join(
        f'<span style="{css(run_style(run))}">{html.escape(run.findtext("{*}t", ""))}</span>' for run in runs
    )
    if (bullet := value(node, "pPr/buChar", "char")) and "bullets" in FEATURES:
        hang = px(-number(node, "pPr", "indent"))
        text = f'<span class=bullet style="width: {hang}; margin-left: -{hang}">{html.escape(bullet)}</span>{text}'
    return f'<p style="{css(paragraph_style(node, runs[0] if runs else node))}">{text or "<br>"}</p>'


def relations(package: zipfile.ZipFile, part: str) -> dict[str, str]:
    """The parts that a part refers to, by id."""
    folder, name = posixpath.split(part)
    links = ET.fromstring(package.read(f"{folder}/_rels/{name}.rels"))
    return {link.attrib["Id"]: posixpath.normpath(posixpath.join(folder, link.attrib["Target"])) for link in links}


def convert(source: Path, folder: Path) -> None:
    with zipfile.ZipFile(source) as package:
        root, targets = ET.fromstring(package.read("ppt/presentation.xml")), relations(package, "ppt/presentation.xml")
        for index, entry in enumerate(root.findall("{*}sldIdLst/{*}sldId"), 1):
            slide = Slide(package, targets[entry.attrib[f"{RELATION}id"]].lstrip("/"), folder)
            style = css(slide.style(number(root, "sldSz", "cx"), number(root, "sldSz", "cy")))
            page = PAGE.format(style=style, shapes="\n".join(slide.shapes()))
            (folder / f"slide{index}.html").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
