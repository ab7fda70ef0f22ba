//! Forgives the cracks that a forgiven shift opens.
//!
//! Two dark boxes that meet on a fraction of a pixel, or that a shift parts by one, let the white page through as a
//! hairline. On its own that cannot be told from an added border, so it is forgiven only where much else has shifted.

use super::color::luma;
use super::pair::{Half, Pair};
use super::patches::Patch;
use super::plane::Plane;

/// From this many tiles with forgiven differences, much has shifted.
pub(super) const SHIFTED_TILES: usize = 12;

/// The length of the shortest crack, and how far on either side of a pixel it must go on: farther than any letter.
const LENGTH: u32 = 40;
const REACH: i32 = 12;

/// How much lighter a crack is than both its sides.
const LIGHTER: u8 = 6;

/// Whether a patch is mostly long, light lines one pixel wide that only the candidate has.
pub(super) fn is_crack(pair: &Pair, mask: &Plane, patch: &Patch) -> bool {
    if patch.rect.width.max(patch.rect.height) < LENGTH {
        return false;
    }
    let is_ridge = |half, x: i32, y: i32, (dx, dy): (i32, i32)| {
        let light = |x, y| luma(pair.pixel(half, x, y));
        light(x, y).saturating_sub(light(x - dy, y - dx).max(light(x + dy, y + dx))) >= LIGHTER
    };
    let is_on_line = |x: i32, y: i32, along @ (dx, dy): (i32, i32)| {
        let goes_on = |way: i32| {
            (0..=REACH)
                .step_by(3)
                .all(|step| is_ridge(Half::Candidate, x + way * step * dx, y + way * step * dy, along))
        };
        (goes_on(1) || goes_on(-1)) && !is_ridge(Half::Reference, x, y, along)
    };
    let (mut on_lines, mut all) = (0, 0);
    for (x, y, weight) in patch.sample(mask, 64) {
        all += u32::from(weight);
        on_lines += if is_on_line(x, y, (1, 0)) || is_on_line(x, y, (0, 1)) { u32::from(weight) } else { 0 };
    }
    on_lines * 3 >= all * 2
}
