//! One tile of both sides, laid over each other at the whole-pixel shift that fits best.

use crate::result::Rect;
use crate::score::color::look_alike;
use crate::score::overlay::{Half, Overlay};
use crate::score::plane::Plane;
use crate::score::ripples;
use crate::score::simd::vectorised;

/// How far the tests read beyond a pixel, before any shift.
pub(super) const REACH: usize = 9;

/// The step in lightness, both across and down, that makes a pixel fine detail: part of a glyph or a curve.
pub(super) const DETAIL_STEP: u8 = 24;

pub(super) struct Tile<'a> {
    overlay: &'a Overlay<'a>,
    /// How far from the reference's area the candidate's was taken.
    pub offset: (i32, i32),
    /// Its place in the reference.
    pub rect: Rect,
    /// How many pixels the planes hold beyond it on each side.
    pub rim: usize,
    /// Lightness, blue and red.
    pub reference: [Plane; 3],
    pub candidate: [Plane; 3],
}

impl<'a> Tile<'a> {
    pub(super) fn load(overlay: &'a Overlay<'a>, rect: Rect, shift: usize) -> Self {
        // A test may shift the candidate back by as much again as it is shifted here.
        let rim = REACH + 2 * shift;
        let loaded = rect.grown(rim as i32, rim as i32);
        let (reference, candidate) = (overlay.planes(Half::Reference, loaded), overlay.planes(Half::Candidate, loaded));
        let mut tile = Self { overlay, offset: (0, 0), rect, rim, reference, candidate };
        let steps = -(shift as i32)..=shift as i32;
        let shifts = steps.clone().flat_map(|dy| steps.clone().map(move |dx| (dx, dy)));
        let (dx, dy) = shifts.min_by_key(|&(dx, dy)| (tile.gap(dx, dy), dx.abs() + dy.abs())).unwrap_or_default();
        if (dx, dy) != (0, 0) {
            tile.offset = (dx, dy);
            tile.candidate = overlay.planes(Half::Candidate, loaded.moved(dx, dy));
            // The overlay does not hold the candidate's outermost pixels, nor any beyond them.
            let inner = overlay.rect().grown(-(shift as i32), -(shift as i32));
            tile.equalise_outside(inner.moved(-dx, -dy).intersection(overlay.rect()).moved(-loaded.x, -loaded.y));
        }
        tile
    }

    /// Gives the candidate the reference's pixels everywhere but in an area of the planes.
    fn equalise_outside(&mut self, known: Rect) {
        for (candidate, reference) in self.candidate.iter_mut().zip(&self.reference) {
            if !known.contains(reference.rect()) {
                let shifted = std::mem::replace(candidate, reference.clone());
                for (x, y, row) in shifted.rows_in(known) {
                    candidate.row_mut(y as usize)[x as usize..][..row.len()].copy_from_slice(row);
                }
            }
        }
    }

    pub(super) fn stride(&self) -> usize {
        self.reference[0].width
    }

    /// The index in the planes of a pixel of the tile.
    pub(super) fn index(&self, x: usize, y: usize) -> usize {
        (y + self.rim) * self.stride() + x + self.rim
    }

    /// The indices of all its pixels.
    pub(super) fn indices(&self) -> impl Iterator<Item = usize> {
        (0..self.rect.height as usize).flat_map(|y| self.index(0, y)..self.index(self.rect.width as usize, y))
    }

    /// The place in the reference of an index.
    pub(super) fn place(&self, index: usize) -> (usize, usize) {
        let (x, y) = (index % self.stride() - self.rim, index / self.stride() - self.rim);
        (self.rect.x as usize + x, self.rect.y as usize + y)
    }

    /// The indices of the pixels within `across` and `down` of one.
    pub(super) fn window(&self, index: usize, across: usize, down: usize) -> impl Iterator<Item = usize> + Clone {
        let stride = self.stride();
        (0..=2 * down)
            .map(move |row| index + row * stride - down * stride)
            .flat_map(move |at| at - across..at + across + 1)
    }

    /// The candidate's lightness minus the reference's.
    pub(super) fn change(&self, index: usize) -> i32 {
        i32::from(self.candidate[0].data[index]) - i32::from(self.reference[0].data[index])
    }

    /// Whether a person could not tell a pixel's two colours apart.
    pub(super) fn looks_alike(&self, index: usize) -> bool {
        let (x, y) = self.place(index);
        let (x, y, (dx, dy)) = (x as i32, y as i32, self.offset);
        look_alike(self.overlay.pixel(Half::Reference, x, y), self.overlay.pixel(Half::Candidate, x + dx, y + dy))
    }

    /// Whether the surroundings of a pixel have been through lossy compression.
    pub(super) fn is_noisy(&self, index: usize) -> bool {
        let (x, y, radius) = ((index % self.stride()) as i32, (index / self.stride()) as i32, ripples::RADIUS as i32);
        let light = |x, y| [self.reference[0].get(x, y), self.candidate[0].get(x, y)];
        ripples::is_noisy(Rect { x, y, width: 1, height: 1 }.grown(radius, radius), light)
    }

    pub(super) fn is_detail(&self, index: usize) -> bool {
        let light = &self.reference[0].data;
        light[index].abs_diff(light[index - 1]).min(light[index].abs_diff(light[index - self.stride()])) >= DETAIL_STEP
    }

    /// The sum of differences in lightness when the candidate is shifted.
    fn gap(&self, dx: i32, dy: i32) -> u32 {
        let (width, offset) = (self.rect.width as usize, dy as isize * self.stride() as isize + dx as isize);
        let row = |start: usize| {
            let candidate = &self.candidate[0].data[start.wrapping_add_signed(offset)..][..width];
            let pairs = self.reference[0].data[start..][..width].iter().zip(candidate);
            vectorised!(pairs.map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>())
        };
        // In a few rows alone, a rounded corner looks like a shift of its side. The rows around them show that it is none.
        let height = self.rect.height as usize;
        let context = if height < 2 * REACH { REACH } else { 0 };
        let first = self.index(0, 0) - context * self.stride();
        (0..height + 2 * context).map(|y| row(first + y * self.stride())).sum()
    }
}
