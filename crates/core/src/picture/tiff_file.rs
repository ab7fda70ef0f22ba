//! What TIFF needs beyond the `image` crate: pages after the first, palettes, and grey with alpha or few bits.

use std::fmt::Display;
use std::io::{Cursor, Read, Seek};

use image::metadata::Orientation;
use image::{DynamicImage, GrayAlphaImage, RgbImage};
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{PhotometricInterpretation, Tag};
use tiff::{ColorType, TiffError, TiffResult};

use super::limits::{MAX_DECODED_BYTES, check_size, damaged};
use crate::error::{Error, Result};

/// A comparison of more pages than this would take hours.
const MAX_PAGES: usize = 10_000;

/// The bits of `NewSubfileType` that mark a thumbnail and a transparency mask. Neither is a page.
const NOT_A_PAGE: u32 = 0b101;

/// The value of `ExtraSamples` for alpha by which the colour is already multiplied, and for alpha by which it is not.
const PREMULTIPLIED: u16 = 1;
const STRAIGHT: u16 = 2;

/// What a page's directory says about it.
pub(super) struct Header {
    pub size: (u32, u32),
    pub orientation: Orientation,
    icc: Option<Vec<u8>>,
    /// Where the directory is in the file.
    offset: u64,
    /// All red values, then all green, then all blue.
    palette: Option<Vec<u16>>,
}

/// One page, ready to decode.
pub(super) struct TiffPage {
    /// A copy of the file that starts at this page.
    pub file: Vec<u8>,
    pub orientation: Orientation,
    pub icc: Option<Vec<u8>>,
    palette: Option<Vec<u16>>,
}

/// The header of every page. There is at least one.
pub(super) fn headers(file: impl Read + Seek, name: &dyn Display) -> Result<Vec<Header>> {
    let failed = |cause| refusal(name, cause);
    let (mut decoder, mut headers) = (Decoder::new(file).map_err(failed)?, Vec::new());
    loop {
        let kind: u32 = decoder.find_tag_unsigned(Tag::NewSubfileType).map_err(failed)?.unwrap_or(0);
        if kind & NOT_A_PAGE == 0 || headers.is_empty() && !decoder.more_images() {
            headers.push(header(&mut decoder).map_err(failed)?);
        }
        if headers.len() > MAX_PAGES {
            return Err(Error::input(name, format!("it is past the limit of {MAX_PAGES} pages; split it")));
        }
        if !decoder.more_images() {
            return Ok(headers);
        }
        decoder.next_image().map_err(failed)?;
    }
}

fn header(decoder: &mut Decoder<impl Read + Seek>) -> TiffResult<Header> {
    let has_palette = decoder.find_tag_unsigned(Tag::PhotometricInterpretation)?
        == Some(PhotometricInterpretation::RGBPalette.to_u16());
    let orientation = decoder.find_tag_unsigned(Tag::Orientation).ok().flatten().and_then(Orientation::from_exif);
    Ok(Header {
        size: decoder.dimensions()?,
        orientation: orientation.unwrap_or(Orientation::NoTransforms),
        icc: decoder.get_tag_u8_vec(Tag::IccProfile).ok(),
        offset: decoder.ifd_pointer().map_or(0, |pointer| pointer.0),
        palette: has_palette.then(|| decoder.get_tag_u16_vec(Tag::ColorMap)).transpose()?,
    })
}

/// Page `index`, counted from 0.
pub(super) fn page(bytes: &[u8], index: usize, name: &dyn Display) -> Result<TiffPage> {
    let header = headers(Cursor::new(bytes), name)?.into_iter().nth(index);
    let header = header.ok_or_else(|| damaged(name, format_args!("page {} is missing", index + 1)))?;
    check_size(name, header.size.0, header.size.1)?;
    let file = starting_at(bytes, &header).ok_or_else(|| damaged(name, "a directory lies outside the file"))?;
    Ok(TiffPage { file, orientation: header.orientation, icc: header.icc, palette: header.palette })
}

/// A copy of the file whose first directory is that of `header`, because `image` reads only the first. A palette page
/// is relabelled as grey, because `tiff` refuses palettes but can decompress their indices.
fn starting_at(bytes: &[u8], header: &Header) -> Option<Vec<u8>> {
    let number = |value: u64, width: usize| match bytes.starts_with(b"II") {
        true => value.to_le_bytes()[..width].to_vec(),
        false => value.to_be_bytes()[8 - width..].to_vec(),
    };
    // BigTIFF has 64-bit offsets and counts. An entry is a tag and a type of 2 bytes each, then a count and a value.
    let (offset_bytes, count_bytes) = if bytes.get(2..4)? == number(43, 2) { (8, 8) } else { (4, 2) };
    let mut file = bytes.to_vec();
    file.get_mut(offset_bytes..2 * offset_bytes)?.copy_from_slice(&number(header.offset, offset_bytes));
    if header.palette.is_some() {
        let entries = file.get_mut(usize::try_from(header.offset).ok()?.checked_add(count_bytes)?..)?;
        let tag = number(Tag::PhotometricInterpretation.to_u16().into(), 2);
        let entry = entries.chunks_exact_mut(4 + 2 * offset_bytes).find(|entry| entry.starts_with(&tag))?;
        let value = entry[4 + offset_bytes..].iter_mut().find(|byte| **byte != 0)?;
        *value = PhotometricInterpretation::BlackIsZero.to_u16() as u8;
    }
    Some(file)
}

