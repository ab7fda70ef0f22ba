//! Finds the patches that are the same thing in another place.

use rayon::prelude::*;

use super::color::{FULL, distance, ground, luma};
use super::cost::OTHER_PICTURE;
use super::differ::differ;
use super::overlay::{Half, Overlay};
use super::patches::Patch;
use super::plane::Plane;
use super::settings::Settings;
use super::simd::vectorised;
use crate::result::Rect;

/// How far a thing is looked for, across and down. Farther off, it is one thing missing and another extra.
const SEARCH: (i32, i32) = (320, 160);

/// How many of the costliest patches are looked for. Smaller ones are only tried at the offsets found for those.
const MAX_SEARCHES: usize = 24;

/// When none of so many of the costliest has moved, and they weigh as much as another picture, the search ends.
const FIRST_SEARCHES: usize = 6;

/// How many patches, and for each how many offsets, are tried at all.
const MAX_PATCHES: usize = 400;
const MAX_OFFSETS: usize = 6;

/// The edges sampled in a search, and the most of a patch that they are taken from.
const SAMPLES: usize = 24;
const SAMPLED: (i32, i32) = (256, 96);

/// The part of a patch's weight that may remain at an offset which explains it.
const REMAINDER: f64 = 0.1;

/// The rows of a patch that are tried at an offset in one go.
const BAND: i32 = 96;

/// The colour distance from which a pixel is a thing and not the ground around it.
const INK: u8 = 8;

/// Patches with one offset that lie this near are one thing.
const NEAR: i32 = 32;

/// Patches that one offset explains.
pub(super) struct Group {
    pub offset: (i32, i32),
    /// Around the thing's old place and its new one.
    pub rect: Rect,
    /// Indices into the patches.
    pub members: Vec<usize>,
}

/// Groups the patches that moved. `likely` are offsets to try in any case.
pub(super) fn find(
    pair: &Overlay,
    mask: &Plane,
    patches: &[Patch],
    likely: &[(i32, i32)],
    settings: Settings,
) -> Vec<Group> {
    let patches = &patches[..patches.len().min(MAX_PATCHES)];
    let search = |patches: &[Patch]| -> Vec<(i32, i32)> {
        let spots = patches.par_iter().filter(|patch| patch.is_spot && !patch.is_subtle);
        spots
            .filter_map(|patch| {
                search(pair, mask, patch).filter(|&offset| explains(pair, mask, patch, offset, settings))
            })
            .collect()
    };
    let (first, rest) = patches[..patches.len().min(MAX_SEARCHES)].split_at(patches.len().min(FIRST_SEARCHES));
    let mut found = search(first);
    if !found.is_empty() || first.iter().map(|patch| patch.cost).sum::<f64>() < OTHER_PICTURE {
        found.extend(search(rest));
    }
    let mut offsets: Vec<(i32, i32)> = Vec::new();
    // An offset also explains its neighbours, so one that is forgiven comes last, and never stands for one that is not.
    let is_forgiven = |offset: &(i32, i32)| settings.forgives(offset.0) && settings.forgives(offset.1);
    found.sort_by_key(is_forgiven);
    for offset in likely.iter().chain(&found) {
        let is_near = |known: &(i32, i32)| (known.0 - offset.0).abs() <= 1 && (known.1 - offset.1).abs() <= 1;
        if !offsets.iter().any(|known| is_near(known) && is_forgiven(known) == is_forgiven(offset)) {
            offsets.push(*offset);
        }
    }
    offsets.truncate(MAX_OFFSETS + likely.len());

    let (mut groups, mut taken) = (Vec::new(), vec![false; patches.len()]);
    for offset in offsets {
        let fits = |&index: &usize| {
            !taken[index] && !patches[index].is_subtle && explains(pair, mask, &patches[index], offset, settings)
        };
        let members: Vec<usize> = (0..patches.len()).into_par_iter().filter(fits).collect();
        for group in gather(patches, members, offset) {
            if group.members.iter().any(|&index| patches[index].is_spot)
                && (likely.contains(&offset) || is_conserved(pair, mask, patches, &group))
            {
                group.members.iter().for_each(|&index| taken[index] = true);
                groups.push(group);
            }
        }
    }
    groups
}

