//! Groups differing pixels into patches, and decides which are plainly wrong.

use rayon::prelude::*;

use super::color::FULL;
use super::differ::{Difference, TILE_HEIGHT};
use super::evidence::{RECOLORED, RESHAPED, SHAPES, SPOT};
use super::plane::Plane;
use crate::result::Rect;

/// Pixels are grouped by cells of this side, so a patch bridges the gaps between letters and words.
const CELL: i32 = 8;

/// Differing pixels that lie together.
#[derive(Clone, Debug, Default)]
pub(crate) struct Patch {
    /// The smallest rectangle around them, in the reference.
    pub rect: Rect,
    /// Their weight, in wholly different pixels.
    pub cost: f64,
    /// Whether a person would call this plainly wrong, whatever the size of the page.
    pub is_spot: bool,
    /// Whether only the strict tests make it a spot. The tolerant ones would forgive it at any offset too.
    pub is_subtle: bool,
    /// Whether it is no more than what the pair's noise does to a shape here and there.
    pub is_noise: bool,
    /// The cells that hold them, each cut down to its pixels.
    pub cells: Vec<Rect>,
}

impl Patch {
    /// Each differing pixel's place, with its weight in `mask`.
    pub(crate) fn pixels<'a>(&'a self, mask: &'a Plane) -> impl Iterator<Item = (i32, i32, u8)> + 'a {
        self.sample(mask, usize::MAX)
    }

    /// Takes the patch out of `mask`.
    pub(super) fn erase(&self, mask: &mut Plane) {
        self.cells.iter().for_each(|&cell| mask.fill(cell, 0));
    }

    /// As [`Patch::pixels`], from at most about `most` cells spread over the patch.
    pub(crate) fn sample<'a>(&'a self, mask: &'a Plane, most: usize) -> impl Iterator<Item = (i32, i32, u8)> + 'a {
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
        patches.push(Patch { cost: weight as f64 / f64::from(FULL), is_spot, is_subtle, is_noise, ..patch });
    }
    patches.sort_by(|a, b| b.cost.total_cmp(&a.cost));
    patches
}
