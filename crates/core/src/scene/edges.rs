//! Finds where a picture's colour changes: the long straight edges, and the sharp pixels that are left.

use rayon::prelude::*;

use crate::picture::{Picture, Rgb};
use crate::result::Rect;
use crate::score::Plane;
use crate::score::color::UNSEEN;
use crate::score::simd::vectorised;

/// The least step of a straight edge, in levels of a channel: `#f8f8f8` on white.
const FAINT_STEP: u8 = 6;

/// The least step of a sharp pixel. Small grey text reaches it, and most of a photograph does not.
const SHARP_STEP: u8 = 28;

/// The length of the shortest straight edge, in pixels: longer than the strokes of all but the largest letters.
pub(super) const MIN_LENGTH: usize = 32;

/// What is known of a pixel, as bits. It may differ sharply, or at all, from the pixel to its left and the one above.
pub(super) const SHARP_ACROSS: u8 = 1;
pub(super) const SHARP_DOWN: u8 = 2;
const STEP_ACROSS: u8 = 4;
const STEP_DOWN: u8 = 8;
const EVEN_ACROSS: u8 = 16;
const EVEN_DOWN: u8 = 32;

/// Rows in one piece of parallel work.
const BAND: usize = 64;

pub(super) struct Edges {
    pub horizontal: Vec<Rect>,
    pub vertical: Vec<Rect>,
    /// Not 0 at each sharp pixel that is on no straight edge. A stroke's sharp pixels reach one past its right and bottom.
    pub sharp: Plane,
}

pub(super) fn find(picture: &Picture) -> Edges {
    let (width, height) = (picture.width() as usize, picture.height() as usize);
    let mut plane = Plane::new(width, height);
    plane.data.par_chunks_mut(width * BAND).enumerate().for_each(|(band, out)| {
        let mut steps = [vec![0; width * 3], vec![0; width * 3]];
        for (y, start) in (band * BAND..).zip((0..out.len()).step_by(width)) {
            let (row, above) = (picture.row(y), picture.row(y.max(1) - 1));
            if start > 0 && row == above && above == picture.row(y.max(2) - 2) {
                out.copy_within(start - width..start, start);
            } else {
                vectorised!(classify(row, above, &mut steps, &mut out[start..start + width]));
            }
        }
    });
    let (horizontal, vertical) = rayon::join(|| horizontal(&plane), || vertical(&plane));
    for (edges, bit) in [(&horizontal, SHARP_DOWN), (&vertical, SHARP_ACROSS)] {
        edges.iter().for_each(|edge| clear(&mut plane, *edge, bit));
    }
    vectorised!(plane.data.iter_mut().for_each(|bits| *bits &= SHARP_ACROSS | SHARP_DOWN));
    Edges { horizontal, vertical, sharp: plane }
}

/// Clears a bit at each pixel of an edge.
pub(super) fn clear(plane: &mut Plane, edge: Rect, bit: u8) {
    for y in edge.y..edge.bottom() {
        plane.row_mut(y as usize)[edge.x as usize..edge.right() as usize].iter_mut().for_each(|bits| *bits &= !bit);
    }
}

#[inline(always)]
fn classify(row: &[Rgb], above: &[Rgb], [across, down]: &mut [Vec<u8>; 2], out: &mut [u8]) {
    let (row, above) = (row.as_flattened(), above.as_flattened());
    for ((step, a), b) in across[3..].iter_mut().zip(&row[3..]).zip(row) {
        *step = a.abs_diff(*b);
    }
    for ((step, a), b) in down.iter_mut().zip(row).zip(above) {
        *step = a.abs_diff(*b);
    }
    for ((out, across), down) in out.iter_mut().zip(across.as_chunks::<3>().0).zip(down.as_chunks::<3>().0) {
        let (across, down) = (across[0].max(across[1]).max(across[2]), down[0].max(down[1]).max(down[2]));
        let bit = |is_set: bool, bit: u8| if is_set { bit } else { 0 };
        *out = bit(across >= SHARP_STEP, SHARP_ACROSS)
            | bit(down >= SHARP_STEP, SHARP_DOWN)
            | bit(across >= FAINT_STEP, STEP_ACROSS)
            | bit(down >= FAINT_STEP, STEP_DOWN)
            | bit(across <= UNSEEN, EVEN_ACROSS)
            | bit(down <= UNSEEN, EVEN_DOWN);
    }
}

/// An edge is straight where one of its two sides stays even along it, as beside a photograph.
fn horizontal(plane: &Plane) -> Vec<Rect> {
    let in_row = |y: usize| {
        let (row, above, mut edges) = (plane.row(y), plane.row(y - 1), Vec::new());
        let is_on_edge = |x: usize| row[x] & STEP_DOWN != 0 && (row[x] | above[x]) & EVEN_ACROSS != 0;
        let mut probe = 0;
        while probe < row.len() {
            if is_on_edge(probe) {
                let start = (0..probe).rfind(|&x| !is_on_edge(x)).map_or(0, |x| x + 1);
                probe = (probe..row.len()).find(|&x| !is_on_edge(x)).unwrap_or(row.len());
                if probe - start >= MIN_LENGTH {
                    edges.push(Rect::between(start as i32, y as i32, probe as i32, y as i32 + 1));
                }
            }
            probe += MIN_LENGTH;
        }
        edges
    };
    (1..plane.height()).into_par_iter().with_min_len(BAND).flat_map_iter(in_row).collect()
}

fn vertical(plane: &Plane) -> Vec<Rect> {
    let (width, height) = (plane.width, plane.height());
    let is_on_edge = |x: usize, y: usize| {
        let at = y * width + x;
        plane.data[at] & STEP_ACROSS != 0 && (plane.data[at] | plane.data[at - 1]) & EVEN_DOWN != 0
    };
    // For each column, the row down to which it has been followed.
    let (mut followed, mut edges) = (vec![0; width], Vec::new());
    for probe in (0..height).step_by(MIN_LENGTH) {
        for (x, end) in followed.iter_mut().enumerate().skip(1) {
            if *end <= probe && is_on_edge(x, probe) {
                let start = (0..probe).rfind(|&y| !is_on_edge(x, y)).map_or(0, |y| y + 1);
                *end = (probe..height).find(|&y| !is_on_edge(x, y)).unwrap_or(height);
                if *end - start >= MIN_LENGTH {
                    edges.push(Rect::between(x as i32, start as i32, x as i32 + 1, *end as i32));
                }
            }
        }
    }
    edges
}
