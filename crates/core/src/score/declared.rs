//! Confirms in the pixels a change that both sides' own descriptions point to.
//!
//! Another accent or a slightly rounder corner moves too few pixels to be told from noise. Where the sources say that
//! they drew something else, it is enough that no forgiven shift makes the pixels the same.

use super::color::{UNSEEN, distance, weight};
use super::overlay::{Half, Overlay};
use super::patches::Patch;
use super::plane::Plane;
use crate::result::Rect;

/// A place where the two sides say that they drew different things.
#[derive(Clone, Debug)]
pub struct Change {
    /// Where the difference would show, in the reference.
    pub areas: Vec<Rect>,
    /// The least difference in colour, and the least number of pixels with it, that show that it does.
    pub min_distance: u8,
    pub min_pixels: usize,
}

impl Change {
    /// The patch of its differing pixels, which are written into `mask`, unless a shift of up to `shift` explains them.
    pub(super) fn confirm(&self, pair: &Overlay, shift: i32, mask: &mut Plane) -> Option<Patch> {
        let areas: Vec<Rect> = self.areas.iter().map(|area| area.intersection(pair.rect())).collect();
        let places = || areas.iter().flat_map(|area| area.pixels());
        let gap = |(x, y): (i32, i32), (dx, dy): (i32, i32)| {
            distance(pair.pixel(Half::Reference, x, y), pair.pixel(Half::Candidate, x + dx, y + dy))
        };
        let differs = |offset| {
            places().filter(|&place| gap(place, offset) >= self.min_distance).nth(self.min_pixels - 1).is_some()
        };
        let mut offsets = (-shift..=shift).flat_map(|dy| (-shift..=shift).map(move |dx| (dx, dy)));
        if !offsets.all(differs) {
            return None;
        }
        let mut patch = Patch { is_spot: true, is_subtle: true, ..Patch::default() };
        for area in &areas {
            let mut cell = Rect::default();
            for (x, y) in area.pixels() {
                let (gap, out) = (gap((x, y), (0, 0)), &mut mask.row_mut(y as usize)[x as usize]);
                if gap >= self.min_distance.min(UNSEEN + 1) {
                    patch.cost += f64::from(weight(gap).max(1).saturating_sub(*out)) / 255.0;
                    *out = weight(gap).max(1);
                    cell = cell.union(Rect { x, y, width: 1, height: 1 });
                }
            }
            patch.rect = patch.rect.union(cell);
            patch.cells.extend((!cell.is_empty()).then_some(cell));
        }
        Some(patch)
    }
}
