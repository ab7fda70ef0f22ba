//! Pixels: decoding, colour, alpha and limits.

mod decode;
mod edit;
mod encode;
mod profile;

use std::fmt;

use crate::error::{Error, Result};

pub(crate) use decode::dimensions;
pub(crate) use encode::{indexed_png, note};

/// The most pixels in one picture: 1920 by 66,000. A pair at the limit is compared in under 2 GB.
pub(crate) const MAX_PIXELS: u64 = 128_000_000;

/// The longest side of a picture.
pub(crate) const MAX_SIDE: u32 = 200_000;

/// An sRGB colour.
pub(crate) type Rgb = [u8; 3];

/// A decoded picture in 8-bit sRGB. Two are equal when a person could not tell them apart on any backdrop.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    width: u32,
    height: u32,
    /// Rows of colours as seen over white, so that colour under zero alpha is gone.
    rgb: Vec<u8>,
    /// Present only when some pixel is not opaque.
    alpha: Option<Vec<u8>>,
}

impl Picture {
    /// A picture from rows of red, green and blue bytes.
    ///
    /// # Errors
    /// When the picture is empty, past the limits, or not as long as its size says.
    pub fn from_rgb(width: u32, height: u32, rgb: Vec<u8>) -> Result<Self> {
        check_buffer(width, height, 3, rgb.len())?;
        Ok(Self { width, height, rgb, alpha: None })
    }

    /// A picture from rows of red, green, blue and alpha bytes, not premultiplied.
    ///
    /// # Errors
    /// As for [`Picture::from_rgb`].
    pub fn from_rgba(width: u32, height: u32, rgba: &[u8]) -> Result<Self> {
        check_buffer(width, height, 4, rgba.len())?;
        let mut picture = Self::unfilled(width, height);
        rgba.chunks_exact(width as usize * 4).for_each(|row| picture.push_rgba(row));
        Ok(picture)
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// An opaque picture of one colour.
    pub(crate) fn filled(width: u32, height: u32, color: Rgb) -> Self {
        Self { width, height, rgb: color.repeat(width as usize * height as usize), alpha: None }
    }

    /// All pixels as seen over white, row by row.
    pub(crate) fn pixels(&self) -> &[Rgb] {
        self.rgb.as_chunks().0
    }

    pub(crate) fn row(&self, y: usize) -> &[Rgb] {
        &self.pixels()[y * self.width as usize..][..self.width as usize]
    }

    pub(crate) fn row_mut(&mut self, y: usize) -> &mut [Rgb] {
        &mut self.rgb.as_chunks_mut().0[y * self.width as usize..][..self.width as usize]
    }

    /// The pixel at a place, or the nearest one when the place lies outside.
    pub(crate) fn pixel(&self, x: i32, y: i32) -> Rgb {
        self.row(y.clamp(0, self.height as i32 - 1) as usize)[x.clamp(0, self.width as i32 - 1) as usize]
    }

    pub(crate) fn is_opaque(&self) -> bool {
        self.alpha.is_none()
    }

    /// Whether every pixel is the same.
    pub(crate) fn is_flat(&self) -> bool {
        self.rgb[3..] == self.rgb[..self.rgb.len() - 3]
            && self.alpha.as_ref().is_none_or(|alpha| alpha[1..] == alpha[..alpha.len() - 1])
    }

    /// A hash of the size and the pixels.
    pub(crate) fn digest(&self) -> String {
        let alpha = blake3::hash(self.alpha.as_deref().unwrap_or_default());
        crate::files::digest(format!("{} {} {alpha}", self.width, blake3::hash(&self.rgb)))
    }

    /// A picture whose rows are yet to be pushed.
    fn unfilled(width: u32, height: u32) -> Self {
        Self { width, height, rgb: Vec::with_capacity(width as usize * height as usize * 3), alpha: None }
    }

    fn push_rgba(&mut self, row: &[u8]) {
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

/// Refuses a size that is empty or past the limits, before anything of that size is made.
pub(crate) fn check_size(name: impl fmt::Display, width: u32, height: u32) -> Result<()> {
    match u64::from(width) * u64::from(height) {
        0 => Err(Error::input(name, format!("a picture of {width}x{height} has no pixels"))),
        pixels if pixels > MAX_PIXELS || width.max(height) > MAX_SIDE => {
            let limit = format!("{} million pixels and {MAX_SIDE} a side", MAX_PIXELS / 1_000_000);
            Err(Error::input(name, format!("{width}x{height} is past the limit of {limit}; compare a part of it")))
        }
        _ => Ok(()),
    }
}

fn check_buffer(width: u32, height: u32, channels: usize, length: usize) -> Result<()> {
    check_size("picture", width, height)?;
    match width as usize * height as usize * channels {
        wanted if wanted == length => Ok(()),
        wanted => Err(Error::input("picture", format!("{width}x{height} takes {wanted} bytes, not {length}"))),
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Picture({}x{})", self.width, self.height)
    }
}
