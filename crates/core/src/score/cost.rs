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

#[cfg(test)]
mod tests {
    #[test]
    fn misplaced_content_costs_more_with_distance_and_less_than_lost_content() {
        let costs = [2.0, 20.0, 200.0, 20_000.0].map(super::misplaced);
        assert!(costs.is_sorted_by(|a, b| a < b) && costs[0] > 0.0 && costs[3] < 1.0, "{costs:?}");
    }
}
