//! One view in which edits are tried: its tab, how it stands, and what is known about its elements.

use std::collections::HashSet;
use std::sync::Arc;

use fidelis_core::css::properties::{Effect, effect};
use fidelis_core::error::Result;
use fidelis_core::explain::{self, StyleDifference};
use fidelis_core::layout::Layout;
use fidelis_core::result::Rect;
use fidelis_core::score::color::distance;

use super::assessment::{Assess, Assessment};
use super::propose::{self, Proposal};
use super::source::{Edit, Styles};
use super::tab::Tab;
use super::targets::{Axis, Targets};

/// How much more a difference in colour weighs when the pixels show it too.
const SEEN: f32 = 8.0;

/// A view of a comparison, as the search gets it.
pub struct TrialView<'a> {
    /// Its index among the comparison's views.
    pub index: usize,
    pub reference_layout: Option<Layout>,
    /// There is none for a view that passed without its layout being read.
    pub start: Option<Assessment>,
    pub assess: Assess<'a>,
}

pub(super) struct OpenView<'a> {
    pub index: usize,
    pub reference_layout: Option<Layout>,
    pub tab: Tab,
    pub now: Arc<Assessment>,
    /// For each block, the elements of the layout that it styles.
    pub styled: Vec<Vec<usize>>,
    pub targets: Targets,
    assess: Assess<'a>,
}

impl<'a> OpenView<'a> {
    /// The tab's blocks must be bound.
    pub(super) fn new(
        TrialView { index, reference_layout, start, assess }: TrialView<'a>,
        mut tab: Tab,
    ) -> Result<Self> {
        let start = match start {
            Some(start) => start,
            None => assess(tab.page.capture()?, tab.page.layout()?),
        };
        let styled = tab.index(&start.layout)?;
        let targets = Targets::new(&start, reference_layout.as_ref(), |probes| tab.watch(probes))?;
        Ok(Self { index, reference_layout, tab, now: Arc::new(start), styled, targets, assess })
    }

    /// Takes the page to stand as `assessment` says.
    pub(super) fn adopt(&mut self, assessment: Arc<Assessment>) -> Result<()> {
        self.styled = self.tab.index(&assessment.layout)?;
        self.targets = Targets::new(&assessment, self.reference_layout.as_ref(), |probes| self.tab.watch(probes))?;
        self.now = assessment;
        Ok(())
    }

    /// Edits for the values that the reference is known to have, or that its pixels show.
    pub(super) fn proposals(&self, styles: &Styles) -> Vec<Proposal> {
        let now = &self.now;
        let known = self
            .reference_layout
            .iter()
            .flat_map(|reference| explain::style_differences(reference, &now.layout, &now.scored));
        let (mut differences, mut seen) = (Vec::from_iter(known), propose::pixel_differences(now));
        if self.reference_layout.is_none() {
            seen.extend(propose::measured_differences(now));
        }
        let key = |difference: &StyleDifference| (difference.element, difference.name);
        let (is_known, is_seen): (HashSet<_>, HashSet<_>) =
            (differences.iter().map(key).collect(), seen.iter().map(key).collect());
        differences.extend(seen.into_iter().filter(|seen| !is_known.contains(&key(seen))));
        let suspicion = self.targets.suspicion(&now.layout, Axis::Both);
        let weight = |difference: &StyleDifference| {
            let element = &now.layout.elements[difference.element];
            // The part of the element that differs, so that a wrapper of the whole page comes last.
            let wrong =
                (propose::wrongness(now, element) / (1.0 + element.bounds.width * element.bounds.height)).sqrt();
            match effect(difference.name) {
                Effect::Paint => wrong * if is_seen.contains(&key(difference)) { SEEN } else { 1.0 },
                _ => suspicion[difference.element] + wrong,
            }
        };
        let mut proposals = propose::from_differences(styles, &now.layout, &self.styled, &differences, weight);
        proposals.retain(|proposal| self.reference_layout.is_some() || !proposal.is_outcome(styles));
        proposals
    }

    /// The targets' errors with an edit.
    pub(super) fn errors_with(&mut self, styles: &Styles, edit: &Edit) -> Result<Vec<f32>> {
        let moved = if self.styled[edit.block].is_empty() {
            Vec::new()
        } else {
            self.tab.attempt(edit.block, &styles.css(edit.block, Some(edit)))?
        };
        Ok(self.targets.errors_after(&moved))
    }

    /// Captures and measures the page as it is in the tab.
    pub(super) fn assess(&mut self) -> Result<Arc<Assessment>> {
        let shot = self.tab.page.capture()?;
        Ok(Arc::new((self.assess)(shot, self.tab.page.layout()?)))
    }

    /// How the view would stand with an edit.
    pub(super) fn assess_with(&mut self, styles: &Styles, edit: &Edit) -> Result<Arc<Assessment>> {
        if self.styled[edit.block].is_empty() {
            return Ok(self.now.clone());
        }
        self.with_edit(styles, edit, Self::assess)
    }

    /// How much an area of the reference differs from the candidate, with an edit or as it is, in levels over all pixels.
    pub(super) fn difference_with(&mut self, styles: &Styles, edit: Option<&Edit>, area: Rect) -> Result<f32> {
        let now = self.now.clone();
        let shown = area.moved(0, now.scored.offset_at(area.y + area.height as i32 / 2));
        let captured =
            edit.map(|edit| self.with_edit(styles, edit, |view| view.tab.page.capture_area(shown))).transpose()?;
        let candidate = |x, y| {
            captured.as_ref().map_or_else(|| now.candidate.pixel(shown.x + x, shown.y + y), |part| part.pixel(x, y))
        };
        let places = (0..area.height as i32).flat_map(|y| (0..area.width as i32).map(move |x| (x, y)));
        Ok(places.map(|(x, y)| f32::from(distance(now.reference.pixel(area.x + x, area.y + y), candidate(x, y)))).sum())
    }

    fn with_edit<T>(&mut self, styles: &Styles, edit: &Edit, look: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.tab.apply(edit.block, &styles.css(edit.block, Some(edit)))?;
        let seen = look(self);
        self.tab.apply(edit.block, &styles.css(edit.block, None))?;
        seen
    }
}
