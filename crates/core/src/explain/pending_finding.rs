//! A finding before it is joined with others and put into words.

use std::ops::Range;

use super::style::StyleDifference;
use crate::result::{FindingKind, Rect};

#[derive(Clone, Debug, Default)]
pub(super) struct PendingFinding {
    pub kind: FindingKind,
    /// Where it is in the reference, and in the candidate.
    pub home: Rect,
    pub rect: Rect,
    /// In wholly different pixels.
    pub cost: f64,
    /// The candidate's element.
    pub element: Option<usize>,
    /// How far it is out of place, and out of size: candidate minus reference.
    pub offset: (i32, i32),
    pub growth: (i32, i32),
    /// How far it pushes everything below.
    pub push: i32,
    /// The largest push that the change itself explains, in pixels: the room that its text gains or loses.
    pub slack: u32,
    /// For a change of spacing, the candidate's rows between the things above and below.
    pub gap: Option<Range<i32>>,
    /// The reference's value and the candidate's.
    pub values: Option<(String, String)>,
    /// What is wrong, where the numbers above do not say it: the words that follow the subject.
    pub remark: Option<String>,
    /// The properties that differ from the reference's.
    pub differences: Vec<StyleDifference>,
    /// How many other places have the same cause.
    pub others: usize,
}

impl PendingFinding {
    /// Whether this only says that things are out of place, which something else may have caused.
    pub(super) fn is_effect(&self) -> bool {
        self.kind == FindingKind::Moved || self.gap.is_some()
    }

    /// True if this is a gradient or a picture that is merely stretched with the box that `other` resizes.
    pub(super) fn is_stretched_by(&self, other: &Self) -> bool {
        let is_unexplained =
            matches!(self.kind, FindingKind::Color | FindingKind::Changed) && self.differences.is_empty();
        is_unexplained && other.kind == FindingKind::Resized && self.element.is_some() && self.element == other.element
    }

    /// True if the font of `other` explains the lines that this one gains or loses.
    fn is_reflowed_by(&self, other: &Self) -> bool {
        let is_rows = matches!(self.kind, FindingKind::Missing | FindingKind::Extra) && self.push != 0;
        is_rows && other.kind == FindingKind::Font && other.values.is_some()
    }

    /// Takes in a finding that has the same cause. What was changed is described, not what it pushed.
    pub(super) fn absorb(&mut self, mut other: Self) {
        let is_reflow = self.is_reflowed_by(&other) || other.is_reflowed_by(self);
        let is_pushed = self.is_effect() && !other.is_effect() && !other.is_stretched_by(self);
        if self.is_stretched_by(&other) || self.is_reflowed_by(&other) || is_pushed {
            std::mem::swap(self, &mut other);
        }
        let is_same_thing = self.element.is_some() && self.element == other.element;
        if is_same_thing || is_reflow || self.is_effect() != other.is_effect() && self.others == 0 {
            self.push += other.push;
            if is_same_thing && self.kind == FindingKind::Resized && (other.gap.is_some() || other.push != 0) {
                self.growth.1 += other.growth.1;
            }
        } else if self.kind == other.kind {
            self.others += 1 + other.others;
        }
        self.cost += other.cost;
    }
}

/// Joins findings that are `alike`, each into the costliest of its kind, and leaves them costliest first.
pub(super) fn merge(all_pending: &mut Vec<PendingFinding>, alike: impl Fn(&PendingFinding, &PendingFinding) -> bool) {
    all_pending.sort_by(|a, b| b.cost.total_cmp(&a.cost));
    let mut kept: Vec<PendingFinding> = Vec::new();
    for pending in all_pending.drain(..) {
        match kept.iter_mut().find(|earlier| alike(earlier, &pending)) {
            Some(earlier) => earlier.absorb(pending),
            None => kept.push(pending),
        }
    }
    kept.sort_by(|a, b| b.cost.total_cmp(&a.cost));
    *all_pending = kept;
}
