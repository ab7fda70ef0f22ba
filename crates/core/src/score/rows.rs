//! Aligns the rows of two pictures, so that one wrong margin does not make everything below it differ.
//!
//! A row is summed up by how much it changes from the row above, in strips. Backgrounds then have no energy and can be
//! lost or added for nothing. Likely offsets are proposed block by block, and the cheapest path through them is found
//! as in a text diff. Time is linear in the height.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;

use super::color::{FULL, UNSEEN, weigh};
use super::plane::Plane;
use super::simd::vectorised;
use crate::picture::Picture;

/// The width of a strip in pixels: narrow enough to tell lines of text apart, wide enough to ignore anti-aliasing.
const STRIP: usize = 16;

/// The most rows in a block that proposes an offset: a line or two of text.
const BLOCK: usize = 32;

/// How far from the last offset, and from the difference in height, a block is looked for.
const SEARCH: i32 = 600;

/// The most offsets that a path can use.
const MAX_OFFSETS: usize = 64;

/// What a change of offset costs: about a quarter of a small icon's energy.
const SEAM_COST: u64 = 400;

/// The most rows that a path leaves its offset for to follow one of several columns: a heading or a few lines.
const DETOUR: i32 = 96;

/// A glance reads one row in so many: a prime, so that it keeps step with no line height.
const GLANCE: usize = 7;

/// Reference rows that lie `offset` lower in the candidate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    pub rows: Range<i32>,
    pub offset: i32,
}

/// The stretches of the reference that have a partner, from top to bottom in both pictures.
pub(super) fn align(reference: &Picture, candidate: &Picture) -> Vec<Stretch> {
    let width = reference.width().min(candidate.width()) as usize;
    let (reference, candidate) = rayon::join(|| Profile::of(reference, width), || Profile::of(candidate, width));
    let stretches = cheapest_path(&reference, &candidate, &propose(&reference, &candidate));
    straightened(fill_gaps(stretches, &reference, &candidate), &reference, &candidate)
}

/// About the weight of all that differs, with nothing forgiven, when the rows are laid as `stretches` say.
pub(super) fn sampled_difference(reference: &Picture, candidate: &Picture, stretches: &[Stretch]) -> f64 {
    let rows: Vec<(i32, i32)> =
        stretches.iter().flat_map(|stretch| stretch.rows.clone().map(|y| (y, y + stretch.offset))).collect();
    let weight = |weights: &mut Vec<u8>, &(y, partner): &(i32, i32)| {
        weigh(reference.row(y as usize), candidate.row(partner as usize), weights);
        weights.iter().map(|&weight| u64::from(weight)).sum::<u64>()
    };
    let row = || vec![0; reference.width().min(candidate.width()) as usize];
    let sum: u64 = rows.par_iter().step_by(GLANCE).with_min_len(BLOCK).map_init(row, weight).sum();
    (sum * GLANCE as u64) as f64 / f64::from(FULL)
}

/// Where both sides have rows to spare between two stretches, lays them over each other, from the end that suits them.
fn fill_gaps(mut stretches: Vec<Stretch>, reference: &Profile, candidate: &Profile) -> Vec<Stretch> {
    let (height, growth) = (reference.height(), candidate.height() - reference.height());
    stretches.insert(0, Stretch { rows: 0..0, offset: 0 });
    stretches.push(Stretch { rows: height..height, offset: growth });
    for below in 1..stretches.len() {
        let (end, upper) = (stretches[below - 1].rows.end, stretches[below - 1].offset);
        let (start, lower) = (stretches[below].rows.start, stretches[below].offset);
        let spare = (start - end).min(start + lower - end - upper);
        let shared = |rows: Range<i32>, offset| {
            rows.map(|y| reference.energy(y..y + 1).min(candidate.energy(y + offset..y + offset + 1))).sum::<u64>()
        };
        if shared(end..end + spare, upper) >= shared(start - spare..start, lower) {
            stretches[below - 1].rows.end += spare;
        } else {
            stretches[below].rows.start -= spare;
        }
    }
    stretches.retain(|stretch| !stretch.rows.is_empty());
    stretches.dedup_by(|below, above| {
        let goes_on = above.offset == below.offset && above.rows.end == below.rows.start;
        above.rows.end = if goes_on { below.rows.end } else { above.rows.end };
        goes_on
    });
    stretches
}

