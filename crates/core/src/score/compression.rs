//! Forgives what coarse compression does beside a strong edge.

use super::color::{UNSEEN, distance, luma, opponent};
use super::overlay::{Half, Overlay};
use super::patches::Patch;
use super::ripples::{RADIUS, is_noisy};
use crate::picture::Rgb;
use crate::result::Rect;

/// The most by which compression changes the mean of a block in any channel.
const MAX_MEAN_CHANGE: i32 = 5;

/// The contrast that adds a level to that, since ringing is clipped at the ends of each channel.
const CLIPPING_PER_LEVEL: i32 = 48;

/// The most by which it changes the lightness of three by three pixels, as a part of the contrast in the block.
const MAX_RINGING: f32 = 0.2;

/// A block has another colour if one pixel in so many differs where both sides are flat. Ringing is never flat.
const TINTED_ONE_IN: u64 = 6;

/// One of so many cells of a patch may be unexplained. Along a straight edge, some have ripples of one sign only.
const SPARE_ONE_IN: usize = 4;

/// The most cells of a patch that are read.
const SAMPLED_CELLS: usize = 32;

/// Whether a patch is what coarse compression does beside a strong edge. That smears colours, but keeps each block's
/// mean and, within some ringing, its pattern of lightness.
pub(super) fn explains(patch: &Patch, pair: &Overlay) -> bool {
    let cells = patch.cells.iter().step_by(patch.cells.len().div_ceil(SAMPLED_CELLS).max(1));
    let spare = cells.len() / SPARE_ONE_IN;
    !patch.has_changed_shape && cells.filter(|cell| !explains_cell(**cell, pair)).nth(spare).is_none()
}

fn explains_cell(cell: Rect, pair: &Overlay) -> bool {
    let colors = |x, y| [Half::Reference, Half::Candidate].map(|half| pair.pixel(half, x, y));
    let change = |(x, y)| i32::from(luma(colors(x, y)[1])) - i32::from(luma(colors(x, y)[0]));
    let middle = Rect { width: 1, height: 1, ..cell.moved(cell.width as i32 / 2, cell.height as i32 / 2) };
    let block = middle.grown(RADIUS as i32, RADIUS as i32);
    if !is_noisy(block, |x, y| colors(x, y).map(luma)) {
        return false;
    }
    let is_tinted = |&(x, y): &(i32, i32)| {
        let own = colors(x, y);
        distance(own[0], own[1]) > UNSEEN
            && [(x + 1, y), (x + 2, y), (x, y + 1), (x, y + 2)].iter().all(|&(x, y)| colors(x, y) == own)
    };
    if block.pixels().filter(is_tinted).count() as u64 * TINTED_ONE_IN >= block.area() {
        return false;
    }
    let (mut sums, mut contrasts, centres) = ([0; 3], [0; 2], colors(middle.x, middle.y));
    for (x, y) in block.pixels() {
        let own: [Rgb; 2] = colors(x, y);
        let [reference, candidate] = own.map(opponent);
        (0..3).for_each(|channel| sums[channel] += i32::from(candidate[channel]) - i32::from(reference[channel]));
        (0..2).for_each(|side| contrasts[side] = contrasts[side].max(distance(own[side], centres[side])));
    }
    let ringing = |(x, y)| Rect { x: x - 1, y: y - 1, width: 3, height: 3 }.pixels().map(change).sum::<i32>().abs() / 9;
    let allowed = f32::from(UNSEEN) + MAX_RINGING * f32::from(contrasts[0].min(contrasts[1]));
    let max_mean_change = MAX_MEAN_CHANGE + i32::from(contrasts[0].min(contrasts[1])) / CLIPPING_PER_LEVEL;
    sums.iter().all(|sum| sum.abs() <= max_mean_change * block.area() as i32)
        && cell.pixels().all(|place| ringing(place) as f32 <= allowed)
}
