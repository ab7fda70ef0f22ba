//! One byte a pixel, and the filters that the metric runs over it.
//!
//! Filters treat a plane as one long row, so that each is a single loop which the compiler vectorises. They leave a
//! rim of meaningless values, one step wide; callers load that much more than they read.

use super::simd::vectorised;
use crate::result::Rect;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plane {
    pub width: usize,
    pub data: Vec<u8>,
}

impl Plane {
    pub fn new(width: usize, height: usize) -> Self {
        Self { width, data: vec![0; width * height] }
    }

    pub fn height(&self) -> usize {
        self.data.len() / self.width.max(1)
    }

    pub fn rect(&self) -> Rect {
        Rect { x: 0, y: 0, width: self.width as u32, height: self.height() as u32 }
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> &[u8] {
        &self.data[y * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, y: usize) -> &mut [u8] {
        &mut self.data[y * self.width..][..self.width]
    }

    /// The value at a place, or 0 outside.
    pub fn get(&self, x: i32, y: i32) -> u8 {
        let inside = (0..self.width as i32).contains(&x) && y >= 0;
        if inside { self.data.get(y as usize * self.width + x as usize).copied().unwrap_or(0) } else { 0 }
    }

    /// The rows of the part of `area` that lies inside, each with its first column and its number.
    pub fn rows_in(&self, area: Rect) -> impl Iterator<Item = (i32, i32, &[u8])> {
        let area = area.intersection(self.rect());
        let rows = if area.is_empty() { 0..0 } else { area.y..area.bottom() };
        rows.map(move |y| (area.x, y, &self.row(y as usize)[area.x as usize..area.right() as usize]))
    }

    pub fn sum(&self, area: Rect) -> u64 {
        self.rows_in(area).map(|(.., row)| u64::from(row.iter().map(|&value| u32::from(value)).sum::<u32>())).sum()
    }

    /// The smallest rectangle around the values above `floor` in `area`.
    pub fn extent(&self, area: Rect, floor: u8) -> Rect {
        self.rows_in(area).fold(Rect::default(), |extent, (x, y, row)| {
            let Some(first) = row.iter().position(|&value| value > floor) else { return extent };
            let last = row.iter().rposition(|&value| value > floor).unwrap_or(first);
            extent.union(Rect::between(x + first as i32, y, x + last as i32 + 1, y + 1))
        })
    }

    /// Sets the part of `area` that lies inside.
    pub fn fill(&mut self, area: Rect, value: u8) {
        let area = area.intersection(self.rect());
        for y in (area.y..area.bottom()).filter(|_| area.width > 0) {
            self.row_mut(y as usize)[area.x as usize..area.right() as usize].fill(value);
        }
    }

    /// A copy of `area`, with 0 outside.
    pub fn cut(&self, area: Rect) -> Self {
        let mut out = Self::new(area.width as usize, area.height as usize);
        for (x, y, row) in self.rows_in(area) {
            out.row_mut((y - area.y) as usize)[(x - area.x) as usize..][..row.len()].copy_from_slice(row);
        }
        out
    }

    /// Copies another plane in, with its corner at a place.
    pub fn paste(&mut self, other: &Self, left: i32, top: i32) {
        for (x, y, row) in other.rows_in(self.rect().moved(-left, -top)) {
            self.row_mut((y + top) as usize)[(x + left) as usize..][..row.len()].copy_from_slice(row);
        }
    }

    /// `combine` of this plane and another, pixel by pixel.
    pub(super) fn zip(&self, other: &Self, combine: impl Fn(u8, u8) -> u8) -> Self {
        let mut data = vec![0; self.data.len()];
        vectorised!(for ((out, &a), &b) in data.iter_mut().zip(&self.data).zip(&other.data) {
            *out = combine(a, b);
        });
        Self { width: self.width, data }
    }

    /// `combine` of each pixel and its neighbours `step` bytes before and after.
    pub(super) fn along(&self, step: usize, combine: impl Fn(u8, u8, u8) -> u8) -> Self {
        let mut data = vec![0; self.data.len()];
        let neighbours = self.data.iter().zip(&self.data[step..]).zip(&self.data[2 * step..]);
        vectorised!(for (out, ((&before, &middle), &after)) in data[step..].iter_mut().zip(neighbours) {
            *out = combine(before, middle, after);
        });
        Self { width: self.width, data }
    }

    /// [`Plane::along`] across and then down, with neighbours `step` pixels away.
    fn around(&self, step: usize, combine: impl Fn(u8, u8, u8) -> u8 + Copy) -> Self {
        self.along(step, combine).along(step * self.width, combine)
    }

    /// Blurred with `[1 2 1]`, its taps `step` pixels apart.
    pub(super) fn blurred(&self, step: usize) -> Self {
        self.around(step, |a, b, c| ((u16::from(a) + 2 * u16::from(b) + u16::from(c) + 2) >> 2) as u8)
    }

    /// The greatest value within `radius` pixels.
    pub(super) fn highest(&self, radius: usize) -> Self {
        self.extreme(radius, |a, b, c| a.max(b).max(c))
    }

    /// The least value within `radius` pixels.
    pub(super) fn lowest(&self, radius: usize) -> Self {
        self.extreme(radius, |a, b, c| a.min(b).min(c))
    }

    fn extreme(&self, radius: usize, pick: impl Fn(u8, u8, u8) -> u8 + Copy) -> Self {
        let mut reach = radius.min(1);
        let mut out = self.around(reach, pick);
        while reach < radius {
            let step = (radius - reach).min(2 * reach + 1);
            out = out.around(step, pick);
            reach += step;
        }
        out
    }

    pub(super) fn peak(&self) -> u8 {
        vectorised!(peak(&self.data))
    }
}

#[inline(always)]
pub fn peak(values: &[u8]) -> u8 {
    let mut peak = 0;
    for &value in values {
        peak = peak.max(value);
    }
    peak
}
