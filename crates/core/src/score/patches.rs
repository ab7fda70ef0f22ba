//! Groups differing pixels into patches, and decides which are plainly wrong.

use rayon::prelude::*;

use super::color::{FULL, MAX_ALIKE_DISTANCE, UNSEEN, distance, look_alike};
use super::differ::{Difference, TILE_HEIGHT};
use super::evidence::{RECOLORED, RESHAPED, SHAPES, SPOT};
use super::overlay::{Half, Overlay};
use super::plane::Plane;
use crate::picture::Rgb;
use crate::result::Rect;

/// Pixels are grouped by cells of this side, so a patch bridges the gaps between letters and words.
const CELL: i32 = 8;

/// The most cells of a patch that are read for its colours.
const SAMPLED_CELLS: usize = 256;

/// The colour distance that anti-aliasing explains after a shift.
const BLENDED: u8 = 32;

/// Differing pixels that lie together.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    /// The smallest rectangle around them, in the reference.
    pub rect: Rect,
    /// Their weight, in wholly different pixels.
    pub cost: f64,
    /// Whether a person would call this plainly wrong, whatever the size of the page.
    pub is_spot: bool,
    /// Whether only the strict tests make it a spot. The tolerant ones would forgive it at any offset too.
    pub is_subtle: bool,
    /// Whether the second look found another shape in it.
    pub has_changed_shape: bool,
    /// Whether it is no more than what the pair's noise does to a shape here and there.
    pub is_noise: bool,
    /// The cells that hold them, each cut down to its pixels.
    pub cells: Vec<Rect>,
}

impl Patch {
    /// Each differing pixel's place, with its weight in `mask`.
    pub fn pixels<'a>(&'a self, mask: &'a Plane) -> impl Iterator<Item = (i32, i32, u8)> + 'a {
        self.sample(mask, usize::MAX)
    }

    /// Whether it is two colours that look the same, and their blends with what is drawn on them, such as text.
    pub(super) fn looks_alike(&self, pair: &Overlay, mask: &Plane) -> bool {
        let colors = |(x, y, _)| [Half::Reference, Half::Candidate].map(|half| pair.pixel(half, x, y));
        let samples = || self.sample(mask, SAMPLED_CELLS).map(colors);
        let change = |[before, after]: [Rgb; 2]| [0, 1, 2].map(|at| i32::from(after[at]) - i32::from(before[at]));
        if samples().any(|[before, after]| distance(before, after) > MAX_ALIKE_DISTANCE) {
            return false;
        }
        let size = |colors: &[Rgb; 2]| change(*colors).map(i32::abs).iter().sum::<i32>();
        let Some(whole) = samples().max_by_key(size) else { return false };
        let is_blend = |own: [Rgb; 2]| {
            let expected = change(whole).map(|step| step * size(&own) / size(&whole).max(1));
            change(own).iter().zip(expected).all(|(step, expected)| step.abs_diff(expected) <= UNSEEN.into())
        };
        look_alike(whole[0], whole[1]) && samples().all(is_blend)
    }

    /// Whether most of what the candidate has here lies `offset` back in the reference.
    pub(super) fn has_come_from(&self, pair: &Overlay, mask: &Plane, (dx, dy): (i32, i32)) -> bool {
        let gap = |(x, y, _)| distance(pair.pixel(Half::Candidate, x, y), pair.pixel(Half::Reference, x - dx, y - dy));
        let gaps: Vec<u8> = self.sample(mask, SAMPLED_CELLS).map(gap).collect();
        3 * gaps.iter().filter(|&&gap| gap > BLENDED).count() <= gaps.len()
    }

    /// Takes the patch out of `mask`.
    pub(super) fn erase(&self, mask: &mut Plane) {
        self.cells.iter().for_each(|&cell| mask.fill(cell, 0));
    }

    /// As [`Patch::pixels`], from at most about `most` cells spread over the patch.
    pub fn sample<'a>(&'a self, mask: &'a Plane, most: usize) -> impl Iterator<Item = (i32, i32, u8)> + 'a {
        let rows =
            self.cells.iter().step_by(self.cells.len().div_ceil(most).max(1)).flat_map(|cell| mask.rows_in(*cell));
        rows.flat_map(|(left, y, row)| {
            (left..).zip(row).filter(|(_, weight)| **weight > 0).map(move |(x, weight)| (x, y, *weight))
        })
    }
}

/// What one cell holds.
#[derive(Clone, Copy, Default)]
struct Cell {
    weight: u32,
    evidence: u32,
    /// The parts of `evidence` that come from changed shapes, and from the strict tests.
    shapes: u32,
    strict: u32,
    /// A bit for each of its columns, and for each of its rows, that has a differing pixel.
    columns: u8,
    rows: u8,
}

