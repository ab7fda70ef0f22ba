//! The elements of a page, with their boxes, styles and lines of text.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::css::{color, pixels, properties};
use crate::result::Rect;

/// The elements of a page that have a box, in document order, so a parent stands before its children.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Layout {
    pub elements: Vec<Element>,
    /// The page's own file, as output names it.
    pub file: String,
    /// For each computed `font-family`, the family in which its text is drawn.
    pub drawn_fonts: BTreeMap<String, String>,
}

/// An element with a box, visible or not. `::before` and `::after` are elements too.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Element {
    /// The index of the nearest ancestor with a box.
    pub parent: Option<usize>,
    /// In lower case: `a`, `img`, `::before`.
    pub tag: String,
    /// Short, and matching this element alone: `a#book`, `p.lead`, `#plans > div:nth-of-type(2) > h3`.
    pub selector: String,
    /// The value of its `class` attribute.
    pub classes: String,
    /// The border box after transforms.
    pub bounds: Bounds,
    /// The element's own text, not its children's, a piece for each line that it was laid out on.
    pub lines: Vec<Line>,
    /// What a script has written on it, if it is a canvas into which no picture was copied.
    pub canvas_text: String,
    /// The computed value of each of the [`properties`], in that order.
    pub styles: Vec<String>,
    /// What the renderer needs to find the element again.
    pub handle: i64,
    /// Its tag in the page's file, unless a script made it.
    pub source: Option<SourceTag>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SourceTag {
    /// Among the file's start tags.
    pub index: usize,
    /// From 1.
    pub line: u32,
}

/// A piece of text on one line.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Line {
    pub bounds: Bounds,
    pub text: String,
    /// Its place among all the lines of the page, in the order of the document.
    pub order: usize,
    /// The left and right of each word, from the left of `bounds`. Empty if the browser does not tell them.
    pub words: Vec<[f32; 2]>,
}

/// A box in fractional CSS pixels from the top left corner of the captured picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Layout {
    /// The same layout in a picture that has `dx` more CSS pixels on its left, and `dy` more above.
    pub fn moved(mut self, dx: i32, dy: i32) -> Self {
        for Element { bounds, lines, .. } in &mut self.elements {
            for bounds in lines.iter_mut().map(|line| &mut line.bounds).chain([bounds]) {
                (bounds.x, bounds.y) = (bounds.x + dx as f32, bounds.y + dy as f32);
            }
        }
        self
    }
}

impl Element {
    /// The computed value of one of the [`properties`].
    pub fn style(&self, name: &str) -> &str {
        properties::index(name).and_then(|at| self.styles.get(at)).map_or("", String::as_str)
    }

    /// The same as a length in pixels, or 0.
    pub fn length(&self, name: &str) -> f32 {
        pixels(self.style(name)).unwrap_or_default()
    }

    pub fn widest_border(&self) -> i32 {
        let borders = ["border-top-width", "border-right-width", "border-bottom-width", "border-left-width"];
        borders.map(|name| self.length(name).ceil() as i32).into_iter().max().unwrap_or_default()
    }

    /// Whether it lays its children out as a flex box or a grid.
    pub fn is_container(&self) -> bool {
        ["flex", "grid"].iter().any(|kind| self.style("display").ends_with(kind))
    }

    pub fn is_root(&self) -> bool {
        matches!(self.tag.as_str(), "html" | "body")
    }

    pub fn is_field(&self) -> bool {
        matches!(self.tag.as_str(), "input" | "select" | "textarea")
    }

    /// Whether it draws content that fills its box.
    pub fn is_picture(&self) -> bool {
        matches!(
            self.tag.as_str(),
            "img" | "svg" | "canvas" | "video" | "iframe" | "object" | "embed" | "progress" | "meter"
        )
    }

    pub fn has_background_picture(&self) -> bool {
        self.style("background-image").contains("url(")
    }

    pub fn is_shown(&self) -> bool {
        self.style("visibility") != "hidden" && self.style("opacity") != "0"
    }

    /// Whether its box itself shows, by a background, a border, a shadow or a picture.
    pub fn paints_box(&self) -> bool {
        let is_set = |name| !matches!(self.style(name), "" | "none");
        self.is_picture()
            || self.is_field()
            || color(self.style("background-color")).is_some_and(|(_, alpha)| alpha > 0)
            || is_set("background-image")
            || is_set("box-shadow")
            || self.widest_border() > 0
    }

    /// The width inside its padding, which is what its children's percentages refer to.
    pub fn content_width(&self) -> f32 {
        let insets = ["padding-left", "padding-right", "border-left-width", "border-right-width"];
        self.bounds.width - insets.iter().filter_map(|name| pixels(self.style(name))).sum::<f32>()
    }
}

impl Layout {
    /// Drops the text that lies in ignored areas, so that no finding quotes it.
    pub fn without_text_in(mut self, areas: &[Rect]) -> Self {
        let is_ignored = |line: &Line| areas.iter().any(|area| area.grown(2, 2).contains(line.bounds.rect()));
        self.elements.iter_mut().for_each(|element| element.lines.retain(|line| !is_ignored(line)));
        self
    }

    /// An element and its descendants.
    pub fn subtree(&self, index: usize) -> impl Iterator<Item = &Element> {
        let descendants = self.elements[index + 1..].iter().take_while(move |element| element.parent >= Some(index));
        std::iter::once(&self.elements[index]).chain(descendants)
    }
}

impl From<Rect> for Bounds {
    fn from(Rect { x, y, width, height }: Rect) -> Self {
        Self { x: x as f32, y: y as f32, width: width as f32, height: height as f32 }
    }
}

impl Bounds {
    /// Snapped to whole pixels as a browser paints it.
    pub fn rect(self) -> Rect {
        let snap = |edge: f32| edge.round() as i32;
        Rect::between(snap(self.x), snap(self.y), snap(self.x + self.width), snap(self.y + self.height))
    }
}
