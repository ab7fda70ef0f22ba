//! What PNG needs beyond the `image` crate: a fast path for screenshots, and the chunks that declare a colour space.

use std::fmt::Display;
use std::io::Cursor;

use moxcms::{Chromaticity, CicpProfile, ColorPrimaries, ColorProfile, MatrixCoefficients, curve_from_gamma};
use png::{BitDepth, ColorType, Info, ScaledFloat};

use super::limits::{check_size, damaged};
use super::planes::Planes;
use crate::error::Result;

/// The display gamma that stands for sRGB, and the fraction by which Chromium lets a file's gamma differ from it.
const SRGB_GAMMA: f32 = 2.2;
const GAMMA_TOLERANCE: f32 = 0.05;

/// The x and y of white, red, green and blue in sRGB, as a `cHRM` chunk stores them.
const SRGB_CHROMATICITIES: [[u32; 2]; 4] = [[31270, 32900], [64000, 33000], [30000, 60000], [15000, 6000]];

type Reader<'a> = png::Reader<Cursor<&'a [u8]>>;

/// Reads the chunks that come before the pixels.
pub(super) fn open<'a>(bytes: &'a [u8], name: &dyn Display) -> Result<Reader<'a>> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_ignore_text_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(|cause| damaged(name, cause))?.size();
    check_size(name, width, height)?;
    decoder.read_info().map_err(|cause| damaged(name, cause))
}

/// Whether this is 8-bit RGB or RGBA with nothing else to apply, as screenshots are.
pub(super) fn is_plain(reader: &Reader) -> bool {
    let info = reader.info();
    let has_extras = info.trns.is_some() || info.icc_profile.is_some() || info.exif_metadata.is_some();
    let is_rgb = matches!(reader.output_color_type(), (ColorType::Rgb | ColorType::Rgba, BitDepth::Eight));
    is_rgb && !has_extras && !info.interlaced && info.frame_control.is_none()
}

/// Decodes a file that [`is_plain`] straight into planes, with no second buffer.
pub(super) fn decode_plain(mut reader: Reader, name: &dyn Display) -> Result<Planes> {
    let broken = |cause| damaged(name, cause);
    let (width, height) = reader.info().size();
    if reader.output_color_type().0 == ColorType::Rgb {
        let mut rgb = vec![0; width as usize * height as usize * 3];
        reader.next_frame(&mut rgb).map_err(broken)?;
        return Ok(Planes::opaque(width, height, rgb));
    }
    let mut planes = Planes::unfilled(width, height);
    for _ in 0..height {
        let row = reader.next_row().map_err(broken)?.ok_or_else(|| damaged(name, "rows are missing"))?;
        planes.push_rgba(row.data());
    }
    // Reading past the last row is what verifies the last chunk's checksum.
    reader.next_row().map_err(broken)?;
    Ok(planes)
}

/// The colour space that `cICP`, or `gAMA` with `cHRM`, declares. As in a browser, `cICP` overrides an ICC profile,
/// which like `sRGB` overrides `gAMA`.
pub(super) fn color_profile(info: &Info) -> Option<ColorProfile> {
    from_code_points(info).or_else(|| from_gamma(info).filter(|_| info.icc_profile.is_none() && info.srgb.is_none()))
}

fn from_code_points(info: &Info) -> Option<ColorProfile> {
    let points = info.coding_independent_code_points.filter(|points| points.is_video_full_range_image)?;
    Some(ColorProfile::new_from_cicp(CicpProfile {
        color_primaries: points.color_primaries.try_into().ok()?,
        transfer_characteristics: points.transfer_function.try_into().ok()?,
        matrix_coefficients: MatrixCoefficients::Identity,
        full_range: true,
    }))
}

fn from_gamma(info: &Info) -> Option<ColorProfile> {
    let gamma = info.gama_chunk.map(ScaledFloat::into_value).filter(|stored| *stored > 0.0)?.recip();
    let points = info.chrm_chunk.map(|chunk| [chunk.white, chunk.red, chunk.green, chunk.blue]);
    let points = points.filter(|all| all.map(|(x, y)| [x.into_scaled(), y.into_scaled()]) != SRGB_CHROMATICITIES);
    // Image editors label plain sRGB with its gamma and its chromaticities, so a cropped screenshot has both. Chromium
    // then darkens shadows by up to 9 levels; here such a file stays equal to the screenshot that it was cut from.
    if points.is_none() && (SRGB_GAMMA / gamma - 1.0).abs() <= GAMMA_TOLERANCE {
        return None;
    }
    let mut profile = ColorProfile::new_srgb();
    profile.cicp = None;
    if let Some(points) = points {
        let [white, red, green, blue] = points.map(|(x, y)| Chromaticity::new(x.into_value(), y.into_value()));
        profile.update_rgb_colorimetry(white.to_xyyb(), ColorPrimaries { red, green, blue });
    }
    [profile.red_trc, profile.green_trc, profile.blue_trc] = [(); 3].map(|()| Some(curve_from_gamma(gamma)));
    Some(profile)
}
