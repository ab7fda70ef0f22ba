//! Forgives a thing that has shifted by a pixel among things that have not, where no one shift fits a whole window.

use std::collections::HashSet;

use super::color::{UNSEEN, distance, luma};
use super::overlay::{Half, Overlay};
use super::patches::Patch;
use super::plane::Plane;
use crate::result::Rect;

/// How far from a sliver the shifted detail is read, in pixels. The first ones are its anti-aliased rim.
const NEAR: std::ops::RangeInclusive<i32> = 2..=5;

/// The part of the difference beside a sliver that may remain after the shift.
const MAX_REMAINDER: f64 = 0.2;

/// The colour distance from which a pixel is not explained.
const WRONG: u8 = 16;

/// The most pixels of a thing that has moved whole which may fit no shift.
const MAX_BLENDED: usize = 8;

/// How far a line is followed beyond a patch, in pixels. Where it crosses a letter, moving it bares more than it covers.
const LINE_REACH: i32 = 16;

/// A sliver is curved if it spreads over more than so many shifts both ways.
const MIN_BEND: u32 = 4;

/// The most cells of a patch that are read.
const SAMPLED_CELLS: usize = 24;

/// Whether a patch is no more than something that has shifted by up to `shift`, or the sliver that this has bared.
pub(super) fn explains(patch: &Patch, pair: &Overlay, mask: &Plane, shift: i32) -> bool {
    let offsets =
        (-shift..=shift).flat_map(|dy| (-shift..=shift).map(move |dx| (dx, dy))).filter(|offset| *offset != (0, 0));
    if offsets.clone().any(|offset| has_moved_whole(patch, pair, offset)) {
        return true;
    }
    let longest = 8 * shift as usize * (patch.rect.width + patch.rect.height) as usize;
    // A straight sliver cannot be told from a border that was added, and that pushed the picture along.
    let is_bent = patch.rect.width.min(patch.rect.height) > MIN_BEND * shift as u32;
    if !is_bent || patch.cells.len() < 3 {
        return shift > 0 && patch.is_subtle && patch.rect.area() == 1;
    }
    let samples: Vec<(i32, i32)> = patch.sample(mask, SAMPLED_CELLS).map(|(x, y, _)| (x, y)).collect();
    let mut ways = offsets
        .flat_map(|offset| [(Half::Reference, Half::Candidate, offset), (Half::Candidate, Half::Reference, offset)]);
    ways.any(|(from, to, offset)| is_bared(&samples, pair, [from, to], offset))
        && patch.pixels(mask).nth(longest).is_none()
        && !is_one_line(patch, mask)
}

/// Whether one row or one column holds half of the difference.
fn is_one_line(patch: &Patch, mask: &Plane) -> bool {
    let Rect { x: left, y: top, width, height } = patch.rect;
    let (mut rows, mut columns) = (vec![0; height as usize], vec![0; width as usize]);
    for (x, y, weight) in patch.pixels(mask) {
        rows[(y - top) as usize] += u64::from(weight);
        columns[(x - left) as usize] += u64::from(weight);
    }
    let all: u64 = rows.iter().sum();
    rows.iter().chain(&columns).any(|line| 2 * line >= all)
}

/// Whether every pixel that differs has come from `offset` back or gone that far on, and as much was gained as lost. A
/// thicker line or a squarer corner only gains.
fn has_moved_whole(patch: &Patch, pair: &Overlay, (dx, dy): (i32, i32)) -> bool {
    let [reference, candidate] = [Half::Reference, Half::Candidate].map(|half| move |x, y| pair.pixel(half, x, y));
    let is_same = |a, b| distance(a, b) <= UNSEEN;
    let is_explained = |(x, y): (i32, i32), looks_around: bool| {
        let (before, after) = (reference(x, y), candidate(x, y));
        // What the thing has bared is a blend of the colours that were around it.
        let is_bared = || {
            (0..3).all(|channel| {
                let around =
                    || Rect { x, y, width: 1, height: 1 }.grown(4, 4).pixels().map(|(x, y)| reference(x, y)[channel]);
                around().any(|level| level <= after[channel].saturating_add(UNSEEN))
                    && around().any(|level| level >= after[channel].saturating_sub(UNSEEN))
            })
        };
        is_same(before, after)
            || is_same(after, reference(x - dx, y - dy))
            || is_same(before, candidate(x + dx, y + dy)) && (!looks_around || is_bared())
    };
    // Where the thing touches another, their anti-aliased rims blend.
    let spare = (patch.cost as usize / 16).min(MAX_BLENDED);
    let has_too_many = |looks_around: bool| {
        let places = patch.cells.iter().flat_map(|cell| cell.pixels());
        places.filter(|place| !is_explained(*place, looks_around)).nth(spare).is_some()
    };
    // Looking around takes most of the time, and few patches get that far.
    if has_too_many(false) || has_too_many(true) {
        return false;
    }
    let (mut net, mut all) = (0, 0);
    let along =
        |cell: &Rect| if cell.width >= cell.height { cell.grown(LINE_REACH, 0) } else { cell.grown(0, LINE_REACH) };
    let places: HashSet<_> =
        patch.cells.iter().flat_map(|cell| along(cell).grown(dx.abs(), dy.abs()).pixels()).collect();
    for (x, y) in places {
        let change = i64::from(luma(candidate(x, y))) - i64::from(luma(reference(x, y)));
        (net, all) = (net + change, all + change.abs());
    }
    all > 0 && 4 * net.abs() <= all
}

/// Whether what `from` has at these places lies `offset` farther on in `to`, and so does the detail beyond them. An
/// added line looks like a bared sliver but for that.
fn is_bared(places: &[(i32, i32)], pair: &Overlay, [from, to]: [Half; 2], (dx, dy): (i32, i32)) -> bool {
    let gap = |(x, y): (i32, i32), (dx, dy): (i32, i32)| {
        f64::from(distance(pair.pixel(from, x, y), pair.pixel(to, x + dx, y + dy)))
    };
    // A sliver is one shift thick: all that is left of the patch is what the shift brought there.
    let is_wrong = |&&(x, y): &&(i32, i32)| gap((x, y), (0, 0)).min(gap((x - dx, y - dy), (dx, dy))) > f64::from(WRONG);
    let is_thick = |&&(x, y): &&(i32, i32)| is_wrong(&&(x + 2 * dx, y + 2 * dy));
    if places.iter().filter(is_wrong).filter(is_thick).nth(places.len() / 16).is_some() {
        return false;
    }
    let (mut still, mut moved, mut with_detail) = (0.0, 0.0, 0);
    for &(x, y) in places {
        let beyond = || NEAR.map(move |step| (x + step * dx.signum(), y + step * dy.signum()));
        let own: f64 = beyond().map(|place| gap(place, (0, 0))).sum();
        (still, moved) = (still + own, moved + beyond().map(|place| gap(place, (dx, dy))).sum::<f64>());
        with_detail += usize::from(own > 0.0);
    }
    2 * with_detail >= places.len() && moved <= MAX_REMAINDER * still
}
