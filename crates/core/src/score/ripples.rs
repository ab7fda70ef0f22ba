//! Tells where a picture has been through lossy compression.
//!
//! It is decided place by place, since a photograph may have been saved again in a page whose text is identical.

use super::color::UNSEEN;
use crate::result::Rect;

/// How far around a place its noise is measured, in pixels: a block of JPEG's colour channels.
pub(super) const RADIUS: usize = 8;

/// The largest change in lightness that is taken for noise.
const FAINT: i32 = 12;

/// A place is noisy if one pixel in the first number has changed faintly, and one in the second each way. A new
/// colour changes pixels one way only, and a new outline changes few.
const NOISY_ONE_IN: (u64, u64) = (5, 24);

/// It is noisy too if one pixel in so many has an unseen ripple where the other side is flat. On white or black, the
/// ripples go only one way.
const RIPPLED_ONE_IN: u64 = 24;

/// Whether the lightness of the two sides in an area differs as compression makes it. `light` gives both at a place.
pub(super) fn is_noisy(area: Rect, light: impl Fn(i32, i32) -> [u8; 2]) -> bool {
    let (mut lighter, mut darker, mut rippled) = (0, 0, 0);
    for (x, y) in area.pixels() {
        let own @ [reference, candidate] = light(x, y);
        let change = i32::from(candidate) - i32::from(reference);
        lighter += u64::from((1..=FAINT).contains(&change));
        darker += u64::from((-FAINT..=-1).contains(&change));
        if (1..=i32::from(UNSEEN)).contains(&change.abs()) {
            let around = [light(x - 1, y), light(x + 1, y), light(x, y - 1), light(x, y + 1)];
            let is_flat = |side: usize| around.iter().all(|other| other[side] == own[side]);
            rippled += u64::from(is_flat(0) != is_flat(1));
        }
    }
    let all = area.area();
    (lighter + darker) * NOISY_ONE_IN.0 >= all && lighter.min(darker) * NOISY_ONE_IN.1 >= all
        || rippled * RIPPLED_ONE_IN >= all
}