impl TiffPage {
    /// The pixels of a page of a kind that `image` refuses. For any other kind, `None`.
    pub(super) fn expanded(&self, name: &dyn Display) -> Result<Option<DynamicImage>> {
        let failed = |cause| refusal(name, cause);
        let mut limits = Limits::default();
        limits.decoding_buffer_size = usize::try_from(MAX_DECODED_BYTES).unwrap_or(usize::MAX);
        let mut decoder = Decoder::new(Cursor::new(&self.file)).map_err(failed)?.with_limits(limits);
        let (width, height) = decoder.dimensions().map_err(failed)?;
        let image = match (decoder.colortype().map_err(failed)?, &self.palette) {
            (ColorType::Gray(bits @ (1 | 2 | 4 | 8)), Some(palette)) => {
                let colors = palette.len() / 3;
                let color = |index: u8| {
                    let channel = |plane: usize| {
                        palette.get(plane * colors + usize::from(index)).map(|value: &u16| value.to_be_bytes()[0])
                    };
                    [0, 1, 2].map(|plane| channel(plane).unwrap_or(0))
                };
                let rgb = unpacked(&bytes(&mut decoder).map_err(failed)?, width, bits).flat_map(color).collect();
                RgbImage::from_raw(width, height, rgb).map(Into::into)
            }
            (_, Some(_)) => return Err(unsupported(name, "a palette with alpha or more than 256 colours")),
            (ColorType::Gray(bits @ (2 | 4)), None) => {
                let step = 255 / ((1 << bits) - 1);
                let samples = bytes(&mut decoder).map_err(failed)?;
                let rgb = unpacked(&samples, width, bits).flat_map(|level| [level * step; 3]).collect();
                RgbImage::from_raw(width, height, rgb).map(Into::into)
            }
            (ColorType::Multiband { bit_depth: 8 | 16, num_samples: 2 }, None) => {
                GrayAlphaImage::from_raw(width, height, gray_with_alpha(&mut decoder).map_err(failed)?).map(Into::into)
            }
            _ => return Ok(None),
        };
        image.map(Some).ok_or_else(|| unsupported(name, "its samples are not interleaved unsigned integers"))
    }
}

/// The samples of the current page, reduced to 8 bits. Samples of fewer bits stay packed.
fn bytes(decoder: &mut Decoder<impl Read + Seek>) -> TiffResult<Vec<u8>> {
    Ok(match decoder.read_image()? {
        DecodingResult::U8(samples) => samples,
        DecodingResult::U16(samples) => samples.into_iter().map(|sample| (sample >> 8) as u8).collect(),
        _ => Vec::new(),
    })
}

/// One value for each pixel, from rows of `bits` a pixel that each start at a whole byte.
fn unpacked(rows: &[u8], width: u32, bits: u8) -> impl Iterator<Item = u8> {
    let (width, bits) = (width as usize, usize::from(bits));
    rows.chunks_exact((width * bits).div_ceil(8))
        .flat_map(move |row| (0..width).map(move |x| row[x * bits / 8] << (x * bits % 8) >> (8 - bits)))
}

/// Pairs of grey and alpha, not premultiplied. A second sample that is not declared to be alpha is ignored.
fn gray_with_alpha(decoder: &mut Decoder<impl Read + Seek>) -> TiffResult<Vec<u8>> {
    let meaning = decoder.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?.and_then(|all| all.first().copied());
    let mut samples = bytes(decoder)?;
    for [gray, alpha] in samples.as_chunks_mut().0 {
        match meaning {
            Some(STRAIGHT) => {}
            Some(PREMULTIPLIED) => *gray = (u16::from(*gray) * 255 / u16::from(*alpha).max(1)).min(255) as u8,
            _ => *alpha = 255,
        }
    }
    Ok(samples)
}

fn refusal(name: &dyn Display, cause: TiffError) -> Error {
    match cause {
        TiffError::UnsupportedError(what) => unsupported(name, what),
        cause => damaged(name, cause),
    }
}

fn unsupported(name: &dyn Display, what: impl Display) -> Error {
    Error::input(name, format!("this kind of TIFF cannot be read ({what}); save it as PNG"))
}
