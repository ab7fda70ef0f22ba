//! Traces each unit that is out of place back to where that began: a gap, a size or a line break.
//!
//! A unit that keeps its distance from a neighbour, or its place in its box, only follows that neighbour. So one gap that
//! is too large is one fault, and is charged for all that it pushes.

use super::evidence::Evidence;
use super::units::Unit;
use crate::numbers::saturating;
use crate::result::Rect;

/// How many units back a neighbour is looked for.
const LOOK_BACK: usize = 300;

/// What a unit costs as a part of its weight: at most, and half of that for an error of so many pixels.
const MISPLACED: (f32, f32) = (0.3, 8.0);

pub const ACROSS: usize = 0;
pub const DOWN: usize = 1;

pub struct Fault {
    /// There is none for the height of the view.
    pub unit: Option<usize>,
    pub kind: FaultKind,
    pub axis: usize,
    /// Candidate minus reference, in pixels.
    pub amount: i32,
    /// The unit before the gap. It is the box around this one, or there is none, where the gap starts at an edge.
    pub neighbor: Option<usize>,
    /// Whether other units are pushed along with it.
    pub is_onward: bool,
    pub cost: f32,
    /// The fault that had displaced its neighbour.
    parent: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FaultKind {
    /// The gap before a unit.
    Gap,
    /// The size of a box, a line, an icon or a picture; or the room that a text takes.
    Size,
}

/// The faults, from the top.
pub fn trace(evidence: &Evidence, units: &[Unit]) -> Vec<Fault> {
    let slack = evidence.settings.shift as i32;
    let mut tracer =
        Tracer { units, slack, faults: Vec::new(), blame: vec![[[None; 2]; 2]; units.len()], open_boxes: Vec::new() };
    let view = [0, 1].map(|side| evidence.all.scene(side).rect);
    for (index, unit) in units.iter().enumerate() {
        tracer.close_boxes(unit.rects[0].y);
        tracer.trace_gap(index, DOWN, view);
        if evidence.all.items(unit.pairs[0])[0].paint().is_some() {
            tracer.open_boxes.push(index);
        } else {
            tracer.trace_size(index, DOWN);
        }
    }
    tracer.close_boxes(i32::MAX);
    tracer.trace_height(view);
    let mut from_the_left: Vec<usize> = (0..units.len()).collect();
    from_the_left.sort_by_key(|&index| units[index].rects[0].x);
    for index in from_the_left {
        tracer.trace_gap(index, ACROSS, view);
        tracer.trace_size(index, ACROSS);
    }
    tracer.with_costs()
}

/// The start and the end of a rectangle along an axis.
pub fn extent(rect: Rect, axis: usize) -> [i32; 2] {
    if axis == ACROSS { [rect.x, rect.right()] } else { [rect.y, rect.bottom()] }
}

struct Tracer<'a> {
    units: &'a [Unit],
    slack: i32,
    faults: Vec<Fault>,
    /// For each of a unit's edges, the last fault that has displaced it.
    blame: Vec<[[Option<usize>; 2]; 2]>,
    /// The boxes whose bottoms are yet to come.
    open_boxes: Vec<usize>,
}

