//! Judges an edit from the boxes that the browser lays out, without a capture.
//!
//! Each paired item of the candidate is tied to a word or an element, and has its partner in the reference as a target.
//! An edit moves the words and elements, and the items with them. What counts most is each item's offset against its
//! neighbour, since one wrong margin shifts everything below it but is only one mistake.

use fidelis_core::distance::{anchors, saturating};
use fidelis_core::layout::{Bounds, Element, Layout};
use fidelis_core::result::Rect;

use super::anchoring::{self, Anchored, Tie};
use super::assessment::Assessment;
use super::tab::Probe;

/// An error up to this, in pixels, is the rounding of a box to the pixels that it paints.
const ROUNDING: f32 = 0.5;

/// The errors, in pixels, that cost half of each of two terms. The first tells exact from nearly, the second near from far.
const HALFWAY: [f32; 2] = [2.5, 60.0];

/// The least that all offsets from the items' own places weigh together, in offsets between neighbours.
const PLACE_WEIGHT: f32 = 6.0;

/// The error of an item whose box has gone, in pixels.
const GONE: f32 = 2000.0;

/// The errors of one item: its offset from its neighbour across and down, its width and height, and its place.
const ERRORS: usize = 6;

/// The part of the errors that an exact edit may leave where it helps.
const EXACT_REMAINDER: f32 = 0.2;

/// From these offsets against its neighbour, across and down in pixels, an item has gone to another line.
const LINE_BREAK: (f32, f32) = (40.0, 8.0);

/// The most elements between two items, or after the last, that are each suspected of a wrong gap there.
const MAX_BETWEEN: usize = 24;

/// The direction of an error. The errors of an item alternate between the first two.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Axis {
    Across,
    Down,
    Both,
}

struct Target {
    element: usize,
    tie: Tie,
    /// The item in the candidate, and in the reference.
    actual: Rect,
    wanted: Rect,
    /// The nearest target before it.
    neighbor: Option<usize>,
}

pub(super) struct Targets {
    targets: Vec<Target>,
    /// The boxes as they are: the page's, and then each target's.
    resting: Vec<Bounds>,
    /// How much wider and taller the candidate's view is.
    excess: (f32, f32),
    place_weight: f32,
    /// The errors as they are, and their cost.
    pub errors: Vec<f32>,
    pub cost: f32,
}

impl Targets {
    /// `watch` gives the boxes of the page and of some probes.
    pub(super) fn new<E>(
        view: &Assessment,
        reference: Option<&Layout>,
        watch: impl FnOnce(&[Probe]) -> Result<Vec<Bounds>, E>,
    ) -> Result<Self, E> {
        let target = |Anchored { probe, tie, actual, wanted }| {
            (Target { element: probe.element, tie, actual, wanted, neighbor: None }, probe)
        };
        let (mut targets, probes): (Vec<_>, Vec<_>) =
            anchoring::choose(view, reference).into_iter().map(target).unzip();
        let neighbors = anchors(&targets.iter().map(|target| target.wanted).collect::<Vec<_>>());
        targets.iter_mut().zip(neighbors).for_each(|(target, neighbor)| target.neighbor = neighbor);
        let more = |candidate: u32, reference: u32| candidate as f32 - reference as f32;
        let wider = if view.extra_scroll == 0 {
            more(view.candidate.width(), view.reference.width())
        } else {
            view.extra_scroll as f32
        };
        let excess = (wider, more(view.candidate.height(), view.reference.height()));
        let mut this =
            Self { targets, resting: watch(&probes)?, excess, place_weight: 0.0, errors: Vec::new(), cost: 0.0 };
        this.errors = this.errors_after(&[]);
        // Where little lines up yet, coming nearer to the right places matters as much as the spacing.
        this.place_weight = (this.cost_of(&this.errors) / 2.0).max(PLACE_WEIGHT) / this.targets.len().max(1) as f32;
        this.cost = this.cost_of(&this.errors);
        Ok(this)
    }