/// The offset at which the candidate best shows the reference's strongest edges in this patch, if it shows them.
fn search(pair: &Overlay, mask: &Plane, patch: &Patch) -> Option<(i32, i32)> {
    let first = patch.cells.iter().min_by_key(|cell| (cell.y / SAMPLED.1, cell.x))?;
    let sampled = first.grown(SAMPLED.0, SAMPLED.1).intersection(patch.rect);
    let light = |x, y| luma(pair.pixel(Half::Reference, x, y));
    let mut edges: Vec<[(i32, i32); 2]> = Vec::new();
    for (left, y, row) in mask.rows_in(sampled) {
        for (x, _) in (left..).zip(row).filter(|(_, weight)| **weight > 0) {
            let neighbours = [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)];
            let across = neighbours.into_iter().find(|&(nx, ny)| light(nx, ny).abs_diff(light(x, y)) >= 2 * INK);
            edges.extend(across.map(|neighbour| [(x, y), neighbour]));
        }
    }
    let samples: Vec<(i32, i32)> =
        edges.iter().step_by(edges.len().div_ceil(SAMPLES).max(1)).flatten().copied().collect();
    let contrast: u32 = samples
        .chunks(2)
        .map(|edge| u32::from(light(edge[0].0, edge[0].1).abs_diff(light(edge[1].0, edge[1].1))))
        .sum();

    let window = sampled.grown(SEARCH.0 + 1, SEARCH.1 + 1);
    let [candidate, ..] = pair.planes(Half::Candidate, window);
    let samples: Vec<(usize, u8)> = samples
        .iter()
        .map(|&(x, y)| {
            ((y - SEARCH.1 - window.y) as usize * candidate.width + (x - SEARCH.0 - window.x) as usize, light(x, y))
        })
        .collect();
    let mut best = (contrast * 7 / 8, 0, None);
    let mut sums = vec![0u16; 2 * SEARCH.0 as usize + 1];
    for dy in -SEARCH.1..=SEARCH.1 {
        sums.fill(0);
        let rows = &candidate.data[(dy + SEARCH.1) as usize * candidate.width..];
        let least = vectorised!({
            for &[(start, value), (other_start, other_value)] in samples.as_chunks().0 {
                for ((sum, one), other) in sums.iter_mut().zip(&rows[start..]).zip(&rows[other_start..]) {
                    *sum = sum.wrapping_add(u16::from(one.abs_diff(value)) + u16::from(other.abs_diff(other_value)));
                }
            }
            let mut least = u16::MAX;
            for &sum in &sums {
                least = least.min(sum);
            }
            least
        });
        if u32::from(least) <= best.0 {
            for (dx, &sum) in (-SEARCH.0..).zip(&sums) {
                // Among offsets that fit about as well, as along a straight edge or in a list, the nearest wins.
                let far = (dx.abs() + dy.abs()) as u32;
                best = best.min((u32::from(sum) + far * contrast / 1024, far, Some((dx, dy))));
            }
        }
    }
    best.2.filter(|&offset| offset != (0, 0))
}

