//! Questions about a layout's elements and their relatives.

use std::ops::Range;

use super::elements::{Element, Layout};
use crate::result::Rect;
use crate::text::shorten;

/// A longer selector tells a reader less than the element's line does.
const MAX_SELECTOR: usize = 32;

pub struct Tree<'a> {
    pub layout: &'a Layout,
    /// One past each element's last descendant.
    ends: Vec<usize>,
}

impl<'a> Tree<'a> {
    pub fn new(layout: &'a Layout) -> Self {
        let mut ends: Vec<usize> = (1..=layout.elements.len()).collect();
        for (index, element) in layout.elements.iter().enumerate().rev() {
            if let Some(parent) = element.parent {
                ends[parent] = ends[parent].max(ends[index]);
            }
        }
        Self { layout, ends }
    }

    pub fn element(&self, index: usize) -> &'a Element {
        &self.layout.elements[index]
    }

    pub fn rect(&self, index: usize) -> Rect {
        self.element(index).bounds.rect()
    }

    /// The element and its ancestors, outwards.
    pub fn lineage(&self, index: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(index), |&index| self.element(index).parent)
    }

    /// The element and its descendants.
    pub fn subtree(&self, index: usize) -> Range<usize> {
        index..self.ends[index]
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        let is_inside = move |child: &usize| *child < self.ends[index];
        std::iter::successors(Some(index + 1).filter(is_inside), move |&child| Some(self.ends[child]).filter(is_inside))
    }

    /// The innermost element that is or holds each of some.
    pub fn common_ancestor(&self, indices: impl IntoIterator<Item = usize>) -> Option<usize> {
        let around =
            |outer: usize, other: usize| self.lineage(outer).find(|&outer| self.subtree(outer).contains(&other));
        indices.into_iter().reduce(|outer, other| around(outer, other).unwrap_or(0))
    }

    /// The element, or else the ancestor in whose lines it stands.
    pub fn block(&self, index: usize) -> usize {
        self.lineage(index).find(|&outer| self.element(outer).style("display") != "inline").unwrap_or(index)
    }

    /// The element whose box fits an area best, if any overlaps it by more than `min_overlap`. Of equals, the innermost.
    pub fn filling(&self, area: Rect, min_overlap: f32) -> Option<usize> {
        let fits = (0..self.ends.len()).map(|index| (self.rect(index).overlap(area), index));
        fits.filter(|(fit, _)| *fit > min_overlap).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index)
    }

    /// The smallest element whose box holds the middle of an area, and is no smaller.
    pub fn around(&self, area: Rect) -> Option<usize> {
        let is_around =
            |&index: &usize| self.rect(index).has(area.center()) && self.rect(index).area() >= area.area() / 2;
        (0..self.ends.len()).rev().filter(is_around).min_by_key(|&index| self.rect(index).area())
    }

    /// The start of the text in an element and its descendants.
    pub fn quote(&self, index: usize) -> String {
        const ENOUGH_LINES: usize = 40;
        let lines = self.layout.elements[self.subtree(index)].iter().flat_map(|element| &element.lines);
        let mut lines = Vec::from_iter(lines.take(ENOUGH_LINES));
        lines.sort_by_key(|line| line.order);
        shorten(&Vec::from_iter(lines.iter().flat_map(|line| line.text.split_whitespace())).join(" "))
    }

    /// A short selector, the start of its text, and its place in the source, as far as there are any.
    pub fn name(&self, index: usize) -> String {
        let (element, quote) = (self.element(index), self.quote(index));
        let last_step = element.selector.rsplit(' ').next().unwrap_or_default();
        let mut name = match element.classes.split_whitespace().next() {
            _ if element.selector.len() <= MAX_SELECTOR => element.selector.clone(),
            Some(class) if !element.tag.starts_with(':') => format!("{}.{class}", element.tag),
            _ => last_step.split(":nth").next().unwrap_or_default().into(),
        };
        if !quote.is_empty() && !element.is_root() {
            name += &format!(" \"{quote}\"");
        }
        match self.place(index) {
            Some(place) if !element.is_root() => format!("{name} ({place})"),
            _ => name,
        }
    }

    /// Such as `index.html:12`.
    fn place(&self, index: usize) -> Option<String> {
        let written = self.lineage(index).find(|&outer| !self.element(outer).tag.starts_with(':'))?;
        Some(format!("{}:{}", self.layout.file, self.element(written).source?.line))
    }
}
