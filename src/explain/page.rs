//! Questions about a layout: what paints where, and what an element is called.

use crate::picture::Rgb;
use crate::render::layout::{Element, Layout};
use crate::result::Rect;

/// The most characters of an element's text that a finding quotes.
const QUOTE: usize = 40;

/// Elements that draw something of their own whatever their style.
const DRAWN: &[&str] =
    &["img", "svg", "canvas", "video", "iframe", "object", "embed", "input", "select", "textarea", "progress", "meter"];

pub(super) const SIDES: [&str; 4] = ["top", "right", "bottom", "left"];

pub(super) struct Page<'a> {
    pub elements: &'a [Element],
    /// Around what each element paints itself: its box if that shows, else its text.
    pub own: Vec<Rect>,
    /// Around what it and its descendants paint.
    pub whole: Vec<Rect>,
    /// One past each element's last descendant.
    ends: Vec<usize>,
}

impl<'a> Page<'a> {
    pub(super) fn new(layout: &'a Layout) -> Self {
        let elements = &layout.elements[..];
        let ink = |element: &Element| if has_face(element) { element.bounds.rect() } else { lettering(element) };
        let own: Vec<Rect> =
            elements.iter().map(|element| if is_shown(element) { ink(element) } else { Rect::default() }).collect();
        let (mut whole, mut ends) = (own.clone(), (1..=elements.len()).collect::<Vec<_>>());
        for (index, element) in elements.iter().enumerate().rev() {
            if let Some(parent) = element.parent.filter(|&parent| parent < index) {
                (whole[parent], ends[parent]) = (whole[parent].union(whole[index]), ends[parent].max(ends[index]));
            }
        }
        Self { elements, own, whole, ends }
    }

    pub(super) fn indices(&self) -> std::ops::Range<usize> {
        0..self.elements.len()
    }

    pub(super) fn rect(&self, index: usize) -> Rect {
        self.elements[index].bounds.rect()
    }

    /// The element and its ancestors, outwards.
    pub(super) fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&index| self.elements[index].parent.filter(|&parent| parent < index))
    }

    /// Whether `inner` is `outer` or lies within it.
    pub(super) fn holds(&self, outer: usize, inner: usize) -> bool {
        (outer..self.ends[outer]).contains(&inner)
    }

    /// The element whose painting best fills `area`; of equals, the innermost.
    pub(super) fn filling(&self, area: Rect) -> Option<usize> {
        best(self.indices(), |index| overlap(self.whole[index], area).max(overlap(self.own[index], area)))
    }

    /// The element that is to answer for differing pixels in `area`: the smallest that paints about all of it, unless
    /// another fills it better, or a hidden one has just that box.
    pub(super) fn behind(&self, area: Rect) -> Option<usize> {
        let fit = |index: usize| {
            let element = &self.elements[index];
            let text = lettering(element);
            let covered = |rect: Rect| rect.grown(2, 2).intersection(area).area() as f64 / area.area().max(1) as f64;
            let on_text =
                if is_shown(element) && !text.is_empty() { covered(text.grown(area.height as i32, 0)) } else { 0.0 };
            let hidden = if is_shown(element) { 0.0 } else { overlap(self.rect(index), area) };
            // Covering counts a little in any case, so that a surface answers for what nothing smaller explains.
            let surface = covered(self.own[index]) * 0.1 / (2.0 + self.own[index].area() as f64).ln();
            overlap(self.own[index], area).max(hidden).max(0.6 * on_text).max(surface)
        };
        best(self.indices(), fit)
    }

    /// The start of the text in an element and its descendants.
    pub(super) fn quote(&self, index: usize) -> String {
        let mut lines: Vec<_> =
            self.elements[index..self.ends[index]].iter().flat_map(|element| &element.lines).take(QUOTE).collect();
        if self.ends[index] > index + 1 {
            lines.sort_by_key(|line| ((line.bounds.y + line.bounds.height) as i32 / 8, line.bounds.x as i32));
        }
        shorten(&lines.iter().flat_map(|line| line.text.split_whitespace()).collect::<Vec<_>>().join(" "))
    }

    /// The selector, and the start of the text if there is any.
    pub(super) fn name(&self, index: usize) -> String {
        let (selector, quote) = (&self.elements[index].selector, self.quote(index));
        if quote.is_empty() || is_root(&self.elements[index]) {
            selector.clone()
        } else {
            format!("{selector} \"{quote}\"")
        }
    }
}