/// Whether what the reference has in this patch is `offset` farther on in the candidate, and what the candidate has
/// here came from `offset` back.
fn explains(pair: &Overlay, mask: &Plane, patch: &Patch, (dx, dy): (i32, i32), settings: Settings) -> bool {
    let ground = ground(patch.rect, |x, y| pair.pixel(Half::Reference, x, y));
    let is_foreground = |half, x, y| distance(pair.pixel(half, x, y), ground) >= INK;
    // Most offsets fail at once on the bare pixels, which costs far less than the forgiving comparison.
    let (mut here, mut there) = (0, 0);
    for (x, y, _) in patch.sample(mask, 16) {
        let (reference_color, candidate_color) = (pair.pixel(Half::Reference, x, y), pair.pixel(Half::Candidate, x, y));
        let onward = if is_foreground(Half::Reference, x, y) {
            distance(reference_color, pair.pixel(Half::Candidate, x + dx, y + dy))
        } else {
            0
        };
        let back = if is_foreground(Half::Candidate, x, y) {
            distance(candidate_color, pair.pixel(Half::Reference, x - dx, y - dy))
        } else {
            0
        };
        (here, there) =
            (here + u64::from(distance(reference_color, candidate_color)), there + u64::from(onward.max(back)));
    }
    if there * 5 > here * 3 {
        return false;
    }
    // Band by band, so that a large patch which the offset does not explain is given up early.
    let mut spare = patch.cost * f64::from(FULL) * REMAINDER;
    let mut cells: Vec<&Rect> = patch.cells.iter().collect();
    cells.sort_unstable_by_key(|cell| cell.y);
    cells.chunk_by(|a, b| a.y / BAND == b.y / BAND).all(|cells| {
        let area = cells.iter().fold(Rect::default(), |area, cell| area.union(**cell));
        let onward = differ(pair, area, (dx, dy), settings).weight;
        let back = differ(pair, area.moved(-dx, -dy), (dx, dy), settings).weight;
        for (left, y, row) in cells.iter().flat_map(|cell| mask.rows_in(**cell)) {
            for (x, _) in (left..).zip(row).filter(|(_, weight)| **weight > 0) {
                let left = |plane: &Plane, half| {
                    Some(plane.get(x - area.x, y - area.y)).filter(|&left| left > 0 && is_foreground(half, x, y))
                };
                spare -= f64::from(left(&onward, Half::Reference).max(left(&back, Half::Candidate)).unwrap_or(0));
            }
        }
        spare >= 0.0
    })
}

/// Joins patches that lie near each other, or that are the two ends of one move.
fn gather(patches: &[Patch], members: Vec<usize>, (dx, dy): (i32, i32)) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for index in members {
        let mut group = Group { offset: (dx, dy), rect: patches[index].rect, members: vec![index] };
        // The two edges that a filled shape leaves may be any distance apart along the move.
        let reach = (if dy == 0 { i32::MAX / 4 } else { NEAR }, if dx == 0 { SEARCH.1 * 4 } else { NEAR });
        let touches = |a: Rect, b: Rect| {
            [a.grown(reach.0, NEAR), a.grown(NEAR, reach.1), a.moved(dx, dy), a.moved(-dx, -dy)]
                .iter()
                .any(|a| a.overlaps(b))
        };
        while let Some(near) = groups.iter().position(|other| touches(group.rect, other.rect)) {
            let other = groups.swap_remove(near);
            group.rect = group.rect.union(other.rect);
            group.members.extend(other.members);
        }
        groups.push(group);
    }
    groups
}

/// Whether as much was gained as was lost. A lost icon is also found an offset away, where its twin is.
fn is_conserved(pair: &Overlay, mask: &Plane, patches: &[Patch], group: &Group) -> bool {
    let (mut net, mut all) = ([0i64; 3], 0);
    for (x, y, _) in group.members.iter().flat_map(|&index| patches[index].pixels(mask)) {
        let (reference_color, candidate_color) = (pair.pixel(Half::Reference, x, y), pair.pixel(Half::Candidate, x, y));
        for channel in 0..3 {
            net[channel] += i64::from(reference_color[channel]) - i64::from(candidate_color[channel]);
            all += i64::from(reference_color[channel].abs_diff(candidate_color[channel]));
        }
    }
    net.iter().map(|net| net.abs()).sum::<i64>() * 3 <= all
}
