//! Forgives the hairlines that depend on where an edge falls between pixels.
//!
//! Two dark boxes that meet on a fraction of a pixel, or that a shift parts by one, let the white page through as a
//! crack. Another rasteriser rounds a rule of 1.2 pixels up to 2. On their own these cannot be told from an added or
//! heavier border, so they are forgiven only where much else has shifted.

use super::color::{distance, luma};
use super::evidence::Noise;
use super::overlay::{Half, Overlay};
use super::patches::Patch;
use super::plane::Plane;

/// From this many tiles with forgiven differences, much has shifted.
pub(super) const SHIFTED_TILES: usize = 12;

/// The length of the shortest hairline, and how far to one side of a pixel it must go on: farther than a letter's stem.
const LENGTH: u32 = 28;
const REACH: i32 = 12;

/// How much lighter a crack is than both its sides.
const LIGHTER: u8 = 6;

/// How far from a rule its ground is read, and how much the two sides of that ground may differ.
const GROUND: i32 = 4;
const EVEN_GROUND: u8 = 8;

/// How much more ink rounding can give a rule, and the least cosine between the two inks, which keeps their hue.
const MOST_ROUNDING: f32 = 2.1;
const SAME_HUE: f32 = 0.99;

/// Across or down.
type Way = (i32, i32);

/// Whether a patch is mostly cracks in the candidate or, between two rasterisers, rules of another weight.
pub(super) fn are_all_of(patch: &Patch, pair: &Overlay, mask: &Plane, noise: Noise) -> bool {
    if patch.rect.width.max(patch.rect.height) < LENGTH {
        return false;
    }
    let is_hairline = |x, y, way| is_crack(pair, x, y, way) || noise == Noise::Rough && is_rounded(pair, x, y, way);
    let is_on_line = |x: i32, y: i32, way @ (dx, dy): Way| {
        let goes_on =
            |sign: i32| (0..=REACH).step_by(3).all(|step| is_hairline(x + sign * step * dx, y + sign * step * dy, way));
        goes_on(1) || goes_on(-1)
    };
    let (mut on_lines, mut all) = (0, 0);
    for (x, y, weight) in patch.sample(mask, 64) {
        all += u32::from(weight);
        on_lines += if is_on_line(x, y, (1, 0)) || is_on_line(x, y, (0, 1)) { u32::from(weight) } else { 0 };
    }
    on_lines * 3 >= all * 2
}

/// Whether the candidate has a light line one pixel wide here, lighter than the reference is.
fn is_crack(pair: &Overlay, x: i32, y: i32, (dx, dy): Way) -> bool {
    let light = |half, step: i32| luma(pair.pixel(half, x + step * dy, y + step * dx));
    let around = [light(Half::Candidate, -1), light(Half::Candidate, 1), light(Half::Reference, 0)];
    around.iter().all(|&other| light(Half::Candidate, 0).saturating_sub(other) >= LIGHTER)
}

/// Whether both sides have a rule of one hue here, whose weights differ no more than rounding makes them.
fn is_rounded(pair: &Overlay, x: i32, y: i32, (dx, dy): Way) -> bool {
    let ink = |half| {
        let across = |step: i32| pair.pixel(half, x + step * dy, y + step * dx);
        let ground = across(-GROUND);
        let channel =
            |at: usize| (1 - GROUND..GROUND).map(|step| f32::from(across(step)[at]) - f32::from(ground[at])).sum();
        (distance(ground, across(GROUND)) <= EVEN_GROUND).then(|| (ground, std::array::from_fn::<f32, 3, _>(channel)))
    };
    let Some(((ground, ours), (other_ground, theirs))) = ink(Half::Reference).zip(ink(Half::Candidate)) else {
        return false;
    };
    let dot = |a: [f32; 3], b: [f32; 3]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let (a, b) = (dot(ours, ours).sqrt(), dot(theirs, theirs).sqrt());
    distance(ground, other_ground) <= 2 && a.max(b) <= MOST_ROUNDING * a.min(b) && dot(ours, theirs) > SAME_HUE * a * b
}
