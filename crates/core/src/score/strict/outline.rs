//! Finds outlines that gained or lost a few whole pixels: a squared corner, a dashed border, a lost full stop.
//!
//! A pixel counts when three things hold. It went most of the way between foreground and background, which
//! anti-aliasing does not do. The pixels around it changed in the same direction, whereas a shift takes on one side
//! what it gives on the other; or else the change is small and stands alone. And no forgiven shift of its surroundings explains it.

use super::tile::{REACH, Tile};

/// The least change in lightness, in levels. `#f3f4f6` on white is 11.
const MIN_CHANGE: i32 = 8;

/// The least change as a part of the contrast within [`CONTRAST_RADIUS`] pixels.
const MIN_STRENGTH: f32 = 0.45;
const CONTRAST_RADIUS: usize = 2;

/// From this length in pixels, a change that is one pixel thick is a line. Browsers round a border of a fractional
/// width to one row more or less, so a line counts only if it is longer than the side of an icon, and at full strength.
const MIN_LINE: usize = 5;
const MIN_LINE_STRENGTH: f32 = 0.9;

/// The most pixels of unchanged fine detail around an isolated change. With more, it may be one letter that was snapped.
const MAX_BYSTANDERS: usize = 6;

/// The least net change within [`NEIGHBORHOOD`] pixels, as a part of all change there.
const MIN_DIRECTION: f32 = 0.7;
const NEIGHBORHOOD: usize = 4;

/// The windows in which a shift is tried, as radii across and down. The long ones follow an edge past a nearby label.
const WINDOWS: [(usize, usize); 3] = [(4, 4), (REACH - 1, 3), (3, REACH - 1)];

/// The part of a window's squared difference that may remain at a shift which explains it.
const MAX_REMAINDER: f32 = 0.2;

/// The most pixels of a tile for which shifts are tried.
const MAX_TRIED: usize = 24;

/// The indices of the pixels whose outline changed.
pub(super) fn find(tile: &Tile, shift: usize) -> Vec<usize> {
    let changed = tile.indices().filter(|&index| tile.change(index).abs() >= MIN_CHANGE);
    let suspects: Vec<usize> = changed
        .filter(|&index| is_strong(tile, index) && (has_direction(tile, index) || is_isolated(tile, index)))
        .collect();
    let sampled = suspects.iter().copied().step_by(suspects.len().div_ceil(MAX_TRIED).max(1));
    let sampled = sampled.filter(|&index| !tile.looks_alike(index) && !tile.is_noisy(index));
    let (shifted, reshaped): (Vec<usize>, Vec<usize>) = sampled.partition(|&index| is_shifted(tile, index, shift));
    // Where a shifted edge ends or passes something else, no one shift fits a few of its pixels.
    let near = |index: usize, others: &[usize]| {
        let (x, y) = tile.place(index);
        let places = others.iter().map(|&other| tile.place(other));
        places.filter(|place| place.0.abs_diff(x).max(place.1.abs_diff(y)) <= 2 * REACH).count()
    };
    reshaped.iter().copied().filter(|&index| near(index, &reshaped) > near(index, &shifted)).collect()
}

fn is_strong(tile: &Tile, index: usize) -> bool {
    let window = tile.window(index, CONTRAST_RADIUS, CONTRAST_RADIUS);
    let levels = window.flat_map(|at| [tile.reference[0].data[at], tile.candidate[0].data[at]]);
    let (low, high) = levels.fold((255, 0), |(low, high), level| (level.min(low), level.max(high)));
    let strength = tile.change(index).abs() as f32 / f32::from(high - low);
    let follows = |at: usize| 2 * tile.change(at) / tile.change(index) > 0;
    let run = |step: usize| {
        let reach = |at: &dyn Fn(usize) -> usize| (1..REACH).take_while(|&far| follows(at(far * step))).count();
        1 + reach(&|offset| index - offset) + reach(&|offset| index + offset)
    };
    match [run(1), run(tile.stride())] {
        [length, 1] | [1, length] if length >= MIN_LINE => length > REACH + MIN_LINE && strength >= MIN_LINE_STRENGTH,
        _ => strength >= MIN_STRENGTH,
    }
}

/// Whether all the change around a pixel lies within [`REACH`], as at one corner or in one icon. Text that is drawn
/// differently changes letter after letter.
fn is_isolated(tile: &Tile, index: usize) -> bool {
    let (stride, reach) = (tile.stride(), REACH);
    let rows = [index - reach * stride, index + reach * stride].into_iter().flat_map(|at| tile.window(at, reach, 0));
    let columns = [index - reach, index + reach].into_iter().flat_map(|at| tile.window(at, 0, reach));
    let is_among_text =
        tile.window(index, reach - 1, reach - 1).filter(|&at| tile.change(at) == 0 && tile.is_detail(at)).count()
            > MAX_BYSTANDERS;
    !is_among_text && rows.chain(columns).all(|at| tile.change(at).abs() < MIN_CHANGE)
}

fn has_direction(tile: &Tile, index: usize) -> bool {
    let changes = tile.window(index, NEIGHBORHOOD, NEIGHBORHOOD).map(|at| tile.change(at));
    let (net, all) = changes.fold((0, 0), |(net, all), change| (net + change, all + change.abs()));
    (net * tile.change(index).signum()) as f32 >= MIN_DIRECTION * all as f32
}

/// Whether either side, shifted by whole or half pixels, becomes the other in some window around a pixel.
fn is_shifted(tile: &Tile, index: usize, shift: usize) -> bool {
    let (reference, candidate, stride) = (&tile.reference[0].data, &tile.candidate[0].data, tile.stride() as isize);
    // In half pixels, from where the tile has put the candidate.
    let steps = |offset: i32| -2 * (shift as isize + offset as isize)..=2 * (shift as isize - offset as isize);
    WINDOWS.iter().any(|&(across, down)| {
        let window = tile.window(index, across, down);
        let allowed = MAX_REMAINDER * window.clone().map(|at| (4 * tile.change(at)).pow(2)).sum::<i32>() as f32;
        let fits = |still: &[u8], moved: &[u8], dx: isize, dy: isize| {
            let taps = [(0, 0), (dx & 1, 0), (0, dy & 1), (dx & 1, dy & 1)];
            let taps = taps.map(|(right, below)| ((dy >> 1) + below) * stride + (dx >> 1) + right);
            let mut remainder = 0;
            window.clone().all(|at| {
                let shifted: i32 = taps.iter().map(|&tap| i32::from(moved[at.wrapping_add_signed(tap)])).sum();
                remainder += (shifted - 4 * i32::from(still[at])).pow(2);
                remainder as f32 <= allowed
            })
        };
        let mut shifts = steps(tile.offset.1).flat_map(|dy| steps(tile.offset.0).map(move |dx| (dx, dy)));
        shifts.any(|(dx, dy)| fits(reference, candidate, dx, dy) || fits(candidate, reference, -dx, -dy))
    })
}