/// Takes out short detours to another offset that cut through content. They follow one column at the expense of the one
/// beside it, so what they follow is a single thing that moved, and the rows did not.
fn straightened(stretches: Vec<Stretch>, reference: &Profile, candidate: &Profile) -> Vec<Stretch> {
    let cut = |pair: &[Stretch]| {
        let (end, start) = (pair[0].rows.end, pair[1].rows.start);
        reference.energy(end..start) + candidate.energy(end + pair[0].offset..start + pair[1].offset)
    };
    let mut path: Vec<Stretch> = Vec::new();
    for stretch in stretches {
        let left = path.iter().rposition(|above| above.offset == stretch.offset);
        let left = left.filter(|&left| stretch.rows.start - path[left].rows.end <= DETOUR);
        let end = stretch.rows.end;
        path.push(stretch);
        if let Some(left) = left.filter(|&left| path[left..].windows(2).map(cut).sum::<u64>() > SEAM_COST) {
            path.truncate(left + 1);
            path[left].rows.end = end;
        }
    }
    path
}

struct Profile {
    strips: Plane,
    /// The energy of all rows above each row.
    above: Vec<u64>,
}

impl Profile {
    fn of(picture: &Picture, width: usize) -> Self {
        let mut strips = Plane::new(width.div_ceil(STRIP), picture.height() as usize);
        strips.data.par_chunks_mut(strips.width).enumerate().skip(1).with_min_len(BLOCK).for_each(|(y, out)| {
            let (row, above) = (picture.row(y)[..width].as_flattened(), picture.row(y - 1)[..width].as_flattened());
            if row != above {
                vectorised!(changes(row, above, out));
            }
        });
        let mut above = vec![0];
        for row in strips.data.chunks(strips.width) {
            above.push(above[above.len() - 1] + row.iter().map(|&energy| u64::from(energy)).sum::<u64>());
        }
        Self { strips, above }
    }

    fn height(&self) -> i32 {
        self.above.len() as i32 - 1
    }

    #[inline(always)]
    fn energy(&self, rows: Range<i32>) -> u64 {
        self.above[rows.end as usize] - self.above[rows.start as usize]
    }

    /// How much `rows` differ from the other's rows `offset` lower.
    #[inline(always)]
    fn gap(&self, other: &Self, rows: Range<i32>, offset: i32) -> u64 {
        let (width, length) = (self.strips.width, rows.len() * self.strips.width);
        let strips = &self.strips.data[rows.start as usize * width..][..length];
        let mut sum = 0;
        for (&a, &b) in strips.iter().zip(&other.strips.data[(rows.start + offset) as usize * width..][..length]) {
            sum += (i32::from(a) - i32::from(b)).unsigned_abs();
        }
        sum.into()
    }
}

/// The change in each strip, under a square root so that faint lines have a say beside black text.
#[inline(always)]
fn changes(row: &[u8], above: &[u8], out: &mut [u8]) {
    let strip = |row: &[u8], above: &[u8]| {
        let mut sum = 0u16;
        for (a, b) in row.iter().zip(above) {
            sum += u16::from(a.abs_diff(*b).saturating_sub(UNSEEN));
        }
        (2.0 * f32::from(sum).sqrt()) as u8
    };
    let ((whole, rest), (whole_above, rest_above)) =
        (row.as_chunks::<{ STRIP * 3 }>(), above.as_chunks::<{ STRIP * 3 }>());
    for ((out, row), above) in out.iter_mut().zip(whole).zip(whole_above) {
        *out = strip(row, above);
    }
    if let Some(last) = out.get_mut(whole.len()) {
        *last = strip(rest, rest_above);
    }
}

/// The offsets at which blocks of the reference are found in the candidate, rising.
fn propose(reference: &Profile, candidate: &Profile) -> Vec<i32> {
    let growth = candidate.height() - reference.height();
    let mut votes = BTreeMap::from([(0, u64::MAX), (growth, u64::MAX)]);
    let (mut last, mut top) = (0, 0);
    while top < reference.height() {
        let rows = (top..reference.height()).take(BLOCK).take_while(|&y| reference.energy(y..y + 1) > 0).count() as i32;
        let block = top..top + rows;
        top += rows.max(1);
        let energy = reference.energy(block.clone());
        if energy < SEAM_COST {
            continue;
        }
        // Unrelated lines of text differ by about half their energy.
        let (mut best, mut least) = (None, energy * 2 / 5);
        for index in 0..4 * SEARCH {
            let around = if index % 2 == 0 { last } else { growth };
            let offset = around + if index & 2 == 0 { index / 4 } else { -(index / 4) - 1 };
            let (start, end) = (block.start + offset, block.end + offset);
            let is_twice = index % 2 == 1 && (offset - last).abs() < SEARCH;
            if is_twice
                || start < 0
                || end > candidate.height()
                || candidate.energy(start..end).abs_diff(energy) >= least
            {
                continue;
            }
            let gap = reference.gap(candidate, block.clone(), offset);
            if gap < least {
                (best, least) = (Some(offset), gap);
                if gap <= energy / 50 {
                    break;
                }
            }
        }
        if let Some(offset) = best {
            let vote = votes.entry(offset).or_default();
            *vote = vote.saturating_add(energy - 2 * least);
            last = offset;
        }
    }
    let mut ranked: Vec<(i32, u64)> = votes.into_iter().collect();
    ranked.sort_by_key(|&(_, vote)| std::cmp::Reverse(vote));
    let mut offsets: Vec<i32> = ranked.into_iter().take(MAX_OFFSETS).map(|(offset, _)| offset).collect();
    offsets.sort_unstable();
    offsets
}

