//! The size limits of a picture, and the errors for files that cannot be decoded.

use std::fmt::Display;

use image::ImageError;

use crate::error::{Error, Result};

/// The most pixels in one picture: 1920 by 66,000. A pair at the limit is compared in under 2 GB.
pub const MAX_PIXELS: u64 = 128_000_000;

/// The longest side of a picture, in pixels. It keeps coordinates far from overflowing.
pub const MAX_SIDE: u32 = 200_000;

/// The most memory that a decoder may take: an 8-bit RGBA picture at the pixel limit.
pub(super) const MAX_DECODED_BYTES: u64 = MAX_PIXELS * 4;

/// Refuses a size that is empty or past the limits, before anything of that size is made.
pub fn check_size(name: impl Display, width: u32, height: u32) -> Result<()> {
    match u64::from(width) * u64::from(height) {
        0 => Err(Error::input(name, format!("a picture of {width}x{height} has no pixels"))),
        pixels if pixels > MAX_PIXELS || width.max(height) > MAX_SIDE => {
            let limit = format!("{} million pixels and {MAX_SIDE} a side", MAX_PIXELS / 1_000_000);
            Err(Error::input(name, format!("{width}x{height} is past the limit of {limit}; compare a part of it")))
        }
        _ => Ok(()),
    }
}

pub(super) fn check_buffer(width: u32, height: u32, channels: usize, length: usize) -> Result<()> {
    check_size("picture", width, height)?;
    match width as usize * height as usize * channels {
        wanted if wanted == length => Ok(()),
        wanted => Err(Error::input("picture", format!("{width}x{height} takes {wanted} bytes, not {length}"))),
    }
}

pub(super) fn unreadable(name: impl Display, cause: ImageError) -> Error {
    match cause {
        ImageError::Unsupported(what) => {
            Error::input(name, format!("this kind of picture cannot be read ({what}); save it as PNG"))
        }
        cause => damaged(name, cause),
    }
}

pub(super) fn damaged(name: impl Display, cause: impl Display) -> Error {
    let cause = cause.to_string();
    Error::input(
        name,
        format!("the picture is damaged or cut off ({}); save it again", cause.trim().trim_end_matches('.')),
    )
}
