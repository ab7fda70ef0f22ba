//! Looks for edits that change how something is painted, by capturing a small area around it.

use std::collections::HashSet;

use fidelis_core::css::properties::{Effect, effect};
use fidelis_core::error::Result;
use fidelis_core::result::Rect;

use super::budget::{AREA_CAPTURE, Budget};
use super::propose::{self, Knob, Proposal};
use super::source::{Edit, Styles};
use super::tune;
use super::view::OpenView;

/// The largest area that is captured to judge paint, in pixels, and how much of its surroundings it takes in.
const PAINT_AREA: (u32, u32) = (320, 160);
const PAINT_MARGIN: i32 = 6;

/// How many patches, and how many of the elements at each, are tried with paint edits.
const PAINT_PATCHES: usize = 3;
const PAINT_ELEMENTS: usize = 3;

/// The part of an area's difference that a paint edit may leave.
const PAINT_REMAINDER: f32 = 0.7;

/// How many of the reference's own values are captured in one search, for each difference and in all.
const MAX_PER_DIFFERENCE: usize = 2;
const MAX_PROPOSALS: usize = 8;

pub(super) struct Painter<'s, 'v> {
    pub view: &'s mut OpenView<'v>,
    pub styles: &'s Styles,
    pub budget: &'s mut Budget,
    /// For each block, whether it may be edited.
    pub is_editable: &'s [bool],
    /// Edits that a capture has shown not to help.
    pub rejected: &'s mut HashSet<Edit>,
}

impl Painter<'_, '_> {
    /// The first of the reference's values that takes much of the difference out of its element.
    pub(super) fn try_proposals(&mut self, proposals: &[Proposal]) -> Result<Option<Edit>> {
        let (now, mut captures) = (self.view.now.clone(), 0);
        // A layout shows what most other properties do, but not the shapes of letters or the inside of a picture.
        let is_painted = |name: &str| {
            matches!(effect(name), Effect::Paint | Effect::Type)
                || name.starts_with("border")
                || name.starts_with("overflow")
                || name == "display"
        };
        let is_all_in_place = !self.view.targets.has_errors();
        for proposals in proposals
            .chunk_by(|a, b| a.difference == b.difference)
            .filter(|proposals| is_all_in_place || is_painted(proposals[0].name))
        {
            let (element, name) = (proposals[0].element, proposals[0].name);
            let parts = propose::wrong_parts(&now, &now.layout.elements[element]);
            let Some((_, part)) = parts.max_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
            let (area, last) = (self.area_around(part), captures + MAX_PER_DIFFERENCE);
            let resting = self.view.difference_with(self.styles, None, area)?;
            for Proposal { edit, .. } in proposals {
                let is_untried = captures < last.min(MAX_PROPOSALS) && !self.rejected.contains(edit);
                if is_untried
                    && self.view.tab.reaches(edit.block, &self.styles.css(edit.block, Some(edit)), element, name)?
                {
                    captures += 1;
                    if self.paint_trial(edit, area)?.is_some_and(|difference| difference < PAINT_REMAINDER * resting) {
                        return Ok(Some(edit.clone()));
                    }
                    // Beside something that is still out of place, the right value shows no gain yet.
                    self.rejected.extend(is_all_in_place.then(|| edit.clone()));
                }
            }
        }
        Ok(None)
    }

    /// The first keyword or number that takes much of the difference out of one of the largest patches.
    pub(super) fn try_patches(&mut self) -> Result<Option<Edit>> {
        let now = self.view.now.clone();
        for patch in now.scored.patches.iter().filter(|patch| patch.is_spot).take(PAINT_PATCHES) {
            let shown = patch.rect.moved(0, now.scored.offset_at(patch.rect.y));
            let is_there = |&index: &usize| {
                let element = &now.layout.elements[index];
                let has_part = element.paints_box()
                    || !element.lines.is_empty()
                    || element.style("display") == "list-item"
                    || !element.is_shown();
                has_part && propose::wrong_parts(&now, element).any(|(_, part)| part.overlaps(patch.rect))
            };
            let mut elements: Vec<usize> = (0..now.layout.elements.len()).filter(is_there).collect();
            let misfit = |index: usize| {
                now.layout.elements[index].bounds.rect().union(shown).area()
                    + shown.area().saturating_sub(now.layout.elements[index].bounds.rect().intersection(shown).area())
            };
            elements.sort_by_key(|&index| misfit(index));
            for element in elements.into_iter().take(PAINT_ELEMENTS) {
                if let Some(edit) = self.repaint(element, self.area_around(patch.rect))? {
                    return Ok(Some(edit));
                }
            }
        }
        Ok(None)
    }

