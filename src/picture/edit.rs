//! New pictures from old: cut, pasted, filled, flattened and resampled.

use std::ops::Range;

use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};

use super::{Picture, Rgb};

impl Picture {
    /// Puts the picture on white.
    pub(crate) fn flatten(&mut self) {
        self.alpha = None;
    }

    /// The picture over white.
    pub(crate) fn flattened(mut self) -> Self {
        self.flatten();
        self
    }

    /// The picture over black.
    pub(crate) fn over_black(&self) -> Self {
        let mut rgb = self.rgb.clone();
        for (color, alpha) in rgb.as_chunks_mut::<3>().0.iter_mut().zip(self.alpha.iter().flatten()) {
            *color = color.map(|value| value.saturating_sub(255 - alpha));
        }
        Self { rgb, alpha: None, ..*self }
    }

    /// Keeps the first `height` rows, or all if there are fewer.
    pub(crate) fn truncate(&mut self, height: u32) {
        self.height = height.clamp(1, self.height);
        let pixels = self.width as usize * self.height as usize;
        self.rgb.truncate(pixels * 3);
        self.alpha.iter_mut().for_each(|alpha| alpha.truncate(pixels));
        self.drop_needless_alpha();
    }

    /// An opaque copy of an area, at least a pixel in size. Past the picture's edges, the edge pixels repeat.
    pub(crate) fn crop(&self, x: i32, y: i32, width: u32, height: u32) -> Self {
        let (width, height) = (width.max(1), height.max(1));
        let mut out = Self { width, height, rgb: vec![0; width as usize * height as usize * 3], alpha: None };
        for row in 0..height as usize {
            self.read_row(x, y + row as i32, out.row_mut(row));
        }
        out
    }

    /// Fills `out` with the pixels from a place rightwards. Past the picture's edges, the edge pixels repeat.
    pub(crate) fn read_row(&self, x: i32, y: i32, out: &mut [Rgb]) {
        let row = self.row(y.clamp(0, self.height as i32 - 1) as usize);
        let inside = clipped(-x, self.width, out.len() as u32);
        out[..inside.start].fill(row[0]);
        out[inside.end..].fill(row[row.len() - 1]);
        if !inside.is_empty() {
            let first = (x + inside.start as i32) as usize;
            out[inside.clone()].copy_from_slice(&row[first..][..inside.len()]);
        }
    }

    /// Copies `other` in with its top left corner at a place. What falls outside is lost.
    pub(crate) fn paste(&mut self, other: &Self, x: i32, y: i32) {
        self.paint(x, y, other.width, other.height, |left, top, out| other.read_row(left - x, top - y, out));
    }

    /// Paints an area in one colour. What falls outside is lost.
    pub(crate) fn fill(&mut self, x: i32, y: i32, width: u32, height: u32, color: Rgb) {
        self.paint(x, y, width, height, |_, _, out| out.fill(color));
    }

    /// Lets `brush` write each row of an area, given where the row starts. The area becomes opaque.
    fn paint(&mut self, x: i32, y: i32, width: u32, height: u32, brush: impl Fn(i32, i32, &mut [Rgb])) {
        let columns = clipped(x, width, self.width);
        for row in clipped(y, height, self.height) {
            brush(columns.start as i32, row as i32, &mut self.row_mut(row)[columns.clone()]);
            if let Some(alpha) = &mut self.alpha {
                alpha[row * self.width as usize..][columns.clone()].fill(255);
            }
        }
        self.drop_needless_alpha();
    }

    /// Resampled to another size. A whole ratio averages pixels, which is how a screen of that ratio looks from afar.
    pub(crate) fn resized(&self, width: u32, height: u32) -> Self {
        let (width, height) = (width.max(1), height.max(1));
        let filter = if self.width.is_multiple_of(width) { FilterType::Box } else { FilterType::CatmullRom };
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter));
        let plane = |data: &[u8], kind| {
            let source = ImageRef::new(self.width, self.height, data, kind).expect("a plane has the picture's size");
            let mut target = Image::new(width, height, kind);
            Resizer::new().resize(&source, &mut target, &options).expect("both have one pixel type");
            target.into_vec()
        };
        let alpha = self.alpha.as_ref().map(|alpha| plane(alpha, PixelType::U8));
        let mut out = Self { width, height, rgb: plane(&self.rgb, PixelType::U8x3), alpha };
        out.drop_needless_alpha();
        out
    }

    fn drop_needless_alpha(&mut self) {
        self.alpha.take_if(|alpha| alpha.iter().all(|&cover| cover == 255));
    }
}

/// The part of `start..start + length` that lies within `0..limit`.
fn clipped(start: i32, length: u32, limit: u32) -> Range<usize> {
    let clip = |at: i64| at.clamp(0, limit.into()) as usize;
    clip(start.into())..clip(i64::from(start) + i64::from(length))
}