impl Tracer<'_> {
    fn is_near(&self, a: i32, b: i32) -> bool {
        (a - b).abs() <= self.slack
    }

    fn add(
        &mut self,
        unit: Option<usize>,
        kind: FaultKind,
        axis: usize,
        amount: i32,
        neighbor: Option<usize>,
        parent: Option<usize>,
    ) -> Option<usize> {
        self.faults.push(Fault { unit, kind, axis, amount, neighbor, is_onward: false, cost: 0.0, parent });
        Some(self.faults.len() - 1)
    }

    /// The units in the same box as one, and near it.
    fn siblings(&self, index: usize) -> impl Iterator<Item = usize> + Clone {
        let near = index.saturating_sub(LOOK_BACK)..(index + LOOK_BACK).min(self.units.len());
        near.filter(move |&other| other != index && self.units[other].container == self.units[index].container)
    }

    /// The nearest unit before one along an axis: in line with it, and in any place.
    fn before(&self, index: usize, axis: usize) -> [Option<usize>; 2] {
        let span = |unit: usize, axis: usize| extent(self.units[unit].rects[0], axis);
        let earlier = self.siblings(index).filter(|&other| span(other, axis)[1] <= span(index, axis)[0] + 1);
        let is_in_line = |&other: &usize| {
            span(other, 1 - axis)[0] < span(index, 1 - axis)[1] && span(index, 1 - axis)[0] < span(other, 1 - axis)[1]
        };
        let end = |&other: &usize| span(other, axis)[1];
        [earlier.clone().filter(is_in_line).max_by_key(end), earlier.max_by_key(end).filter(|_| axis == DOWN)]
    }

    fn trace_gap(&mut self, index: usize, axis: usize, view: [Rect; 2]) {
        let unit = &self.units[index];
        let [start, end] = unit.edges[axis];
        let [in_line, nearest] = self.before(index, axis);
        let outer = unit
            .container
            .map_or([0, extent(view[1], axis)[1] - extent(view[0], axis)[1]], |outer| self.units[outer].edges[axis]);
        let outer_blame = unit.container.and_then(|outer| self.blame[outer][axis][0]);
        // Each way in which it may be held in place: how far it is from that, and who has displaced what holds it.
        let after = |other: usize| (start - self.units[other].edges[axis][1], self.blame[other][axis][1]);
        let mut holds: Vec<(i32, Option<usize>)> = [in_line, nearest].into_iter().flatten().map(after).collect();
        if in_line.is_none() || axis == ACROSS {
            holds.push((start - outer[0], outer_blame));
        }
        if unit.container.is_some() && in_line.is_none() || axis == ACROSS {
            holds.extend([(start + end - outer[0] - outer[1]) / 2, end - outer[1]].map(|error| (error, outer_blame)));
        }
        holds.extend(self.aligned(index, axis));
        let held = holds.iter().filter(|(error, _)| self.is_near(*error, 0)).min_by_key(|(error, _)| error.abs());
        let neighbor = in_line.or(nearest);
        let (amount, parent) = neighbor.map_or((start - outer[0], outer_blame), after);
        // Errors that are each forgiven add up.
        let starts_drift = !self.is_near(start, 0)
            && start == end
            && held.is_some_and(|(error, blame)| *error != 0 && blame.is_none());
        let blame = match held {
            Some((_, blame)) if !starts_drift => *blame,
            _ if !unit.is_wrong && neighbor.is_none_or(|other| !self.units[other].is_wrong) => None,
            _ if starts_drift => self.add(Some(index), FaultKind::Gap, axis, start, neighbor.or(unit.container), None),
            _ => self.add(Some(index), FaultKind::Gap, axis, amount, neighbor.or(unit.container), parent),
        };
        self.blame[index][axis] = [blame; 2];
    }

    /// The holds of the units that were traced earlier and are aligned with one in the reference: in its row or column.
    fn aligned(&self, index: usize, axis: usize) -> Vec<(i32, Option<usize>)> {
        let ([start, end], own) = (self.units[index].edges[axis], extent(self.units[index].rects[0], axis));
        let hold = |other: usize| {
            let (span, [other_start, other_end]) =
                (extent(self.units[other].rects[0], axis), self.units[other].edges[axis]);
            let error = match axis {
                ACROSS if (span[0], other) < (own[0], index) && span[0] + 2 >= own[0] => start - other_start,
                DOWN if other < index && span[1] > own[0] && span[0] + 4 >= own[0] => start - other_start,
                DOWN if other < index && span[1] > own[0] => (start + end - other_start - other_end) / 2,
                _ => return None,
            };
            // One that is in place holds nothing that is not.
            Some((error, Some(self.blame[other][axis][0]?)))
        };
        self.siblings(index).filter_map(hold).collect()
    }

    fn trace_size(&mut self, index: usize, axis: usize) {
        let unit = &self.units[index];
        let growth = |unit: &Unit| unit.edges[axis][1] - unit.edges[axis][0];
        let follows_box = axis == ACROSS
            && unit.container.is_some_and(|outer| self.is_near(growth(&self.units[outer]), growth(unit)));
        if self.is_near(growth(unit), 0) || !unit.is_wrong {
            return;
        }
        self.blame[index][axis][1] = match unit.container {
            Some(outer) if follows_box && !unit.is_text => self.blame[outer][axis][1],
            _ => self.add(Some(index), FaultKind::Size, axis, growth(unit), None, self.blame[index][axis][0]),
        };
    }

    /// The unit that reaches lowest in a box, or in the view.
    fn lowest_in(&self, outer: Option<usize>) -> Option<usize> {
        let bottom = outer.map_or(i32::MAX, |outer| self.units[outer].rects[0].bottom());
        let inside = (outer.map_or(0, |outer| outer + 1)..self.units.len())
            .take_while(|&inner| self.units[inner].rects[0].y < bottom);
        inside
            .filter(|&inner| self.units[inner].container == outer)
            .max_by_key(|&inner| self.units[inner].rects[0].bottom())
    }

    /// Traces the bottoms of the boxes that end above a row, from the inside out.
    fn close_boxes(&mut self, row: i32) {
        let mut closed: Vec<usize> =
            self.open_boxes.extract_if(.., |index| self.units[*index].rects[0].bottom() - 1 <= row).collect();
        closed.sort_by_key(|&index| (self.units[index].rects[0].bottom(), std::cmp::Reverse(index)));
        for index in closed {
            let [top, bottom] = self.units[index].edges[DOWN];
            let Some(last) = self.lowest_in(Some(index)).filter(|_| !self.is_near(top, bottom)) else {
                self.trace_size(index, DOWN);
                continue;
            };
            let (error, blame) = (bottom - self.units[last].edges[DOWN][1], self.blame[last][DOWN][1]);
            // Boxes in a row are often stretched to the tallest.
            let is_mate = |&other: &usize| {
                other < index
                    && self.units[other].edges[DOWN] == [top, bottom]
                    && self.units[other].rects[0].bottom() == self.units[index].rects[0].bottom()
            };
            let mate = self.siblings(index).find(is_mate).and_then(|mate| self.blame[mate][DOWN][1]);
            self.blame[index][DOWN][1] = match self.is_near(error, 0) {
                true => blame,
                false => mate.or_else(|| self.add(Some(index), FaultKind::Size, DOWN, error, Some(last), blame)),
            };
        }
    }

    fn trace_height(&mut self, view: [Rect; 2]) {
        let (growth, last) = (view[1].bottom() - view[0].bottom(), self.lowest_in(None));
        let error = growth - last.map_or(0, |last| self.units[last].edges[DOWN][1]);
        // A page that is shorter than the window is filled up to it.
        if growth.abs() > self.slack.max(1) && !self.is_near(error, 0) && error.signum() == growth.signum() {
            self.add(None, FaultKind::Size, DOWN, error, last, None);
        }
    }

    fn with_costs(mut self) -> Vec<Fault> {
        let mut weights: Vec<f32> =
            self.faults.iter().map(|fault| fault.unit.map_or(100.0, |unit| self.units[unit].weight)).collect();
        for (index, (unit, blame)) in self.units.iter().zip(&self.blame).enumerate() {
            for axis in [ACROSS, DOWN].into_iter().filter(|&axis| unit.edges[axis][0].abs() > self.slack) {
                if let Some(fault) = blame[axis][0].filter(|&fault| self.faults[fault].unit != Some(index)) {
                    (weights[fault], self.faults[fault].is_onward) = (weights[fault] + unit.weight, true);
                }
            }
        }
        let mut is_undoing = vec![false; self.faults.len()];
        for index in (0..self.faults.len()).rev() {
            let Fault { amount, parent, kind, unit, axis, .. } = self.faults[index];
            self.faults[index].cost = weights[index] * MISPLACED.0 * saturating(amount.abs() as f32, MISPLACED.1);
            let Some(parent) = parent else { continue };
            // What is back in place after a unit that has moved by itself is at no fault.
            let is_in_place = unit.is_some_and(|unit| self.is_near(self.units[unit].edges[axis][0], 0));
            is_undoing[index] =
                kind == FaultKind::Gap && is_in_place && self.is_near(self.faults[parent].amount, -amount);
            if is_undoing[index] {
                self.faults[parent].is_onward = false;
            } else if kind == FaultKind::Gap && !is_in_place {
                (weights[parent], self.faults[parent].is_onward) = (weights[parent] + weights[index], true);
            }
        }
        self.faults.into_iter().zip(is_undoing).filter(|(_, is_undoing)| !is_undoing).map(|(fault, _)| fault).collect()
    }
}
