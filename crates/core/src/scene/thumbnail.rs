//! A tiny picture of an item, by which it is told from others whatever its size and colours.

use crate::picture::{Picture, Rgb};
use crate::result::Rect;
use crate::score::color::distance;

const COLUMNS: usize = 16;
const ROWS: usize = 4;
const CELLS: usize = COLUMNS * ROWS;

/// The mean value of the cells, whatever the item's contrast.
const MEAN: u32 = 80;

/// The most pixels that are read along a side of one cell.
const CELL_SAMPLES: usize = 6;

#[derive(Clone, Debug)]
pub(super) struct Thumbnail([u8; CELLS]);

impl Thumbnail {
    pub(super) const EMPTY: Self = Self([0; CELLS]);

    /// How far each part of an area stands out from its background, and the colour that stands out most.
    pub(super) fn of(picture: &Picture, rect: Rect, background: Rgb) -> (Self, Rgb) {
        let span = |cell: usize, cells: usize, start: i32, length: u32| {
            let edge = |cell: usize| start as usize + cell * length as usize / cells;
            let (from, to) = (edge(cell), edge(cell + 1).max(edge(cell) + 1));
            (from..to).step_by((to - from).div_ceil(CELL_SAMPLES))
        };
        let columns: [_; COLUMNS] = std::array::from_fn(|column| span(column, COLUMNS, rect.x, rect.width));
        let (mut contrasts, mut strongest) = ([0u32; CELLS], (0, background));
        for (row, contrasts) in contrasts.chunks_mut(COLUMNS).enumerate() {
            let rows = span(row, ROWS, rect.y, rect.height);
            for pixels in rows.clone().map(|y| picture.row(y)) {
                for (contrast, columns) in contrasts.iter_mut().zip(&columns) {
                    for pixel in columns.clone().map(|x| pixels[x]).filter(|&pixel| pixel != background) {
                        let own = distance(pixel, background);
                        *contrast += u32::from(own);
                        strongest = if own > strongest.0 { (own, pixel) } else { strongest };
                    }
                }
            }
            contrasts
                .iter_mut()
                .zip(&columns)
                .for_each(|(contrast, columns)| *contrast = *contrast * 4 / (rows.len() * columns.len()) as u32);
        }
        // Blurred across, since a stem falls into one cell or the next by a fraction of a pixel.
        let blurred: [u32; CELLS] = std::array::from_fn(|cell| {
            let (before, after) = (usize::from(cell % COLUMNS > 0), usize::from((cell + 1) % COLUMNS > 0));
            contrasts[cell - before] + 2 * contrasts[cell] + contrasts[cell + after]
        });
        let sum = blurred.iter().sum::<u32>().max(1);
        (Self(blurred.map(|contrast| (contrast * MEAN * CELLS as u32 / sum).min(255) as u8)), strongest.1)
    }

    /// 0 for the same, and about 0.3 for two unrelated words.
    pub(super) fn gap(&self, other: &Self) -> f32 {
        let sum: u32 = self.0.iter().zip(&other.0).map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
        sum as f32 / (MEAN * CELLS as u32) as f32
    }
}
