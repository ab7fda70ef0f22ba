//! Questions about a layout: what paints where, and what an element is called.

use crate::layout::{Element, Layout};
use crate::result::Rect;

/// The most characters of an element's text that a finding quotes.
const QUOTE: usize = 40;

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
        let foreground =
            |element: &Element| if element.paints_box() { element.bounds.rect() } else { text_bounds(element) };
        let own: Vec<Rect> = elements
            .iter()
            .map(|element| if element.is_shown() { foreground(element) } else { Rect::default() })
            .collect();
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

    /// The element and its descendants.
    pub(super) fn subtree(&self, index: usize) -> std::ops::Range<usize> {
        index..self.ends[index]
    }

    /// Whether `inner` is `outer` or lies within it.
    pub(super) fn holds(&self, outer: usize, inner: usize) -> bool {
        (outer..self.ends[outer]).contains(&inner)
    }

    /// The element whose painting best fills `area`; of equals, the innermost.
    pub(super) fn filling(&self, area: Rect) -> Option<usize> {
        best(self.indices(), |index| overlap(self.whole[index], area).max(overlap(self.own[index], area)))
    }

    /// The element to name for differing pixels in `area`: the one whose painting or text fits the area best, a hidden
    /// one with just that box, or else the smallest background behind it.
    pub(super) fn behind(&self, area: Rect) -> Option<usize> {
        let fit = |index: usize| {
            let element = &self.elements[index];
            let text = text_bounds(element);
            let covered = |rect: Rect| rect.grown(2, 2).intersection(area).area() as f64 / area.area().max(1) as f64;
            let on_text =
                if element.is_shown() && !text.is_empty() { covered(text.grown(area.height as i32, 0)) } else { 0.0 };
            let hidden = if element.is_shown() { 0.0 } else { overlap(self.rect(index), area) };
            // A background fits a little in any case, so that it is named where no smaller element fits.
            let surface = covered(self.own[index]) * 0.1 / (2.0 + self.own[index].area() as f64).ln();
            overlap(self.own[index], area).max(hidden).max(0.6 * on_text).max(surface)
        };
        best(self.indices(), fit)
    }

    /// The start of the text in an element and its descendants.
    pub(super) fn quote(&self, index: usize) -> String {
        let mut lines: Vec<_> =
            self.elements[index..self.ends[index]].iter().flat_map(|element| &element.lines).take(QUOTE).collect();
        lines.sort_by_key(|line| line.order);
        shorten(&lines.iter().flat_map(|line| line.text.split_whitespace()).collect::<Vec<_>>().join(" "))
    }

    /// The selector, and the start of the text if there is any.
    pub(super) fn name(&self, index: usize) -> String {
        let (selector, quote) = (&self.elements[index].selector, self.quote(index));
        if quote.is_empty() || self.elements[index].is_root() {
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
pub(super) fn text_bounds(element: &Element) -> Rect {
    let lines = element.lines.iter().filter(|line| !line.text.trim().is_empty());
    lines.fold(Rect::default(), |rect, line| rect.union(line.bounds.rect()))
}
