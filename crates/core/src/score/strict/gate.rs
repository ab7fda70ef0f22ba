//! Decides whether a pair is free enough of noise for the strict tests, and runs them.

use rayon::prelude::*;

use super::tile::{DETAIL_STEP, Tile};
use super::{outline, recolor};
use crate::picture::Rgb;
use crate::result::Rect;
use crate::score::color::{UNSEEN, luma};
use crate::score::evidence::{Noise, RECOLORED, RESHAPED, SPOT};
use crate::score::overlay::Overlay;
use crate::score::plane::Plane;

/// How many pixels of fine detail must be the same for each one that differs.
const SAME_PER_NOISY: usize = 4;

/// The least number of identical pixels of fine detail that shows one renderer: a few letters.
const MIN_SAME: usize = 40;

/// How many tiles are looked at to tell the noise of a pair that differs all over.
const SAMPLED_TILES: usize = 48;

/// Pixels of fine detail, by whether the candidate has them exactly.
#[derive(Clone, Copy, Default)]
struct Detail {
    same: usize,
    noisy: usize,
}

/// Adds what the strict tests find in the unequal `tiles` to `evidence`, if the pair allows it.
pub(in crate::score) fn add_evidence(overlay: &Overlay, tiles: &[Rect], shift: usize, evidence: &mut Plane) {
    // The pair's noise is not known yet, so a tile is decided only if it has a spot under the most noise.
    let worth: [u32; 256] = std::array::from_fn(|found| Noise::Rough.worth(found as u8));
    let is_undecided = |tile: &&Rect| {
        let row_worth = |(.., row): (_, _, &[u8])| row.iter().map(|&found| worth[usize::from(found)]).sum::<u32>();
        let mut sum = 0;
        evidence.rows_in(**tile).map(row_worth).all(|worth| {
            sum += worth;
            sum < SPOT
        })
    };
    let undecided: Vec<Rect> = tiles.par_iter().filter(is_undecided).copied().collect();
    if undecided.is_empty() || !is_noiseless(overlay, &undecided, shift) {
        return;
    }
    let examine = |&rect: &Rect| {
        let tile = Tile::load(overlay, rect, shift);
        let recolored = recolor::find(&tile).into_iter().map(|index| (index, RECOLORED));
        let reshaped = outline::find(&tile, shift).into_iter().map(|index| (index, RESHAPED));
        recolored.chain(reshaped).map(|(index, found)| (tile.place(index), found)).collect::<Vec<_>>()
    };
    for ((x, y), found) in undecided.par_iter().flat_map_iter(examine).collect::<Vec<_>>() {
        evidence.row_mut(y)[x] = evidence.row(y)[x].max(found);
    }
}

/// Whether most fine detail is the same on both sides, but for a shift by whole pixels or another colour.
fn is_noiseless(overlay: &Overlay, tiles: &[Rect], shift: usize) -> bool {
    let step = tiles.len().div_ceil(SAMPLED_TILES);
    let sampled: Vec<Detail> =
        tiles.par_iter().step_by(step).map(|&rect| detail(&Tile::load(overlay, rect, shift))).collect();
    let sum = |count: fn(&Detail) -> usize| step * sampled.iter().map(count).sum::<usize>();
    let wanted = (SAME_PER_NOISY * sum(|detail| detail.noisy)).max(MIN_SAME);
    // The rest has to come from rows that are equal as they lie.
    let mut lacking = wanted.saturating_sub(sum(|detail| detail.same));
    for y in 1..overlay.reference.len() {
        let (row, above) = (overlay.reference[y], overlay.reference[y - 1]);
        if lacking > 0 && row != above {
            lacking = lacking.saturating_sub(same_detail(row, above, overlay.candidate[y]));
        }
    }
    lacking == 0
}

fn detail(tile: &Tile) -> Detail {
    let mut is_recolored = vec![false; tile.reference[0].data.len()];
    recolor::find(tile).into_iter().for_each(|index| is_recolored[index] = true);
    let mut detail = Detail::default();
    for index in tile.indices().filter(|&index| tile.is_detail(index)) {
        let is_same = is_recolored[index] || tile.change(index).unsigned_abs() <= UNSEEN.into();
        *(if is_same { &mut detail.same } else { &mut detail.noisy }) += 1;
    }
    detail
}

/// The number of pixels of fine detail in those stretches of a row that the candidate has exactly.
fn same_detail(row: &[Rgb], above: &[Rgb], candidate: &[Rgb]) -> usize {
    /// Long enough that noise leaves none of a glyph's stretches as it was.
    const STRETCH: usize = 112;
    let stretches = row.chunks(STRETCH).zip(above.chunks(STRETCH)).zip(candidate.chunks(STRETCH));
    let count = |((row, above), _): ((&[Rgb], &[Rgb]), _)| {
        let step = |x: usize| luma(row[x]).abs_diff(luma(row[x - 1])).min(luma(row[x]).abs_diff(luma(above[x])));
        (1..row.len()).filter(|&x| step(x) >= DETAIL_STEP).count()
    };
    stretches.filter(|((row, above), candidate)| row != above && row == candidate).map(count).sum()
}