    /// The errors, in pixels, once some boxes have moved.
    pub(super) fn errors_after(&self, moved: &[(usize, Bounds)]) -> Vec<f32> {
        let mut boxes = self.resting.clone();
        moved
            .iter()
            .filter(|(index, _)| *index < self.resting.len())
            .for_each(|&(index, bounds)| boxes[index] = bounds);
        let own = |(target, (from, to)): (&Target, (&Bounds, &Bounds))| target.error(*from, *to);
        let own: Vec<[f32; 4]> = self.targets.iter().zip(self.resting.iter().zip(&boxes).skip(1)).map(own).collect();
        let mut errors = Vec::with_capacity(ERRORS * (own.len() + 1));
        for (target, &[dx, dy, wider, taller]) in self.targets.iter().zip(&own) {
            let [base_x, base_y, ..] = target
                .neighbor
                .and_then(|neighbor| own.get(neighbor))
                .filter(|own| own[2] != GONE)
                .unwrap_or(&[0.0; 4]);
            errors.extend([dx - base_x, dy - base_y, wider, taller, dx, dy]);
        }
        let (page, before) =
            (boxes.first().copied().unwrap_or_default(), self.resting.first().copied().unwrap_or_default());
        // A page that is too short must first fill its viewport. Its `y` is how much of that is left, as a negative number.
        errors.extend([
            0.0,
            0.0,
            self.excess.0 + page.width - before.width,
            self.excess.1 + page.height - before.height + if self.excess.1 < -1.0 { page.y } else { 0.0 },
            0.0,
            0.0,
        ]);
        errors
    }

    pub(super) fn cost_of(&self, errors: &[f32]) -> f32 {
        errors.iter().enumerate().map(|(index, &error)| self.cost_at(index, error)).sum()
    }

    /// The cost of one of the errors.
    pub(super) fn cost_at(&self, index: usize, error: f32) -> f32 {
        let error = error.abs() - ROUNDING;
        if error <= 0.0 {
            return 0.0;
        }
        let weight = if index % ERRORS < 4 { 1.0 } else { self.place_weight };
        weight * (saturating(error, HALFWAY[0]) + saturating(error, HALFWAY[1])) / 2.0
    }

    /// The cost that `errors` adds in the places where they are worse, whatever they gain elsewhere.
    pub(super) fn harm(&self, errors: &[f32]) -> f32 {
        let spacing = self.errors.iter().zip(errors).enumerate().filter(|(index, _)| index % ERRORS < 4);
        spacing
            .map(|(index, (&before, &after))| (self.cost_at(index, after) - self.cost_at(index, before)).max(0.0))
            .sum()
    }

    /// Whether `errors` are gone in most of the places where they are better. An edit that only shrinks them is likely
    /// to stand in for another.
    pub(super) fn is_exact(&self, errors: &[f32]) -> bool {
        let spacing = self.errors.iter().zip(errors).enumerate().filter(|(index, _)| index % ERRORS < 4);
        let costs = spacing.map(|(index, (&before, &after))| (self.cost_at(index, before), self.cost_at(index, after)));
        let (before, after) = costs
            .filter(|(before, after)| *after < before - 0.01)
            .fold((0.0, 0.0), |sum, own| (sum.0 + own.0, sum.1 + own.1));
        after <= EXACT_REMAINDER * before
    }

    /// `errors` for the items' spacing and sizes, with their places and the page's size taken to stay as they are.
    pub(super) fn spacing_only(&self, errors: &[f32]) -> Vec<f32> {
        let is_spacing = |index: usize| index % ERRORS < 4 && index < ERRORS * self.targets.len();
        (0..errors.len()).map(|index| if is_spacing(index) { errors[index] } else { self.errors[index] }).collect()
    }

    /// Whether anything is out of place by more than rounding.
    pub(super) fn has_errors(&self) -> bool {
        self.errors.iter().any(|error| error.abs() > 1.0 + ROUNDING)
    }

    /// Whether some items lie on other lines than their partners do.
    pub(super) fn has_rewrapped(&self) -> bool {
        Self::shows_rewrap(&self.errors)
    }

    pub(super) fn shows_rewrap(errors: &[f32]) -> bool {
        errors.chunks(ERRORS).any(|errors| errors[0].abs() > LINE_BREAK.0 && errors[1].abs() > LINE_BREAK.1)
    }

