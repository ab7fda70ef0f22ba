//! The functions of the public library, and the picture that they take.

use std::fmt;
use std::path::Path;

use fidelis_core::error::Result;
use fidelis_core::picture;
use fidelis_core::result::Comparison;
use fidelis_engine::RenderContext;
use fidelis_engine::options::Options;
use fidelis_source::{Source, screenshot};
use fidelis_system::files;

/// A decoded picture in 8-bit sRGB. Two are equal when a person could not tell them apart on any backdrop.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture(picture::Picture);

impl Picture {
    /// A picture from rows of red, green and blue bytes.
    ///
    /// # Errors
    /// When the picture is empty, past the limits, or not as long as its size says.
    pub fn from_rgb(width: u32, height: u32, rgb: Vec<u8>) -> Result<Self> {
        picture::Picture::from_rgb(width, height, rgb).map(Self)
    }

    /// A picture from rows of red, green, blue and alpha bytes, not premultiplied.
    ///
    /// # Errors
    /// As for [`Picture::from_rgb`].
    pub fn from_rgba(width: u32, height: u32, rgba: &[u8]) -> Result<Self> {
        picture::Picture::from_rgba(width, height, rgba).map(Self)
    }

    /// Reads a PNG, JPEG, WebP, GIF, BMP or TIFF file, whatever its extension, turned upright and converted to sRGB.
    /// Of a TIFF with several pages it reads the first.
    ///
    /// # Errors
    /// When the file cannot be read, is damaged or cut off, or is past the limits.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        screenshot::read(path.as_ref(), 0).map(Self)
    }

    /// Decodes an image file that is in memory; `name` is for errors.
    ///
    /// # Errors
    /// As for [`Picture::open`].
    pub fn decode(bytes: &[u8], name: impl fmt::Display) -> Result<Self> {
        picture::Picture::decode(bytes, name).map(Self)
    }

    /// Writes the picture as a PNG file, atomically.
    ///
    /// # Errors
    /// When the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write(path.as_ref(), self.0.png())
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.0.width()
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.0.height()
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

/// Renders two sources, scores every view, and says what to fix.
///
/// A candidate that differs is no error, and neither is a view that could not be measured: see
/// [`Comparison::verdict`].
///
/// # Errors
/// When a source cannot be read or drawn at all, a program that it needs is missing, or the options are out of range.
pub fn compare(reference: impl Into<Source>, candidate: impl Into<Source>, options: &Options) -> Result<Comparison> {
    Ok(fidelis_engine::run(&RenderContext::default(), &reference.into(), &candidate.into(), options, &|_, _| ())?
        .comparison)
}

/// Compares two pictures that are in memory, as one view.
///
/// # Errors
/// When the options are out of range, or a diff picture cannot be written.
pub fn compare_pictures(reference: &Picture, candidate: &Picture, options: &Options) -> Result<Comparison> {
    fidelis_engine::compare_pictures(&reference.0, &candidate.0, options)
}

/// Asserts that a candidate passes against its reference.
///
/// # Panics
/// With the findings when it fails, and with the reason when it cannot be measured. Set [`Options::out`] to get
/// pictures too.
#[track_caller]
pub fn assert_alike(reference: impl Into<Source>, candidate: impl Into<Source>, options: &Options) {
    match compare(reference, candidate, options) {
        Ok(comparison) => comparison.assert_passed(),
        Err(error) => panic!("nothing could be measured: {error}"),
    }
}
