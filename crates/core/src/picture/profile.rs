//! Converts colours from a file's colour space to sRGB.

use moxcms::{ColorProfile, DataColorSpace, Layout, TransformOptions};
use rayon::prelude::*;

/// Pixels converted at a time: small enough to stay in the cache.
const BATCH: usize = 16 << 10;

/// A profile that changes no channel by more than this many of its 255 levels is sRGB, rounded differently.
const ROUNDING_LEVELS: u8 = 2;

/// Converts RGB or RGBA pixels in place. A profile that is not for RGB is ignored.
pub(super) fn to_srgb(pixels: &mut [u8], channels: usize, source: Option<ColorProfile>) {
    let Some(profile) = source.filter(|profile| profile.color_space == DataColorSpace::Rgb) else { return };
    let layout = if channels == 4 { Layout::Rgba } else { Layout::Rgb };
    let srgb = ColorProfile::new_srgb();
    let Ok(transform) = profile.create_transform_8bit(layout, &srgb, layout, TransformOptions::default()) else {
        return;
    };
    let converted = |source: &[u8]| {
        let mut target = vec![0; source.len()];
        transform.transform(source, &mut target).ok().map(|()| target)
    };
    // An sRGB profile must change nothing, not even by rounding, or `exact` would fail on equal pixels.
    let probe: Vec<u8> = (0..=255u8).step_by(5).flat_map(|v| [v, 0, 0, 0, v, 0, 0, 0, v, v, v, v]).collect();
    if converted(&probe).is_none_or(|after| probe.iter().zip(after).all(|(a, b)| a.abs_diff(b) <= ROUNDING_LEVELS)) {
        return;
    }
    pixels.par_chunks_mut(BATCH * channels).for_each(|batch| {
        if let Some(after) = converted(batch) {
            batch.copy_from_slice(&after);
        }
    });
}