    /// For each element of the layout, how likely it is to cause the errors along an axis: much for one that holds few items and many
    /// errors, or that lies between two items whose spacing is wrong.
    pub(super) fn suspicion(&self, layout: &Layout, axis: Axis) -> Vec<f32> {
        let cost = |item: usize| {
            let own = (ERRORS * item..ERRORS * item + 4).filter(|at| axis == Axis::Both || at % 2 == axis as usize);
            own.map(|at| self.cost_at(at, self.errors[at])).sum::<f32>()
        };
        let count = layout.elements.len();
        let (mut blame, mut sizes, mut between) = (vec![0.0f32; count], vec![1.0f32; count], vec![0.0f32; count]);
        let lineage = |index: usize| std::iter::successors(Some(index), |&index| layout.elements[index].parent);
        let mut errors_above = 0.0f32;
        for (index, target) in self.targets.iter().enumerate() {
            let own = cost(index);
            // An error near the top may cause those below it, but not the other way round.
            let weight = own / (1.0 + errors_above).sqrt();
            errors_above += own;
            lineage(target.element).for_each(|up| (blame[up], sizes[up]) = (blame[up] + weight, sizes[up] + 1.0));
            if own > 0.0 {
                // The first item is placed against the page's corner.
                let other = target.neighbor.map_or(0, |neighbor| self.targets[neighbor].element);
                let (first, last) = (other.min(target.element), other.max(target.element));
                let shared = lineage(last).find(|&up| up <= first).unwrap_or_default();
                let crossed = lineage(first).chain(lineage(last)).filter(|&up| up >= shared);
                crossed.for_each(|up| between[up] += weight);
                (first + 1..last).filter(|_| last - first <= MAX_BETWEEN).for_each(|at| between[at] += weight / 2.0);
            }
        }
        // What makes the page too tall or too wide with nothing out of place is at its end.
        let page = cost(self.targets.len());
        let last = self.targets.last().map_or(0, |target| target.element);
        let ends = lineage(last).chain(last..count.min(last + MAX_BETWEEN)).filter(|_| count > 0);
        ends.for_each(|at| between[at] += page / (1.0 + errors_above));
        // What makes it too wide sticks out of its parent.
        let sticks_out = |element: &Element| {
            element
                .parent
                .is_some_and(|parent| element.bounds.rect().right() > layout.elements[parent].bounds.rect().right() + 1)
        };
        (0..count)
            .filter(|&at| self.excess.0 > 1.0 && sticks_out(&layout.elements[at]))
            .for_each(|at| between[at] += page);
        (0..count).map(|at| blame[at] / sizes[at].sqrt() + between[at]).collect()
    }
}

impl Target {
    /// Its offset across and down, and how much too wide and tall it is, when its box goes from one place to another.
    fn error(&self, from: Bounds, to: Bounds) -> [f32; 4] {
        if to.width + to.height == 0.0 && from.width + from.height > 0.0 {
            return [GONE; 4];
        }
        let follow = |edge: i32, (start, length): (f32, f32), (new_start, new_length): (f32, f32)| {
            let along = edge as f32 - start;
            new_start
                + match self.tie {
                    Tie::Scaled if length > 0.0 => along * new_length / length,
                    _ if along > length / 2.0 => along + new_length - length,
                    _ => along,
                }
        };
        let [left, right] =
            [self.actual.x, self.actual.right()].map(|x| follow(x, (from.x, from.width), (to.x, to.width)));
        let [top, bottom] =
            [self.actual.y, self.actual.bottom()].map(|y| follow(y, (from.y, from.height), (to.y, to.height)));
        let wanted = self.wanted;
        // The faint fringe of a word comes and goes with its place between pixels.
        let beyond_fringe =
            |error: f32| if self.tie == Tie::Scaled { error - error.clamp(-ROUNDING, ROUNDING) } else { error };
        let across = if self.tie == Tie::Scaled {
            (left + right - (wanted.x + wanted.right()) as f32) / 2.0
        } else {
            left - wanted.x as f32
        };
        let down = if self.tie == Tie::Scaled {
            (top + bottom - (wanted.y + wanted.bottom()) as f32) / 2.0
        } else {
            top - wanted.y as f32
        };
        [
            across,
            down,
            beyond_fringe(right - left - wanted.width as f32),
            beyond_fringe(bottom - top - wanted.height as f32),
        ]
    }
}