/// The index with the highest fit above 0; of equals, the last.
pub(super) fn best(indices: impl Iterator<Item = usize>, fit: impl Fn(usize) -> f64) -> Option<usize> {
    indices
        .map(|index| (fit(index), index))
        .filter(|(fit, _)| *fit > 0.0)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, index)| index)
}

/// Intersection over union.
pub(super) fn overlap(a: Rect, b: Rect) -> f64 {
    let shared = a.intersection(b).area();
    shared as f64 / (a.area() + b.area() - shared).max(1) as f64
}

pub(super) fn shorten(text: &str) -> String {
    match text.char_indices().nth(QUOTE) {
        Some((cut, _)) => format!("{}...", text[..cut].trim_end()),
        None => text.to_owned(),
    }
}

/// An element's own words.
pub(super) fn words(element: &Element) -> Vec<&str> {
    element.lines.iter().flat_map(|line| line.text.split_whitespace()).collect()
}

/// Around an element's own text.
pub(super) fn lettering(element: &Element) -> Rect {
    let lines = element.lines.iter().filter(|line| !line.text.trim().is_empty());
    lines.fold(Rect::default(), |rect, line| rect.union(line.bounds.rect()))
}

pub(super) fn is_root(element: &Element) -> bool {
    matches!(element.tag.as_str(), "html" | "body")
}

/// Whether the element draws text that is not among its lines.
pub(super) fn is_field(element: &Element) -> bool {
    matches!(element.tag.as_str(), "input" | "select" | "textarea")
}

pub(super) fn is_shown(element: &Element) -> bool {
    element.style("visibility") != "hidden" && element.style("opacity") != "0"
}

/// Whether the element's box itself shows.
pub(super) fn has_face(element: &Element) -> bool {
    let is_set = |name| !matches!(element.style(name), "" | "none");
    DRAWN.contains(&element.tag.as_str())
        || color(element.style("background-color")).is_some_and(|(_, alpha)| alpha > 0)
        || is_set("background-image")
        || is_set("box-shadow")
        || SIDES.iter().any(|side| pixels(element.style(&format!("border-{side}-width"))) > Some(0.0))
}

/// The number in a computed length such as `12.5px`.
pub(super) fn pixels(value: &str) -> Option<f32> {
    value.strip_suffix("px")?.parse().ok()
}

/// A length as CSS, to a hundredth of a pixel.
pub(super) fn px(length: f32) -> String {
    format!("{}px", (length * 100.0).round() / 100.0 + 0.0)
}

/// The colour and alpha in a computed `rgb(..)` or `rgba(..)`.
pub(super) fn color(value: &str) -> Option<(Rgb, u8)> {
    let inside = value.strip_prefix("rgb")?.trim_start_matches('a').strip_prefix('(')?.strip_suffix(')')?;
    let numbers: Vec<f32> = inside.split(',').map(|number| number.trim().parse().ok()).collect::<Option<_>>()?;
    let (rgb, alpha) = numbers.split_first_chunk::<3>()?;
    Some((rgb.map(|channel| channel as u8), alpha.first().map_or(255, |alpha| (alpha * 255.0).round() as u8)))
}

pub(super) fn hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// A computed value as findings give it: colours in hexadecimal.
pub(super) fn shown(value: &str) -> String {
    match color(value) {
        Some((_, 0)) => "transparent".into(),
        Some((rgb, 255)) => hex(rgb),
        Some((rgb, alpha)) => format!("{}{alpha:02x}", hex(rgb)),
        None => value.into(),
    }
}
