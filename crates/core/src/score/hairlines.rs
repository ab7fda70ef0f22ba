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
use crate::picture::Rgb;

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

/// How much more foreground rounding can give a rule, and the least cosine between the two foregrounds, which keeps their hue.
const MAX_ROUNDING: f32 = 2.1;
const SAME_HUE: f32 = 0.99;

/// The most cells of a patch that are read.
const SAMPLED_CELLS: usize = 24;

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
            |sign: i32| (3..=REACH).step_by(3).all(|step| is_hairline(x + sign * step * dx, y + sign * step * dy, way));
        is_hairline(x, y, way) && (goes_on(1) || goes_on(-1))
    };
    let samples = || patch.sample(mask, SAMPLED_CELLS).map(|(x, y, weight)| (x, y, u32::from(weight)));
    let spare = samples().map(|(.., weight)| weight).sum::<u32>() / 3;
    let mut others = samples().filter(|&(x, y, _)| !is_on_line(x, y, (1, 0)) && !is_on_line(x, y, (0, 1)));
    others.try_fold(spare, |spare, (.., weight)| spare.checked_sub(weight)).is_some()
}

/// Whether the candidate has a light line one pixel wide here, lighter than the reference is.
fn is_crack(pair: &Overlay, x: i32, y: i32, (dx, dy): Way) -> bool {
    let light = |half, step: i32| luma(pair.pixel(half, x + step * dy, y + step * dx));
    let own = light(Half::Candidate, 0);
    let around = [(Half::Candidate, -1), (Half::Candidate, 1), (Half::Reference, 0)];
    around.into_iter().all(|(half, step)| own.saturating_sub(light(half, step)) >= LIGHTER)
}

/// Whether both sides have a rule of one hue here, whose weights differ no more than rounding makes them.
fn is_rounded(pair: &Overlay, x: i32, y: i32, (dx, dy): Way) -> bool {
    let across = |half, step: i32| pair.pixel(half, x + step * dy, y + step * dx);
    let ground = |half| {
        let near = across(half, -GROUND);
        (distance(near, across(half, GROUND)) <= EVEN_GROUND).then_some(near)
    };
    let Some(own) = ground(Half::Reference) else { return false };
    let Some(other) = ground(Half::Candidate).filter(|&other| distance(own, other) <= 2) else { return false };
    let foreground = |half, ground: Rgb| {
        (1 - GROUND..GROUND).map(|step| across(half, step)).fold([0.0; 3], |foreground, pixel| {
            std::array::from_fn(|at| foreground[at] + f32::from(pixel[at]) - f32::from(ground[at]))
        })
    };
    let (reference_foreground, candidate_foreground) =
        (foreground(Half::Reference, own), foreground(Half::Candidate, other));
    let dot = |a: [f32; 3], b: [f32; 3]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let (a, b) = (
        dot(reference_foreground, reference_foreground).sqrt(),
        dot(candidate_foreground, candidate_foreground).sqrt(),
    );
    a.max(b) <= MAX_ROUNDING * a.min(b) && dot(reference_foreground, candidate_foreground) > SAME_HUE * a * b
}
