//! One thing that a picture shows, and how unlike another it looks.

use crate::picture::{Picture, Rgb};
use crate::result::Rect;
use crate::score::color::{commonest, distance};

/// The columns and rows of an item's thumbnail.
const THUMBNAIL: (usize, usize) = (16, 4);
const CELLS: usize = THUMBNAIL.0 * THUMBNAIL.1;

/// The mean value of a thumbnail's cells, whatever the item's contrast.
const THUMBNAIL_MEAN: u32 = 80;

/// The most pixels that are read along a side of one cell.
const CELL_SAMPLES: usize = 6;

/// The height of body text, in pixels. A word of this height weighs as much as it is wide.
const BODY_HEIGHT: f32 = 14.0;

/// What a pixel of a straight edge weighs beside a pixel of a word's width. A border has two edges.
const EDGE_WEIGHT: f32 = 0.08;

/// What a shape weighs that lies on no plain background: a photograph falls apart into many.
const TEXTURE_WEIGHT: f32 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// A word, an icon, or any other cluster of sharp edges.
    Blob,
    /// A straight edge between the row of its rectangle and the row above.
    HorizontalEdge,
    /// The same between a column and the one to its left.
    VerticalEdge,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub shape: Shape,
    pub rect: Rect,
    /// How much it counts.
    pub weight: f32,
    /// A blob's background and foreground. For an edge, the colours before and after it.
    pub colors: [Rgb; 2],
    /// The word that a layout has there, in lower case.
    pub text: Option<Box<str>>,
    /// The blobs to its left and right on the same line, as indices.
    pub neighbors: [Option<usize>; 2],
    /// The logarithms of its width and height.
    log_size: [f32; 2],
    thumbnail: [u8; CELLS],
}

impl Item {
    pub(super) fn edge(picture: &Picture, shape: Shape, rect: Rect) -> Self {
        let (x, y) = (rect.x + rect.width as i32 / 2, rect.y + rect.height as i32 / 2);
        let before = if shape == Shape::HorizontalEdge { picture.pixel(x, y - 1) } else { picture.pixel(x - 1, y) };
        let weight = EDGE_WEIGHT * rect.width.max(rect.height) as f32;
        Self::new(shape, rect, weight, [before, picture.pixel(x, y)], [0; CELLS])
    }

    pub(super) fn blob(picture: &Picture, rect: Rect, text: Option<Box<str>>) -> Self {
        let (columns, rows) = ([rect.x - 1, rect.x + rect.width as i32 / 2, rect.right()], [rect.y - 1, rect.bottom()]);
        let around = || columns.into_iter().flat_map(|x| rows.map(|y| picture.pixel(x, y)));
        let background = commonest(around()).unwrap_or_default();
        let is_plain = text.is_some() || around().filter(|&color| distance(color, background) <= 6).count() >= 4;
        let (thumbnail, foreground) = thumbnail(picture, rect, background);
        let weight =
            rect.width as f32 * (rect.height as f32 / BODY_HEIGHT).sqrt() * if is_plain { 1.0 } else { TEXTURE_WEIGHT };
        Self { text, ..Self::new(Shape::Blob, rect, weight, [background, foreground], thumbnail) }
    }

    fn new(shape: Shape, rect: Rect, weight: f32, colors: [Rgb; 2], thumbnail: [u8; CELLS]) -> Self {
        let log_size = [rect.width, rect.height].map(|side| (side as f32).ln());
        Self { shape, rect, weight, colors, text: None, neighbors: [None; 2], log_size, thumbnail }
    }

    pub(super) fn center(&self) -> (f32, f32) {
        (self.rect.x as f32 + self.rect.width as f32 / 2.0, self.rect.y as f32 + self.rect.height as f32 / 2.0)
    }

    /// The logarithm of how much wider, and taller, the other is.
    pub(super) fn growth(&self, other: &Self) -> [f32; 2] {
        [other.log_size[0] - self.log_size[0], other.log_size[1] - self.log_size[1]]
    }

    /// How unlike the two thumbnails are: 0 for the same, and about 0.3 for two unrelated words.
    pub(super) fn look_gap(&self, other: &Self) -> f32 {
        let sum: u32 = self.thumbnail.iter().zip(&other.thumbnail).map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
        sum as f32 / (THUMBNAIL_MEAN * CELLS as u32) as f32
    }

    /// The larger of the differences in its two colours.
    pub(super) fn color_gap(&self, other: &Self) -> f32 {
        distance(self.colors[0], other.colors[0]).max(distance(self.colors[1], other.colors[1])).into()
    }
}

/// How far each part of an area stands out from its background, and the colour that stands out most.
fn thumbnail(picture: &Picture, rect: Rect, background: Rgb) -> ([u8; CELLS], Rgb) {
    let span = |cell: usize, cells: usize, start: i32, length: u32| {
        let edge = |cell: usize| start as usize + cell * length as usize / cells;
        let (from, to) = (edge(cell), edge(cell + 1).max(edge(cell) + 1));
        (from..to).step_by((to - from).div_ceil(CELL_SAMPLES))
    };
    let columns: [_; THUMBNAIL.0] = std::array::from_fn(|column| span(column, THUMBNAIL.0, rect.x, rect.width));
    let (mut contrasts, mut strongest) = ([0u32; CELLS], (0, background));
    for (row, contrasts) in contrasts.chunks_mut(THUMBNAIL.0).enumerate() {
        let rows = span(row, THUMBNAIL.1, rect.y, rect.height);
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
        let (before, after) = (usize::from(cell % THUMBNAIL.0 > 0), usize::from((cell + 1) % THUMBNAIL.0 > 0));
        contrasts[cell - before] + 2 * contrasts[cell] + contrasts[cell + after]
    });
    let sum = blurred.iter().sum::<u32>().max(1);
    (blurred.map(|contrast| (contrast * THUMBNAIL_MEAN * CELLS as u32 / sum).min(255) as u8), strongest.1)
}
