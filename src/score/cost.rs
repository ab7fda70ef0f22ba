//! Costs that several stages share. A cost is counted in wholly different pixels.

/// The part of its weight that misplaced content costs at the least distance, and the part that it rises towards. The
/// second stays below 1, so that misplaced content costs less than lost content.
const MISPLACED_SHARE: (f64, f64) = (0.2, 0.75);

/// The distance, in pixels, at which the cost is halfway between those two.
const HALFWAY_DISTANCE: f64 = 20.0;

/// From this cost the candidate may be an unrelated picture, so the search for moved content ends early.
pub(super) const OTHER_PICTURE: f64 = 500_000.0;

/// The part of its weight that content costs when it is `distance` pixels out of place.
pub(super) fn misplaced(distance: f64) -> f64 {
    let (least, most) = MISPLACED_SHARE;
    least + (most - least) * distance / (distance + HALFWAY_DISTANCE)
}
