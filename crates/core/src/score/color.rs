//! Colour as the eye takes it: lightness, and two opponent channels that it resolves less finely.
//!
//! The space is Y'CbCr on gamma-encoded values. Its steps are close to even for the small differences that decide a
//! verdict, and it converts in a few integer operations; Oklab needs three cube roots a pixel.

use palette::color_difference::Ciede2000;
use palette::{IntoColor, Lab, Srgb};

use super::simd::vectorised;
use crate::picture::Rgb;
use crate::result::Rect;

/// The largest difference in a channel that is never seen: rounding in colour management, or dithering.
pub const UNSEEN: u8 = 3;

/// The CIEDE2000 difference below which two colours look the same. It is just under the usual limit of 1, so that a
/// surface of `#fafafa` still differs from a white one.
const JUST_NOTICEABLE: f32 = 0.95;

/// The largest [`distance`] between two colours that look the same. Saturated greens come nearest to it.
pub(super) const MAX_ALIKE_DISTANCE: u8 = 40;

/// The distance at which a difference has about half of its full weight.
const HALF_WEIGHT: f32 = 40.0;

/// The weight of one wholly different pixel.
pub const FULL: u8 = 255;

#[inline(always)]
pub fn luma([red, green, blue]: Rgb) -> u8 {
    ((77 * u16::from(red) + 150 * u16::from(green) + 29 * u16::from(blue) + 128) >> 8) as u8
}

/// Lightness, blue against yellow, and red against green, the last two around 128.
#[inline(always)]
pub(super) fn opponent(color: Rgb) -> [u8; 3] {
    let light = luma(color);
    let chroma = |channel: u8, gain: i16| (128 + (((i16::from(channel) - i16::from(light)) * gain + 64) >> 7)) as u8;
    [light, chroma(color[2], 71), chroma(color[0], 90)]
}

/// How far apart two colours look, from 0 to 255, which is black against white.
#[inline(always)]
pub fn distance(a: Rgb, b: Rgb) -> u8 {
    let (a, b) = (opponent(a), opponent(b));
    let (light, blue, red) = (a[0].abs_diff(b[0]), a[1].abs_diff(b[1]), a[2].abs_diff(b[2]));
    let chroma = blue.max(red).saturating_add(blue.min(red) / 2);
    light.max(chroma).saturating_add(light.min(chroma) / 2)
}

/// Whether a person could not tell two colours apart. [`distance`] overrates steps between saturated colours, but
/// this costs a hundred times as much.
pub(super) fn look_alike(a: Rgb, b: Rgb) -> bool {
    let lab = |color: Rgb| -> Lab { Srgb::from(color).into_linear::<f32>().into_color() };
    distance(a, b) <= MAX_ALIKE_DISTANCE && lab(a).difference(lab(b)) < JUST_NOTICEABLE
}

/// How much a pixel counts that is `distance` off. It rises steeply, since a wrong colour is wrong however far off,
/// and it never stops rising, so that a nearer colour always scores lower.
#[inline(always)]
pub fn weight(distance: u8) -> u8 {
    let distance = f32::from(distance.saturating_sub(UNSEEN));
    let top = f32::from(255 - UNSEEN);
    let weight = distance * (f32::from(FULL) * (top + HALF_WEIGHT) / top) / (distance + HALF_WEIGHT);
    // Adding 2^23 leaves the rounded value in the low bits. A cast would do, but its range check is not vectorised.
    (weight + 8_388_608.0).to_bits() as u8
}

/// The weight of the difference between two rows, pixel by pixel.
pub(super) fn weigh(a: &[Rgb], b: &[Rgb], out: &mut [u8]) {
    vectorised!(for ((out, &[a0, a1, a2]), &[b0, b1, b2]) in out.iter_mut().zip(a).zip(b) {
        *out = weight(distance([a0, a1, a2], [b0, b1, b2]));
    });
}

/// The distance of each pixel of a row from one colour.
pub fn distances(row: &[Rgb], color: Rgb, out: &mut [u8]) {
    vectorised!(for (out, &[red, green, blue]) in out.iter_mut().zip(row) {
        *out = distance([red, green, blue], color);
    });
}

/// How many pixels of a row are at least `least` from one colour.
pub fn count_distant(row: &[Rgb], color: Rgb, least: u8) -> usize {
    vectorised!({
        let mut count = 0;
        for &[red, green, blue] in row {
            count += u32::from(distance([red, green, blue], color) >= least);
        }
        count as usize
    })
}

/// The largest difference in any channel of two rows.
#[inline(always)]
pub(super) fn largest_step(a: &[Rgb], b: &[Rgb]) -> u8 {
    let mut largest = 0;
    for (a, b) in a.as_flattened().iter().zip(b.as_flattened()) {
        largest = largest.max(a.abs_diff(*b));
    }
    largest
}

/// The commonest of some colours; among equals, the lightest.
pub fn commonest(colors: impl IntoIterator<Item = Rgb>) -> Option<Rgb> {
    let mut colors: Vec<Rgb> = colors.into_iter().collect();
    colors.sort_unstable_by_key(|&[red, green, blue]| u32::from_be_bytes([0, green, red, blue]));
    colors.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0])
}

/// The commonest colour just outside a rectangle.
pub fn ground(rect: Rect, pixel: impl Fn(i32, i32) -> Rgb) -> Rgb {
    let ring = rect.grown(2, 2);
    let step = ((ring.width + ring.height) as usize / 64).max(1);
    let across = (ring.x..ring.right()).step_by(step).flat_map(|x| [(x, ring.y), (x, ring.bottom() - 1)]);
    let down = (ring.y..ring.bottom()).step_by(step).flat_map(|y| [(ring.x, y), (ring.right() - 1, y)]);
    commonest(across.chain(down).map(|(x, y)| pixel(x, y))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weight_runs_from_nothing_to_full_and_never_falls() {
        let weights: Vec<u8> = (0..=255).map(weight).collect();
        assert_eq!((weights[usize::from(UNSEEN)], weights[255]), (0, FULL));
        assert!(weights.is_sorted());
    }

    #[test]
    fn colours_look_alike_by_perception_and_not_by_their_numbers() {
        assert!(look_alike([0, 255, 0], [32, 255, 0]));
        assert!(!look_alike([255; 3], [250; 3]) && !look_alike([128; 3], [128, 128, 134]));
    }

    #[test]
    fn the_most_saturated_colours_stay_in_range() {
        assert!(opponent([0, 0, 255])[1] > 250 && opponent([255, 255, 0])[1] < 5);
        assert!(opponent([255, 0, 0])[2] > 250 && opponent([0, 255, 255])[2] < 5);
    }
}
