//! A finding in the making.

use std::ops::Range;

use super::page::{pixels, px};
use crate::result::{Declaration, FindingKind, Rect};

#[derive(Clone, Debug, Default)]
pub(super) struct Draft {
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
    /// The most that it can push by being what it is: the room that its text takes, or no longer takes.
    pub slack: u32,
    /// For a change of spacing, the candidate's rows between the things above and below.
    pub gap: Option<Range<i32>>,
    /// The reference's value and the candidate's.
    pub values: Option<(String, String)>,
    /// What is wrong, where the numbers above do not say it: the words that follow the subject.
    pub remark: Option<String>,
    pub fixes: Vec<Fix>,
    /// How many other places have the same cause.
    pub others: usize,
}

/// A property of a candidate's element, and the value that it should have.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Fix {
    pub element: usize,
    pub name: &'static str,
    pub expected: String,
    pub actual: String,
    pub rule: Option<Declaration>,
    /// Whether `expected` is the reference's own value, and not one worked out from pixels.
    pub is_certain: bool,
}

impl Draft {
    /// Whether this only says that things are out of place, which something else may have caused.
    pub(super) fn is_effect(&self) -> bool {
        self.kind == FindingKind::Moved || self.gap.is_some()
    }

    /// Whether this is only a gradient or a picture that is drawn out with the box that `other` resizes.
    pub(super) fn is_stretched_by(&self, other: &Self) -> bool {
        let is_unexplained = matches!(self.kind, FindingKind::Color | FindingKind::Changed) && self.fixes.is_empty();
        is_unexplained && other.kind == FindingKind::Resized && self.element.is_some() && self.element == other.element
    }

    /// Whether this is only the lines that text gains or loses through the type that `other` mends.
    fn is_reflowed_by(&self, other: &Self) -> bool {
        let is_rows = matches!(self.kind, FindingKind::Missing | FindingKind::Extra) && self.push != 0;
        is_rows && other.kind == FindingKind::Font && !other.fixes.is_empty()
    }

    /// Adds to how much too tall it is, and guesses its height anew.
    fn grow(&mut self, more: i32) {
        self.growth.1 += more;
        for fix in self.fixes.iter_mut().filter(|fix| fix.name == "height" && !fix.is_certain) {
            if let Some(height) = pixels(&fix.actual) {
                fix.expected = px((height - self.growth.1 as f32).max(0.0));
            }
        }
    }

    /// Takes in a draft that has the same cause. What was changed is described, not what it pushed.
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
                self.grow(other.growth.1);
            }
        } else if self.kind == other.kind {
            self.others += 1 + other.others;
        }
        self.cost += other.cost;
    }
}

impl Fix {
    /// Whether the browser works the value out from others, so that fixing it would hold at one width alone.
    pub(super) fn is_worked_out(&self) -> bool {
        let is_relative = |text: &str| ["auto", "%", "-content"].iter().any(|word| text.contains(word));
        match &self.rule {
            Some(rule) => {
                is_relative(&rule.text) && (self.is_outcome() || matches!(self.name, "margin-left" | "margin-right"))
            }
            None => self.is_outcome(),
        }
    }

    /// Whether the browser works this property out unless a rule fixes it.
    pub(super) fn is_outcome(&self) -> bool {
        matches!(self.name, "width" | "height")
    }

    /// Whether both are mended by one edit.
    pub(super) fn is_same_edit(&self, other: &Self) -> bool {
        let is_one_declaration = self.rule.is_some() && self.rule == other.rule;
        is_one_declaration && (self.element == other.element || self.actual == other.actual)
            || self.element == other.element && self.name == other.name
    }
}

/// Joins drafts that are `alike`, each into the costliest of its kind, and leaves them costliest first.
pub(super) fn merge(drafts: &mut Vec<Draft>, alike: impl Fn(&Draft, &Draft) -> bool) {
    drafts.sort_by(|a, b| b.cost.total_cmp(&a.cost));
    let mut kept: Vec<Draft> = Vec::new();
    for draft in drafts.drain(..) {
        match kept.iter_mut().find(|earlier| alike(earlier, &draft)) {
            Some(earlier) => earlier.absorb(draft),
            None => kept.push(draft),
        }
    }
    kept.sort_by(|a, b| b.cost.total_cmp(&a.cost));
    *drafts = kept;
}
