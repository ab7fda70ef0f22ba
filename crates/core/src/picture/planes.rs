//! Pixel data while it is being decoded: a colour plane, and an alpha plane only if one is needed.

/// An sRGB colour.
pub type Rgb = [u8; 3];

/// The fields of a picture, with the meaning that they have there.
pub(super) struct Planes {
    pub width: u32,
    pub height: u32,
    pub rgb: Vec<u8>,
    pub alpha: Option<Vec<u8>>,
}

impl Planes {
    pub(super) fn opaque(width: u32, height: u32, rgb: Vec<u8>) -> Self {
        Self { width, height, rgb, alpha: None }
    }

    pub(super) fn from_rgba(width: u32, height: u32, rgba: &[u8]) -> Self {
        let mut planes = Self::unfilled(width, height);
        rgba.chunks_exact(width as usize * 4).for_each(|row| planes.push_rgba(row));
        planes
    }

    /// Planes whose rows are yet to be pushed.
    pub(super) fn unfilled(width: u32, height: u32) -> Self {
        Self { width, height, rgb: Vec::with_capacity(width as usize * height as usize * 3), alpha: None }
    }

    pub(super) fn push_rgba(&mut self, row: &[u8]) {
        let (pixels, start) = (row.as_chunks::<4>().0, self.rgb.len());
        self.rgb.resize(start + pixels.len() * 3, 0);
        let out = self.rgb[start..].as_chunks_mut::<3>().0;
        let opaque = fearless_simd::dispatch!(fearless_simd::Level::new(), _ => strip_alpha(pixels, out));
        if !opaque {
            for (color, &[.., alpha]) in out.iter_mut().zip(pixels) {
                *color = color.map(|value| ((u16::from(value) * u16::from(alpha) + 127) / 255) as u8 + (255 - alpha));
            }
            self.alpha.get_or_insert_with(|| vec![255; start / 3]);
        }
        if let Some(plane) = &mut self.alpha {
            plane.extend(pixels.iter().map(|pixel| pixel[3]));
        }
    }
}

/// Copies the colours, and says whether all pixels were opaque.
#[inline(always)]
fn strip_alpha(pixels: &[[u8; 4]], out: &mut [Rgb]) -> bool {
    let mut all = 255;
    for (color, &[red, green, blue, alpha]) in out.iter_mut().zip(pixels) {
        *color = [red, green, blue];
        all &= alpha;
    }
    all == 255
}
