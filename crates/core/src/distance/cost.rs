//! What paired and unpaired items cost, each from 0 to 1 for its weight.

use super::item::Item;
use crate::result::Rect;

/// One kind of error in a pair: the most that it costs, and the error at which it costs half of that. All together stay
/// below the cost of a missing item.
struct Term {
    most: f32,
    halfway: f32,
}

/// The offset from its place, in pixels.
const PLACE: Term = Term { most: 0.2, halfway: 80.0 };

/// The offset against the nearest item before it, in pixels. A block that is shifted whole pays this only once.
const SPACING: Term = Term { most: 0.12, halfway: 12.0 };

/// The logarithm of the ratio of their sizes.
const SIZE: Term = Term { most: 0.14, halfway: 0.15 };

/// The difference in colour, in levels.
const COLOR: Term = Term { most: 0.12, halfway: 50.0 };

/// The difference between their thumbnails.
const LOOK: Term = Term { most: 0.05, halfway: 0.2 };

/// The least cost of an item that has a different item in its place. Pixels alone often fail to show that two
/// words are the same. Two texts that differ are known to be other words, and a page of filler must not beat a few right ones.
const SUBSTITUTE: f32 = 0.55;
const OTHER_WORD: f32 = 0.95;

/// The distance of a substitute, in pixels, at which its cost is halfway to that of a missing item.
const SUBSTITUTE_HALFWAY: f32 = 150.0;

/// How many of the pairs before one are searched for its anchor.
const ANCHOR_CHOICES: usize = 32;

/// Rises from 0 towards 1, and is a half at `halfway`.
pub fn saturating(error: f32, halfway: f32) -> f32 {
    error / (error + halfway)
}

impl Term {
    fn of(&self, error: f32) -> f32 {
        self.most * saturating(error, self.halfway)
    }
}

/// The cost of a pair whose anchor is `anchor_offset` out of place.
pub(super) fn pair(reference: &Item, candidate: &Item, anchor_offset: (f32, f32)) -> f32 {
    let ((dx, dy), [wider, taller]) = (offset(reference, candidate), reference.growth(candidate));
    // A pixel more or less is a large part of a word's height, so the longer side counts most.
    let (width, height) = (reference.rect.width as f32, reference.rect.height as f32);
    let size = (wider.abs() * width + taller.abs() * height) / (width + height);
    PLACE.of(dx.hypot(dy))
        + SPACING.of((dx - anchor_offset.0).hypot(dy - anchor_offset.1))
        + SIZE.of(size)
        + COLOR.of(reference.color_gap(candidate))
        + LOOK.of(reference.look_gap(candidate))
}

/// The cost of standing in for an item from `distance` pixels away.
pub(super) fn substitute(reference: &Item, candidate: &Item, distance: f32) -> f32 {
    let least = if reference.text.is_some() && candidate.text.is_some() { OTHER_WORD } else { SUBSTITUTE };
    least + (1.0 - least) * saturating(distance, SUBSTITUTE_HALFWAY)
}

/// Candidate minus reference, between their centres.
pub(super) fn offset(reference: &Item, candidate: &Item) -> (f32, f32) {
    let (from, to) = (reference.center(), candidate.center());
    (to.0 - from.0, to.1 - from.1)
}

/// For each of some rectangles, in order from the top, the index of the nearest one before it.
pub fn anchors(rects: &[Rect]) -> Vec<Option<usize>> {
    let nearest = |(index, rect): (usize, &Rect)| {
        (index.saturating_sub(ANCHOR_CHOICES)..index).rev().min_by_key(|&other| gap(*rect, rects[other]))
    };
    rects.iter().enumerate().map(nearest).collect()
}

/// The space between two rectangles, across plus down.
pub(super) fn gap(a: Rect, b: Rect) -> i32 {
    (a.x.max(b.x) - a.right().min(b.right())).max(0) + (a.y.max(b.y) - a.bottom().min(b.bottom())).max(0)
}
