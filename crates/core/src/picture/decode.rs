//! Image files in, upright sRGB pixels out.

use std::fmt::Display;
use std::io::{BufRead, Cursor, Seek};

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use moxcms::ColorProfile;

use super::limits::{MAX_DECODED_BYTES, check_size, damaged, unreadable};
use super::planes::Planes;
use super::{png_file, profile, tiff_file};
use crate::error::{Error, Result};

/// A page as its file stores it.
struct Stored {
    image: DynamicImage,
    orientation: Orientation,
    icc: Option<Vec<u8>>,
}

/// The format that a file's first bytes announce. `image` decodes BigTIFF, but does not know its signature.
pub fn format_of(bytes: &[u8]) -> Option<ImageFormat> {
    let is_big_tiff = bytes.starts_with(b"II+\0") || bytes.starts_with(b"MM\0+");
    image::guess_format(bytes).ok().or(is_big_tiff.then_some(ImageFormat::Tiff))
}

/// Decodes page `index`, counted from 0. Only TIFF has more than one.
pub(super) fn page(bytes: &[u8], index: usize, name: &dyn Display) -> Result<Planes> {
    let format = format_of(bytes).ok_or_else(|| Error::input(name, "not a picture of a known format"))?;
    if is_cut_off(bytes, format) {
        return Err(damaged(name, "it ends too early"));
    }
    match format {
        ImageFormat::Png => {
            let png = png_file::open(bytes, name)?;
            let profile = png_file::color_profile(png.info());
            if profile.is_none() && png_file::is_plain(&png) {
                return png_file::decode_plain(png, name);
            }
            Ok(upright_srgb(read(bytes, format, name)?, profile))
        }
        ImageFormat::Tiff => {
            let page = tiff_file::page(bytes, index, name)?;
            let stored = match page.expanded(name)? {
                Some(image) => Stored { image, orientation: page.orientation, icc: page.icc },
                None => read(&page.file, format, name)?,
            };
            Ok(upright_srgb(stored, None))
        }
        _ => Ok(upright_srgb(read(bytes, format, name)?, None)),
    }
}

/// The upright width and height of each page of an image file, from its headers.
pub fn page_sizes(mut file: impl BufRead + Seek, name: &dyn Display) -> Result<Vec<(u32, u32)>> {
    let format = format_of(file.fill_buf().map_err(|cause| damaged(name, cause))?);
    let stored = if format == Some(ImageFormat::Tiff) {
        tiff_file::headers(file, &name)?.into_iter().map(|header| (header.size, header.orientation)).collect()
    } else {
        let reader = ImageReader::new(file).with_guessed_format().map_err(|cause| damaged(name, cause))?;
        let mut decoder = reader.into_decoder().map_err(|cause| unreadable(name, cause))?;
        vec![(decoder.dimensions(), decoder.orientation().unwrap_or(Orientation::NoTransforms))]
    };
    let upright = |((width, height), orientation)| {
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        check_size(name, width, height)?;
        let is_turned = matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
        Ok(if is_turned { (height, width) } else { (width, height) })
    };
    stored.into_iter().map(upright).collect()
}

fn read(bytes: &[u8], format: ImageFormat, name: &dyn Display) -> Result<Stored> {
    let mut decoder =
        ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(|cause| unreadable(name, cause))?;
    let (width, height) = decoder.dimensions();
    check_size(name, width, height)?;
    if decoder.total_bytes() > MAX_DECODED_BYTES {
        return Err(Error::input(name, "too large at this bit depth; save it with 8 bits a channel"));
    }
    let icc = decoder.icc_profile().ok().flatten();
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let image = DynamicImage::from_decoder(decoder).map_err(|cause| unreadable(name, cause))?;
    Ok(Stored { image, orientation, icc })
}

/// `declared` is a colour space that takes precedence over the file's ICC profile.
fn upright_srgb(Stored { mut image, orientation, icc }: Stored, declared: Option<ColorProfile>) -> Planes {
    // Browsers ignore a damaged profile too.
    let source = declared.or_else(|| ColorProfile::new_from_slice(&icc?).ok());
    image.apply_orientation(orientation);
    let (width, height) = (image.width(), image.height());
    if image.color().has_alpha() {
        let mut rgba = image.into_rgba8().into_raw();
        profile::to_srgb(&mut rgba, 4, source);
        Planes::from_rgba(width, height, &rgba)
    } else {
        let mut rgb = image.into_rgb8().into_raw();
        profile::to_srgb(&mut rgb, 3, source);
        Planes::opaque(width, height, rgb)
    }
}

/// Whether a file is cut off, for the formats whose decoders would fill in the rest and report nothing.
fn is_cut_off(bytes: &[u8], format: ImageFormat) -> bool {
    match (format, bytes) {
        (ImageFormat::Jpeg, [_, _, segments @ ..]) => !jpeg_ends(segments),
        (ImageFormat::WebP, [_, _, _, _, a, b, c, d, rest @ ..]) => {
            rest.len() + 1 < u32::from_le_bytes([*a, *b, *c, *d]) as usize
        }
        _ => false,
    }
}

/// Whether an end marker follows the first scan. The segments before it are skipped: a thumbnail has its own marker.
fn jpeg_ends(mut rest: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    loop {
        rest = match rest {
            [0xff, START_OF_SCAN, ..] => return rest.windows(2).rev().any(|marker| marker == [0xff, 0xd9]),
            [0xff, 0xc0..=0xfe, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([*high, *low]))..).unwrap_or_default()
            }
            [_, after @ ..] => after,
            [] => return false,
        }
    }
}
