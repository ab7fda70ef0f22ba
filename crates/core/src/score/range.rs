//! The first look: is a colour anywhere near its place on the other side?
//!
//! Both sides are blurred. A pixel is unexplained when, in either direction, it lies outside the range of the other
//! side's nearby values by more than a tolerance. That forgives shifts, anti-aliasing and compression noise, and
//! finds wrong colours and lost or added things. It is nearly blind inside small text, which `shape` is for.

use super::color::UNSEEN;
use super::plane::{Plane, peak};
use super::simd::vectorised;

/// Tolerances on flat ground. A one-pixel `#eee` line on white is 8 once blurred, and must still be found.
const LIGHT_TOLERANCE: u8 = 6;
const CHROMA_TOLERANCE: u8 = 4;

/// The most by which resampling takes a pixel out of range: a black line on white, at its corners.
const MAX_RESAMPLING_EXCESS: u8 = 48;

/// How far strong edges mask noise around them. JPEG rings through a block of 8.
pub(super) const MASKING_RADIUS: usize = 4;

/// A tint below the tolerances counts where it fills a square of this radius, as noise never does.
const TINT_RADIUS: usize = 3;

/// What the first look makes of a tile.
pub(super) struct FirstLook {
    /// By how much each pixel is unexplained.
    pub excess: Plane,
    /// Not 0 inside an even tint.
    pub tint: Plane,
    /// Both sides' blurred lightness.
    pub light: [Plane; 2],
    /// The difference between those, with no shift.
    pub gap: Plane,
    /// The greater of the two sides' contrasts in lightness around each pixel.
    pub contrast: Plane,
}

pub(super) fn look(reference: &[Plane; 3], candidate: &[Plane; 3], shift: usize) -> FirstLook {
    let light = [reference[0].blurred(1), candidate[0].blurred(1)];
    let contrasts = [contrast(&light[0]), contrast(&light[1])];
    // Only an edge that both sides have masks anything: a lost one must not hide itself.
    let shared = contrasts[0].zip(&contrasts[1], u8::min);

    let mut beyond = outside(&light[0], &light[1], shift);
    if shift > 0 && (LIGHT_TOLERANCE + 1..=MAX_RESAMPLING_EXCESS).contains(&inner_peak(&beyond, shift)) {
        // A shift by half a pixel spreads a thin line over two, at half its depth.
        beyond = beyond.zip(&outside(&resampled(&light[0]), &light[1], shift), u8::min);
        beyond = beyond.zip(&outside(&light[0], &resampled(&light[1]), shift), u8::min);
    }
    let mut tint = beyond.zip(&beyond, |beyond, _| beyond.saturating_sub(UNSEEN));
    let mut excess = beyond.zip(&shared, |beyond, shared| beyond.saturating_sub(LIGHT_TOLERANCE + shared / 16));
    for channel in 1..3 {
        // Grey on grey has no colour to differ in.
        if reference[channel].zip(&candidate[channel], u8::abs_diff).peak() < UNSEEN {
            continue;
        }
        // The wider blur averages out the fringes of subpixel text and of subsampled JPEG.
        let (a, b) = (reference[channel].blurred(1).blurred(2), candidate[channel].blurred(1).blurred(2));
        let beyond = outside(&a, &b, shift);
        tint = tint.zip(&beyond, |tint, beyond| tint.max(beyond.saturating_sub(UNSEEN - 1)));
        if beyond.peak() <= CHROMA_TOLERANCE {
            continue;
        }
        // Subsampling also drains up to half the colour from a thin line.
        let colorful = contrast(&a).zip(&contrast(&b), u8::min);
        let masked = shared.zip(&colorful, |light, colorful| light / 32 + light / 64 + colorful / 2);
        let over = beyond.zip(&masked, |beyond, masked| beyond.saturating_sub(CHROMA_TOLERANCE + masked));
        // A step in these channels looks about twice as large as one in lightness.
        excess = excess.zip(&over, |excess, over| excess.max(over.saturating_add(over)));
    }
    let gap = light[0].zip(&light[1], u8::abs_diff);
    FirstLook { excess, gap, tint: tint.lowest(TINT_RADIUS), light, contrast: contrasts[0].zip(&contrasts[1], u8::max) }
}

/// A plane as blurred as a shift by half a pixel leaves it, but in its place.
fn resampled(plane: &Plane) -> Plane {
    plane.zip(&plane.blurred(1), u8::midpoint)
}

/// The greatest value outside the rim that the filters leave.
fn inner_peak(plane: &Plane, shift: usize) -> u8 {
    let rim = shift as i32 + 2;
    vectorised!(plane.rows_in(plane.rect().grown(-rim, -rim)).fold(0, |most, (.., row)| most.max(peak(row))))
}

fn contrast(plane: &Plane) -> Plane {
    plane.highest(MASKING_RADIUS).zip(&plane.lowest(MASKING_RADIUS), u8::saturating_sub)
}

/// How far either side lies outside the other's range within `shift`.
fn outside(a: &Plane, b: &Plane, shift: usize) -> Plane {
    beyond(a, b, shift).zip(&beyond(b, a, shift), u8::max)
}

/// How far `values` lie outside the nearby range of `other`, widened by 5/16 of itself: another rasteriser draws the
/// same stroke up to that much heavier or lighter.
fn beyond(values: &Plane, other: &Plane, shift: usize) -> Plane {
    let (mut low, mut high) = (other.lowest(shift.max(1)), other.highest(shift.max(1)));
    let mut out = high.zip(&low, |high, low| ((u16::from(high.saturating_sub(low)) * 5) >> 4) as u8);
    if shift == 0 {
        (low, high) = (other.clone(), other.clone());
    }
    let sides = values.data.iter().zip(&low.data).zip(&high.data);
    vectorised!(for (out, ((&value, &low), &high)) in out.data.iter_mut().zip(sides) {
        *out = value.saturating_sub(high).max(low.saturating_sub(value)).saturating_sub(*out);
    });
    out
}