    fn area_around(&self, part: Rect) -> Rect {
        let (width, height) = (part.width.min(PAINT_AREA.0), part.height.min(PAINT_AREA.1));
        Rect { width, height, ..part }.grown(PAINT_MARGIN, PAINT_MARGIN).intersection(self.view.now.scored.mask.rect())
    }

    fn repaint(&mut self, element: usize, area: Rect) -> Result<Option<Edit>> {
        let now = self.view.now.clone();
        let blocks = self.blocks_of(element);
        let resting = self.view.difference_with(self.styles, None, area)?;
        let mut best = (PAINT_REMAINDER * resting, None);
        for keyword in propose::paint_keywords(&now.layout, element) {
            if let Some(edit) = self.placed(&blocks, element, keyword)?.filter(|edit| !self.rejected.contains(edit)) {
                let difference = self.paint_trial(&edit, area)?.unwrap_or(f32::MAX);
                best = if difference < best.0 { (difference, Some(edit)) } else { best };
            }
        }
        let mut knobs: Vec<Knob> = blocks
            .iter()
            .flat_map(|&block| propose::written_knobs(self.styles, block))
            .filter(Knob::is_paint)
            .collect();
        for knob in propose::paint_knobs(&now.layout.elements[element]) {
            let placed = self.placed(&blocks, element, knob.edit(knob.step()))?;
            knobs.extend(placed.map(|edit| Knob { block: edit.block, ..knob }));
        }
        // A shadow has many numbers. One trial of each shows which of them matter here.
        let mut telling = Vec::new();
        for knob in knobs.into_iter().filter(|_| best.0 > resting / 10.0) {
            let step = if knob.allows(knob.value - knob.step()) && knob.value > 0.0 {
                -knob.step().min(knob.value / 2.0)
            } else {
                // A pixel shows in a shadow, and not in a corner.
                if knob.names[0].ends_with("radius") { knob.step() } else { knob.step().min(1.0 + knob.value) }
            };
            let change =
                self.paint_trial(&knob.edit(knob.value + step), area)?.map_or(0.0, |difference| difference - resting);
            telling.extend((change.abs() > resting / 50.0).then_some((change, knob)));
        }
        telling.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, knob) in telling {
            let found = tune::sweep(&knob, resting, |value| self.paint_trial(&knob.edit(value), area))?;
            if let Some((value, difference)) =
                found.filter(|found| found.1 < best.0 && !self.rejected.contains(&knob.edit(found.0)))
            {
                best = (difference, Some(knob.edit(value)));
            }
            if best.0 <= resting / 10.0 {
                break;
            }
        }
        Ok(best.1)
    }

    fn paint_trial(&mut self, edit: &Edit, area: Rect) -> Result<Option<f32>> {
        if self.budget.is_spent() || area.is_empty() {
            return Ok(None);
        }
        self.budget.spend(AREA_CAPTURE);
        self.view.difference_with(self.styles, Some(edit), area).map(Some)
    }

    /// The editable blocks of an element, first those whose elements are most often wrong.
    fn blocks_of(&self, element: usize) -> Vec<usize> {
        let (now, styled) = (&self.view.now, &self.view.styled);
        let fit = |block: usize| {
            let wrong = styled[block]
                .iter()
                .filter(|&&index| propose::wrongness(now, &now.layout.elements[index]) > 0.0)
                .count();
            (wrong as f32).powf(1.1) / styled[block].len() as f32
        };
        let own = (0..styled.len()).rev().filter(|&block| self.is_editable[block] && styled[block].contains(&element));
        let mut blocks: Vec<(f32, usize)> = own.map(|block| (fit(block), block)).collect();
        blocks.sort_by(|a, b| b.0.total_cmp(&a.0));
        blocks.into_iter().map(|(_, block)| block).collect()
    }

    /// The edit in the first of `blocks` from which it reaches the element.
    fn placed(&mut self, blocks: &[usize], element: usize, edit: Edit) -> Result<Option<Edit>> {
        for &block in blocks {
            let edit = Edit { block, ..edit.clone() };
            if self.view.tab.reaches(block, &self.styles.css(block, Some(&edit)), element, &edit.values[0].0)? {
                return Ok(Some(edit));
            }
        }
        Ok(None)
    }
}
