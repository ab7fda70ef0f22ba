//! [`Picture`]: reading, writing, and the edits that the rest of the crate needs.

use std::fmt;
use std::ops::Range;

use std::sync::Arc;

use crate::digest::digest;
use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};
use png::ColorType;

use super::decode;
use super::encode::{encode, straight};
use super::limits::check_buffer;
use super::planes::{Planes, Rgb};
use crate::error::Result;
use crate::result::Rect;

/// A decoded picture in 8-bit sRGB. Two are equal when a person could not tell them apart on any backdrop.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    width: u32,
    height: u32,
    /// Rows of colours as seen over white, so that colour under zero alpha is gone. Clones share them until one changes.
    rgb: Arc<Vec<u8>>,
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
        Ok(Self::from_planes(Planes::opaque(width, height, rgb)))
    }

    /// A picture from rows of red, green, blue and alpha bytes, not premultiplied.
    ///
    /// # Errors
    /// As for [`Picture::from_rgb`].
    pub fn from_rgba(width: u32, height: u32, rgba: &[u8]) -> Result<Self> {
        check_buffer(width, height, 4, rgba.len())?;
        Ok(Self::from_planes(Planes::from_rgba(width, height, rgba)))
    }

    /// Decodes an image file that is in memory; `name` is for errors.
    pub fn decode(bytes: &[u8], name: impl fmt::Display) -> Result<Self> {
        Self::decode_page(bytes, 0, name)
    }

    /// The same for one page of the file, counted from 0.
    pub fn decode_page(bytes: &[u8], page: usize, name: impl fmt::Display) -> Result<Self> {
        decode::page(bytes, page, &name).map(Self::from_planes)
    }

    fn from_planes(Planes { width, height, rgb, alpha }: Planes) -> Self {
        Self { width, height, rgb: Arc::new(rgb), alpha }
    }

    /// The picture as a PNG file, made for speed rather than size.
    pub fn png(&self) -> Vec<u8> {
        self.noted_png("")
    }

    /// [`Picture::png`] with a note that [`note`](super::note) reads back.
    pub fn noted_png(&self, note: &str) -> Vec<u8> {
        match &self.alpha {
            None => encode(self.width, self.height, ColorType::Rgb, &[], &self.rgb, note),
            Some(alpha) => {
                let rgba = self.pixels().iter().zip(alpha).flat_map(|(color, &alpha)| straight(*color, alpha));
                encode(self.width, self.height, ColorType::Rgba, &[], &rgba.collect::<Vec<_>>(), note)
            }
        }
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
    pub fn rect(&self) -> Rect {
        Rect { x: 0, y: 0, width: self.width(), height: self.height() }
    }

    pub fn filled(width: u32, height: u32, color: Rgb) -> Self {
        Self::from_planes(Planes::opaque(width, height, color.repeat(width as usize * height as usize)))
    }

    /// All pixels as seen over white, row by row.
    pub fn pixels(&self) -> &[Rgb] {
        self.rgb.as_chunks().0
    }

    pub fn pixels_mut(&mut self) -> &mut [Rgb] {
        Arc::make_mut(&mut self.rgb).as_chunks_mut().0
    }

    pub fn row(&self, y: usize) -> &[Rgb] {
        &self.pixels()[y * self.width as usize..][..self.width as usize]
    }

    pub fn row_mut(&mut self, y: usize) -> &mut [Rgb] {
        let width = self.width as usize;
        &mut self.pixels_mut()[y * width..][..width]
    }

    /// The pixel at a place, or the nearest one when the place lies outside.
    pub fn pixel(&self, x: i32, y: i32) -> Rgb {
        self.row(y.clamp(0, self.height as i32 - 1) as usize)[x.clamp(0, self.width as i32 - 1) as usize]
    }

    pub fn is_opaque(&self) -> bool {
        self.alpha.is_none()
    }

    /// Whether every pixel is fully transparent.
    pub fn is_invisible(&self) -> bool {
        self.alpha.as_ref().is_some_and(|alpha| alpha.iter().all(|&cover| cover == 0))
    }

    /// Whether every pixel is the same.
    pub fn is_flat(&self) -> bool {
        self.rgb[3..] == self.rgb[..self.rgb.len() - 3]
            && self.alpha.as_ref().is_none_or(|alpha| alpha[1..] == alpha[..alpha.len() - 1])
    }

    /// A hash of the size and the pixels.
    pub fn digest(&self) -> String {
        let alpha = blake3::hash(self.alpha.as_deref().unwrap_or_default());
        digest(format!("{} {} {alpha}", self.width, blake3::hash(&self.rgb)))
    }

    /// Puts the picture on white.
    pub fn flatten(&mut self) {
        self.alpha = None;
    }

    /// The picture over white.
    pub fn flattened(mut self) -> Self {
        self.flatten();
        self
    }

    /// The picture over black.
    pub fn over_black(&self) -> Self {
        let mut out = Self { rgb: self.rgb.clone(), alpha: None, ..*self };
        for (color, alpha) in out.pixels_mut().iter_mut().zip(self.alpha.iter().flatten()) {
            *color = color.map(|value| value.saturating_sub(255 - alpha));
        }
        out
    }

    /// Keeps the first `height` rows, or all if there are fewer.
    pub fn truncate(&mut self, height: u32) {
        self.height = height.clamp(1, self.height);
        let pixels = self.width as usize * self.height as usize;
        Arc::make_mut(&mut self.rgb).truncate(pixels * 3);
        self.alpha.iter_mut().for_each(|alpha| alpha.truncate(pixels));
        self.drop_needless_alpha();
    }

    /// An opaque copy of an area, at least a pixel in size. Past the picture's edges, the edge pixels repeat.
    pub fn crop(&self, x: i32, y: i32, width: u32, height: u32) -> Self {
        let (width, height) = (width.max(1), height.max(1));
        let mut out = Self::from_planes(Planes::opaque(width, height, vec![0; width as usize * height as usize * 3]));
        for row in 0..height as usize {
            self.read_row(x, y + row as i32, out.row_mut(row));
        }
        out
    }

    /// Fills `out` with the pixels from a place rightwards. Past the picture's edges, the edge pixels repeat.
    pub fn read_row(&self, x: i32, y: i32, out: &mut [Rgb]) {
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
    pub fn paste(&mut self, other: &Self, x: i32, y: i32) {
        self.paint(x, y, other.width, other.height, |left, top, out| other.read_row(left - x, top - y, out));
    }

    /// Paints an area in one colour. What falls outside is lost.
    pub fn fill(&mut self, x: i32, y: i32, width: u32, height: u32, color: Rgb) {
        self.paint(x, y, width, height, |_, _, out| out.fill(color));
    }

    /// Calls `brush` with the left, top and pixels of each row of an area. The area becomes opaque.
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

    /// The picture at another size. A whole-number ratio averages pixels, which is how a high-density screen looks from
    /// afar.
    pub fn resized(&self, width: u32, height: u32) -> Self {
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
        let mut out = Self { width, height, rgb: Arc::new(plane(&self.rgb, PixelType::U8x3)), alpha };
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

impl fmt::Debug for Picture {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Picture({}x{})", self.width, self.height)
    }
}
