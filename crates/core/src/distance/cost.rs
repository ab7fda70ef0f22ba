//! What paired and unpaired items cost, each from 0 to 1 for its weight.

use crate::correspondence::Correspondence;
use crate::numbers::saturating;
use crate::result::Rect;
use crate::scene::Item;

/// One kind of error in a pair: the most that it costs, and the error at which it costs half of that. All together stay
/// below the cost of a missing item.
struct Term {
    limit: f32,
    halfway: f32,
}

/// The offset from its place, in pixels.
const PLACE: Term = Term { limit: 0.2, halfway: 80.0 };

/// The offset against the nearest item before it, in pixels. A block that is shifted whole pays this only once.
const SPACING: Term = Term { limit: 0.12, halfway: 12.0 };

/// The logarithm of the ratio of their sizes.
const SIZE: Term = Term { limit: 0.14, halfway: 0.15 };

/// The difference in colour, in levels.
const COLOR: Term = Term { limit: 0.12, halfway: 50.0 };

/// The difference between their thumbnails.
const LOOK: Term = Term { limit: 0.05, halfway: 0.2 };

/// The least cost of an item that has a different item in its place. Pixels alone often fail to show that two
/// words are the same. Two texts that differ are known to be other words, and a page of filler must not beat a few right ones.
const SUBSTITUTE: f32 = 0.55;
const OTHER_WORD: f32 = 0.95;

/// The distance of a substitute, in pixels, at which its cost is halfway to that of a missing item.
const SUBSTITUTE_HALFWAY: f32 = 150.0;

/// How many of the pairs before one are searched for its anchor.
const ANCHOR_CHOICES: usize = 32;

impl Term {
    fn of(&self, error: f32) -> f32 {
        self.limit * saturating(error, self.halfway)
    }
}

/// The cost of a pair whose anchor is `anchor_offset` out of place, in its weight.
pub(super) fn pair(all: &Correspondence, pair: [usize; 2], anchor_offset: (f32, f32)) -> f32 {
    let ((dx, dy), [reference, candidate]) = (all.offset(pair), all.items(pair));
    let place = PLACE.of(dx.hypot(dy)) + SPACING.of((dx - anchor_offset.0).hypot(dy - anchor_offset.1));
    let mut style = COLOR.of(reference.color_gap(candidate));
    if !all.is_recut[0][pair[0]] {
        // A pixel more or less is a large part of a word's height, so the longer side counts most.
        let ([wider, taller], width, height) =
            (reference.growth(candidate), reference.rect.width as f32, reference.rect.height as f32);
        style += SIZE.of((wider.abs() * width + taller.abs() * height) / (width + height))
            + LOOK.of(reference.look_gap(candidate));
    }
    reference.weight * (place + style)
}

/// The cost of standing in for an item from `distance` pixels away.
pub(super) fn substitute(reference: &Item, candidate: &Item, distance: f32) -> f32 {
    let least = if reference.text().is_some() && candidate.text().is_some() { OTHER_WORD } else { SUBSTITUTE };
    least + (1.0 - least) * saturating(distance, SUBSTITUTE_HALFWAY)
}

/// For each of some rectangles, in order from the top, the index of the nearest one before it.
pub fn anchors(rects: &[Rect]) -> Vec<Option<usize>> {
    let nearest = |(index, rect): (usize, &Rect)| {
        (index.saturating_sub(ANCHOR_CHOICES)..index).rev().min_by_key(|&other| rect.gap(rects[other]))
    };
    rects.iter().enumerate().map(nearest).collect()
}
