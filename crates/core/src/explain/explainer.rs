//! The findings of a view as they are gathered, and what its things are called.

use crate::difference::{Evidence, Mismatch};
use crate::result::{Finding, FindingKind, Property, Rect, Stage};
use crate::scene::{Graphic, Item, ItemKind, joined};
use crate::text::shorten;

/// How well a source's own shape must fit an item to give it its name.
const MIN_FIT: f32 = 0.3;

pub(super) struct Explainer<'a> {
    pub evidence: Evidence<'a>,
    /// Each side's own shapes, in a document. Its findings have groups.
    pub graphics: Option<[&'a [Graphic]; 2]>,
    /// Until they are finished, their shares are costs in weights of items.
    pub findings: Vec<Finding>,
    /// The places that they account for, in the reference and in the candidate.
    pub covered: Vec<[Rect; 2]>,
}

impl Explainer<'_> {
    /// A finding about an element, if there is one, which is at `rects` in the reference and in the candidate.
    pub(super) fn about(
        &self,
        stage: Stage,
        kind: FindingKind,
        element: Option<usize>,
        [home, rect]: [Rect; 2],
    ) -> Finding {
        let element = self.evidence.tree.zip(element);
        Finding {
            stage: Some(stage),
            kind,
            home,
            rect,
            selector: element.map(|(tree, index)| tree.element(index).selector.clone()),
            text: element.map(|(tree, index)| tree.quote(index)).filter(|text| !text.is_empty()),
            ..Finding::default()
        }
    }

    /// Gives the finding's index.
    pub(super) fn add(&mut self, finding: Finding, cost: f32) -> usize {
        self.findings.push(Finding { share: cost.into(), ..finding });
        self.findings.len() - 1
    }

    pub(super) fn item(&self, side: usize, index: usize) -> &Item {
        &self.evidence.all.scene(side).items[index]
    }

    /// The words among some items.
    pub(super) fn text(&self, side: usize, items: &[usize]) -> String {
        joined(items.iter().filter_map(|&index| self.item(side, index).text()))
    }

    /// What kind of thing some items are, of which the first holds the others.
    pub(super) fn noun_of_all(&self, side: usize, items: &[usize]) -> &'static str {
        let is_drawing = || {
            let held = Vec::from_iter(self.evidence.all.scene(side).within(self.item(side, items[0]).rect));
            held.len() > 1 && held.iter().chain(items).all(|&index| self.item(side, index).lettering().is_none())
        };
        match self.noun(self.item(side, items[0])) {
            "box" if is_drawing() => "picture",
            noun => noun,
        }
    }

    /// What kind of thing an item is.
    pub(super) fn noun(&self, item: &Item) -> &'static str {
        match item.kind {
            ItemKind::Word(_) => "text",
            ItemKind::Line => "line",
            ItemKind::Picture => "picture",
            _ if self.graphics.is_some() => "shape",
            ItemKind::Icon if item.rect.width > 2 * item.rect.height => "text or icon",
            ItemKind::Icon => "icon",
            ItemKind::Box(_) => "box",
        }
    }

    /// The id or the layer of the source's own shape at an item.
    pub(super) fn source_name(&self, side: usize, item: &Item) -> Option<&str> {
        let named = self.graphics?[side].iter().filter(|graphic| !graphic.name.is_empty());
        let fits = named.map(|graphic| (graphic.rect.overlap(item.rect), graphic.name.as_str()));
        fits.filter(|(fit, _)| *fit > MIN_FIT).rev().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
    }

    /// Some items of one side, without their place: `the text "Pears"`, `the icon of 16x16`.
    pub(super) fn thing(&self, side: usize, items: &[usize]) -> String {
        let (first, text) = (self.item(side, items[0]), self.text(side, items));
        if first.text().is_some() {
            return format!("the text \"{}\"", shorten(&text));
        }
        let Rect { width, height, .. } = items.iter().map(|&index| self.item(side, index).rect).collect();
        let of_partner =
            || self.source_name(1 - side, self.item(1 - side, self.evidence.all.partners[side][items[0]]?));
        let name = self
            .source_name(side, first)
            .or_else(of_partner)
            .map_or_else(|| format!("the {}", self.noun_of_all(side, items)), String::from);
        let holding = if text.is_empty() { String::new() } else { format!(" with \"{}\"", shorten(&text)) };
        format!("{name} of {width}x{height}{holding}")
    }

    /// Some items of the candidate: by their element, or else by what and where they are.
    pub(super) fn name(&self, element: Option<usize>, items: &[usize]) -> String {
        match (self.evidence.tree.zip(element), items.first().map(|&index| self.item(1, index))) {
            (Some((tree, index)), _) => tree.name(index),
            (None, Some(first)) if first.text().is_some() => self.thing(1, items),
            (None, Some(first)) => format!("{} at {},{}", self.thing(1, items), first.rect.x, first.rect.y),
            (None, None) => "the background".into(),
        }
    }
}

/// The properties of a finding's element that differ.
pub(super) fn properties(finding: &Finding, mismatches: &[Mismatch]) -> Vec<Property> {
    let property = |Mismatch { name, expected, actual }: &Mismatch| {
        Some(Property {
            name: (*name).into(),
            selector: finding.selector.clone()?,
            expected: expected.clone(),
            actual: actual.clone(),
            ..Property::default()
        })
    };
    mismatches.iter().filter_map(property).collect()
}