/// How a path reached a row at an offset.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    /// It opened a seam here.
    Start,
    /// It skipped candidate rows, coming from the next lower offset.
    Added,
    /// It skipped reference rows, coming from the next higher offset.
    Lost,
}

/// The cheapest way to a row at an offset: with the rows above matched, and inside a seam.
#[derive(Clone, Copy)]
struct Node {
    matched: u64,
    seam: u64,
    step: Step,
    /// Whether `matched` comes from closing the seam rather than from the row above.
    closes: bool,
}

fn cheapest_path(reference: &Profile, candidate: &Profile, offsets: &[i32]) -> Vec<Stretch> {
    const NEVER: u64 = u64::MAX / 2;
    // Skipping is a little cheaper than matching content with nothing, so a seam falls where the content is.
    let skip = |profile: &Profile, rows: Range<i32>| profile.energy(rows.clone()) * 15 / 16 + rows.len() as u64 / 4;
    let (count, height) = (offsets.len(), reference.height());
    let at = |y: i32, lane: usize| y as usize * count + lane;
    let mut nodes = vec![Node { matched: NEVER, seam: NEVER, step: Step::Start, closes: false }; at(height + 1, 0)];
    for y in 0..=height {
        for (lane, &offset) in offsets.iter().enumerate() {
            if y + offset < 0 || y + offset > candidate.height() {
                continue;
            }
            let mut matched = if y == 0 && offset == 0 { 0 } else { NEVER };
            if y > 0 && y + offset > 0 {
                let (reference_energy, candidate_energy) =
                    (reference.energy(y - 1..y), candidate.energy(y + offset - 1..y + offset));
                let gap = if reference_energy + candidate_energy == 0 {
                    0
                } else {
                    reference.gap(candidate, y - 1..y, offset)
                };
                // Unlike rows still cost a little less than rows skipped, so changed text is laid over its original.
                matched = nodes[at(y - 1, lane)].matched
                    + (reference_energy + candidate_energy - reference_energy.min(candidate_energy) / 2).min(2 * gap);
            }
            let mut best = (matched + SEAM_COST, Step::Start);
            if let Some(&lower) = lane.checked_sub(1).map(|lower| &offsets[lower]).filter(|&lower| y + lower >= 0) {
                let cost = nodes[at(y, lane - 1)].seam + skip(candidate, y + lower..y + offset);
                best = if cost < best.0 { (cost, Step::Added) } else { best };
            }
            if let Some(from) = offsets.get(lane + 1).map(|higher| y - (higher - offset)).filter(|&from| from >= 0) {
                let cost = nodes[at(from, lane + 1)].seam + skip(reference, from..y);
                best = if cost < best.0 { (cost, Step::Lost) } else { best };
            }
            nodes[at(y, lane)] =
                Node { matched: matched.min(best.0), seam: best.0, step: best.1, closes: best.0 <= matched };
        }
    }

    let growth = candidate.height() - height;
    let (mut y, mut lane) = (height, offsets.partition_point(|&offset| offset < growth));
    if nodes[at(y, lane)].matched >= NEVER {
        return vec![Stretch { rows: 0..height.min(candidate.height()), offset: 0 }];
    }
    let mut stretches = Vec::new();
    loop {
        let end = y;
        while y > 0 && !nodes[at(y, lane)].closes {
            y -= 1;
        }
        if y < end {
            stretches.push(Stretch { rows: y..end, offset: offsets[lane] });
        }
        if !nodes[at(y, lane)].closes {
            stretches.reverse();
            return stretches;
        }
        loop {
            match nodes[at(y, lane)].step {
                Step::Start => break,
                Step::Added => lane -= 1,
                Step::Lost => (y, lane) = (y - (offsets[lane + 1] - offsets[lane]), lane + 1),
            }
        }
    }
}
