//! Image files in, upright sRGB pictures out.

use std::fmt::Display;
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, ImageResult};

use super::{MAX_PIXELS, Picture, check_size, profile};
use crate::error::{Error, Result};
use crate::files;

/// The most memory that a decoder may take: an 8-bit RGBA picture at the pixel limit.
const MAX_DECODED_BYTES: u64 = MAX_PIXELS * 4;

impl Picture {
    /// Reads a PNG, JPEG, WebP, GIF, BMP or TIFF file, whatever its extension, turned upright and converted to sRGB.
    ///
    /// # Errors
    /// When the file cannot be read, is damaged or cut off, or is past the limits.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::decode(&files::read(path)?, path.display())
    }

    /// Decodes an image file that is in memory; `name` is for errors.
    ///
    /// # Errors
    /// As for [`Picture::open`].
    pub fn decode(bytes: &[u8], name: impl Display) -> Result<Self> {
        let format = image::guess_format(bytes).map_err(|_| Error::input(&name, "not a picture of a known format"))?;
        if format == ImageFormat::Png
            && let Some(picture) = plain_png(bytes, &name)?
        {
            return Ok(picture);
        }
        if is_cut_off(bytes, format) {
            return Err(damaged(name, "it ends too early"));
        }
        let mut decoder = decoder(Cursor::new(bytes)).map_err(|cause| unreadable(&name, cause))?;
        let (width, height) = decoder.dimensions();
        check_size(&name, width, height)?;
        if decoder.total_bytes() > MAX_DECODED_BYTES {
            return Err(Error::input(name, "too large at this bit depth; save it with 8 bits a channel"));
        }
        let icc = decoder.icc_profile().ok().flatten();
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        let mut image = DynamicImage::from_decoder(decoder).map_err(|cause| unreadable(&name, cause))?;
        image.apply_orientation(orientation);
        let (width, height) = (image.width(), image.height());
        if image.color().has_alpha() {
            let mut rgba = image.into_rgba8().into_raw();
            profile::to_srgb(&mut rgba, 4, icc.as_deref());
            Self::from_rgba(width, height, &rgba)
        } else {
            let mut rgb = image.into_rgb8().into_raw();
            profile::to_srgb(&mut rgb, 3, icc.as_deref());
            Self::from_rgb(width, height, rgb)
        }
    }
}

/// The upright width and height of an image file, from its header.
pub(crate) fn dimensions(path: &Path) -> Result<(u32, u32)> {
    let mut decoder = decoder(BufReader::new(files::open(path)?)).map_err(|cause| unreadable(path.display(), cause))?;
    let (width, height) = decoder.dimensions();
    check_size(path.display(), width, height)?;
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let turned = matches!(decoder.orientation(), Ok(Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH));
    Ok(if turned { (height, width) } else { (width, height) })
}

fn decoder<'a>(file: impl BufRead + Seek + 'a) -> ImageResult<impl ImageDecoder + 'a> {
    ImageReader::new(file).with_guessed_format()?.into_decoder()
}

/// Decodes the kind of PNG that screenshots are straight into a picture, with no second buffer. Other kinds give `None`.
fn plain_png(bytes: &[u8], name: &dyn Display) -> Result<Option<Picture>> {
    let broken = |cause| damaged(name, cause);
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_ignore_text_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(broken)?.size();
    check_size(name, width, height)?;
    let mut reader = decoder.read_info().map_err(broken)?;
    let info = reader.info();
    if info.interlaced || info.trns.is_some() || info.icc_profile.is_some() || info.exif_metadata.is_some() {
        return Ok(None);
    }
    match reader.output_color_type() {
        (png::ColorType::Rgb, png::BitDepth::Eight) if reader.info().frame_control.is_none() => {
            let mut rgb = vec![0; width as usize * height as usize * 3];
            reader.next_frame(&mut rgb).map_err(broken)?;
            Picture::from_rgb(width, height, rgb).map(Some)
        }
        (png::ColorType::Rgba, png::BitDepth::Eight) if reader.info().frame_control.is_none() => {
            let mut picture = Picture::unfilled(width, height);
            for _ in 0..height {
                let row = reader.next_row().map_err(broken)?.ok_or_else(|| damaged(name, "rows are missing"))?;
                picture.push_rgba(row.data());
            }
            // Reading past the last row is what verifies the last chunk's checksum.
            reader.next_row().map_err(broken)?;
            Ok(Some(picture))
        }
        _ => Ok(None),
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

fn unreadable(name: impl Display, cause: ImageError) -> Error {
    match cause {
        ImageError::Unsupported(what) => {
            Error::input(name, format!("this kind of picture cannot be read ({what}); save it as PNG"))
        }
        cause => damaged(name, cause),
    }
}

fn damaged(name: impl Display, cause: impl Display) -> Error {
    let cause = cause.to_string();
    Error::input(
        name,
        format!("the picture is damaged or cut off ({}); save it again", cause.trim().trim_end_matches('.')),
    )
}