impl Cell {
    /// Takes in one of its rows. `worth` is what each kind of evidence is worth.
    #[inline(always)]
    fn add(&mut self, row: i32, weights: &[u8], found: &[u8], worth: &[u32; 256]) {
        if weights.iter().all(|&weight| weight == 0) {
            return;
        }
        for (column, (&weight, &found)) in weights.iter().zip(found).enumerate() {
            self.weight += u32::from(weight);
            self.evidence += worth[usize::from(found)];
            self.shapes += if found >= SHAPES[0] { worth[usize::from(found)] } else { 0 };
            self.strict += if matches!(found, RECOLORED | RESHAPED) { worth[usize::from(found)] } else { 0 };
            self.columns |= u8::from(weight > 0) << column;
        }
        self.rows |= 1 << row;
    }
}

/// The patches of a difference, costliest first.
pub(super) fn patches(difference: &Difference) -> Vec<Patch> {
    let area = difference.tiles.iter().fold(Rect::default(), |area, tile| area.union(*tile));
    let (left, top) = (area.x / CELL, area.y / CELL);
    let (width, height) = (area.right() / CELL + 1 - left, area.bottom() / CELL + 1 - top);
    let mut cells = vec![Cell::default(); width as usize * height as usize];
    let evidence: [u32; 256] = std::array::from_fn(|found| difference.noise.worth(found as u8));
    // Tiles come in bands from the top, and a band is whole rows of cells.
    let bands: Vec<&[Rect]> =
        difference.tiles.chunk_by(|a, b| a.y as usize / TILE_HEIGHT == b.y as usize / TILE_HEIGHT).collect();
    let (mut rest, mut next, mut work) = (&mut cells[..], top, Vec::new());
    for tiles in bands {
        let end = ((tiles[0].y as usize / TILE_HEIGHT + 1) * TILE_HEIGHT) as i32 / CELL;
        let own = rest.split_off_mut(..((end.min(top + height) - next) * width) as usize).unwrap_or_default();
        work.push((tiles, own, std::mem::replace(&mut next, end)));
    }
    work.into_par_iter().for_each(|(tiles, cells, first)| {
        for tile in tiles {
            for ((x, y, weights), (.., found)) in
                difference.weight.rows_in(*tile).zip(difference.evidence.rows_in(*tile))
            {
                let row = &mut cells[((y / CELL - first) * width + x / CELL - left) as usize..];
                for ((cell, weights), found) in
                    row.iter_mut().zip(weights.chunks(CELL as usize)).zip(found.chunks(CELL as usize))
                {
                    cell.add(y % CELL, weights, found, &evidence);
                }
            }
        }
    });

    let mut patches = Vec::new();
    for start in 0..cells.len() {
        if cells[start].weight == 0 {
            continue;
        }
        let (mut patch, mut weight, mut evidence, mut shapes, mut strict) = (Patch::default(), 0, 0, 0, 0);
        let mut open =
            vec![((start % width as usize) as i32, (start / width as usize) as i32, std::mem::take(&mut cells[start]))];
        while let Some((x, y, cell)) = open.pop() {
            let span = |bits: u8| (bits.trailing_zeros() as i32, CELL - bits.leading_zeros() as i32);
            let ((x0, x1), (y0, y1)) = (span(cell.columns), span(cell.rows));
            let rect = Rect::between(x0, y0, x1, y1).moved((left + x) * CELL, (top + y) * CELL);
            patch.rect = patch.rect.union(rect);
            patch.cells.push(rect);
            (weight, evidence) = (weight + u64::from(cell.weight), evidence + u64::from(cell.evidence));
            (shapes, strict) = (shapes + u64::from(cell.shapes), strict + u64::from(cell.strict));
            for y in (y - 1).max(0)..(y + 2).min(height) {
                for x in (x - 1).max(0)..(x + 2).min(width) {
                    let neighbour = &mut cells[y as usize * width as usize + x as usize];
                    if neighbour.weight > 0 {
                        open.push((x, y, std::mem::take(neighbour)));
                    }
                }
            }
        }
        let (is_spot, is_noise) =
            (evidence >= SPOT.into(), difference.noise.explains(evidence, shapes, difference.forgiven == 0));
        let is_subtle = is_spot && evidence - strict < SPOT.into();
        patches.push(Patch {
            cost: weight as f64 / f64::from(FULL),
            is_spot,
            is_subtle,
            is_noise,
            has_changed_shape: shapes >= SPOT.into(),
            ..patch
        });
    }
    patches.sort_by(|a, b| b.cost.total_cmp(&a.cost));
    patches
}
