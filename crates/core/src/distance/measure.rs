//! Sums up a view's distance.

use super::cost::{self};
use crate::correspondence::Correspondence;
use crate::numbers::{around, saturating};
use crate::picture::Picture;
use crate::result::Rect;
use crate::scene::{Item, Scene};
use crate::score::Scored;
use crate::score::color::distance;

/// Three penalties follow the items' cost: for the colours of large areas, for the size of the view, and for the score,
/// which sees details that items do not. Each takes at most this share of what is still left to 100.
const AREA_COLORS: f32 = 0.15;
const VIEW_SIZE: f32 = 0.04;
const SCORE: f32 = 0.06;

/// The score also counts as an item of this weight, a few words, so that it decides where a picture has no items.
const SCORE_WEIGHT: f32 = 150.0;

/// The score, in percent, that counts about half as much as 100. A high score jumps with how the rows happen to align.
const SCORE_HALFWAY: f32 = 15.0;

/// The cells across and down in which colours are averaged, and the pixels that are read along a cell's side.
const GRID: usize = 12;
const GRID_SAMPLES: usize = 8;

/// The difference in a cell's colour, in levels, and in the logarithm of the view's area, that costs half of its most.
const COLOR_HALFWAY: f32 = 30.0;
const SIZE_HALFWAY: f32 = 0.2;

/// An item is plainly wrong if this part of its box differs. Past an area in pixels, it is whenever any does.
const PLAINLY_WRONG: f32 = 0.06;
const MAX_SEEN_AREA: u64 = 20_000;
/// How many of the spare items around a missing one may stand in for it.
const SUBSTITUTES: usize = 96;

/// How much is off at a distance, in weights of items, so that it can be set against that of other pictures.
pub fn cost(distance: f64, reference: &Scene) -> f64 {
    distance * f64::from(reference.items.iter().map(|item| item.weight).sum::<f32>() + SCORE_WEIGHT)
}

/// The distance between the reference and the candidate, which `scored` compares. It is 0 only where the score is.
pub fn measure(pictures: [&Picture; 2], all: &Correspondence, scored: &Scored) -> f64 {
    if scored.score == 0.0 {
        return 0.0;
    }
    let pairs: Vec<[usize; 2]> = all.pairs().filter(|pair| !all.is_replaced[pair[0]]).collect();
    let anchors = cost::anchors(&Vec::from_iter(pairs.iter().map(|pair| all.reference.items[pair[0]].rect)));
    let wrong = pairs.iter().zip(anchors).filter(|(pair, _)| !all.is_right[0][pair[0]]);
    let paired = wrong.map(|(&pair, anchor)| {
        let visibility =
            visibility(scored, &all.reference.items[pair[0]]).max(visibility(scored, &all.candidate.items[pair[1]]));
        visibility * cost::pair(all, pair, anchor.map(|anchor| all.offset(pairs[anchor])).unwrap_or_default())
    });
    let (missing, extra) = unpaired(all, scored);
    let score = saturating(scored.score as f32, SCORE_HALFWAY) / saturating(100.0, SCORE_HALFWAY);
    let whole = all.reference.items.iter().map(|item| item.weight).sum::<f32>() + extra + SCORE_WEIGHT;
    let items = (paired.sum::<f32>() + missing + extra + SCORE_WEIGHT * score) / whole;
    let [reference_area, candidate_area] = pictures.map(|picture| (picture.rect().area() as f32).ln());
    let losses = [
        items,
        AREA_COLORS * area_colors(pictures),
        VIEW_SIZE * saturating((reference_area - candidate_area).abs(), SIZE_HALFWAY),
        SCORE * score,
    ];
    let kept: f64 = losses.iter().map(|&loss| 1.0 - f64::from(loss)).product();
    (100.0 * (1.0 - kept)).clamp(f64::MIN_POSITIVE, 100.0)
}

/// How plainly the score shows an item to be wrong, from 0 to 1. Two pictures that look the same may be cut up differently.
fn visibility(scored: &Scored, item: &Item) -> f32 {
    let Rect { y, width, height, .. } = item.rect;
    let is_level = scored.mask.rect().contains(item.rect)
        && [y, item.rect.bottom() - 1].iter().all(|&y| scored.has_partner_row(y) && scored.offset_at(y).abs() <= 1);
    if !is_level || item.rect.area() > MAX_SEEN_AREA {
        return 1.0;
    }
    let wrong = item.rect.pixels().filter(|&(x, y)| scored.mask.get(x, y) != 0).count();
    (wrong as f32 / (PLAINLY_WRONG * (width * height) as f32)).min(1.0)
}

/// The cost of the reference's items that the candidate lacks, and the weight of the candidate's that stand in for none of them.
fn unpaired(all: &Correspondence, scored: &Scored) -> (f32, f32) {
    let is_replaced = |side: usize, index: usize| {
        let own = if side == 0 { Some(index) } else { all.partners[1][index] };
        own.is_some_and(|own| all.is_replaced[own])
    };
    let [lacking, spare] = [0, 1].map(|side| {
        let is_other =
            |&index: &usize| (all.is_unpaired(side, index) || is_replaced(side, index)) && !all.is_right[side][index];
        Vec::from_iter((0..all.partners[side].len()).filter(is_other))
    });
    let candidate: &[Item] = &all.candidate.items;
    // Another word is another word, however few pixels show it.
    let weight = |item: &Item| {
        item.weight * if item.lettering().is_some_and(|it| it.is_sure) { 1.0 } else { visibility(scored, item) }
    };
    let (mut unused, mut total) = (vec![0.0; candidate.len()], 0.0);
    spare.iter().for_each(|&index| unused[index] = weight(&candidate[index]));
    for index in lacking {
        let (item, (x, y)) = (&all.reference.items[index], all.expected(index).center());
        let near =
            &spare[around(spare.partition_point(|&other| candidate[other].rect.y < y), SUBSTITUTES, spare.len())];
        let away =
            |other: usize| (candidate[other].rect.center().0 - x).abs() + (candidate[other].rect.center().1 - y).abs();
        let mut uncovered = weight(item);
        while uncovered > 0.0 {
            let usable =
                near.iter().filter(|&&other| unused[other] > 0.0 && candidate[other].is_mark() == item.is_mark());
            let Some((away, other)) = usable.map(|&other| (away(other), other)).min() else { break };
            let used = uncovered.min(unused[other]);
            (uncovered, unused[other]) = (uncovered - used, unused[other] - used);
            total += used * cost::substitute(item, &candidate[other], away as f32);
        }
        total += uncovered;
    }
    (total, spare.iter().map(|&index| unused[index]).sum())
}

/// How much the mean colours differ, cell by cell of a grid over each picture, from 0 to 1.
fn area_colors(pictures: [&Picture; 2]) -> f32 {
    let mean = |picture: &Picture, cell: usize| {
        let place = |cell: usize, sample: usize, length: u32| {
            ((2 * (cell * GRID_SAMPLES + sample) + 1) * length as usize / (2 * GRID * GRID_SAMPLES)) as i32
        };
        let mut sums = [0; 3];
        for sample in 0..GRID_SAMPLES.pow(2) {
            let x = place(cell % GRID, sample % GRID_SAMPLES, picture.width());
            let pixel = picture.pixel(x, place(cell / GRID, sample / GRID_SAMPLES, picture.height()));
            (0..3).for_each(|channel| sums[channel] += usize::from(pixel[channel]));
        }
        sums.map(|sum| (sum / GRID_SAMPLES.pow(2)) as u8)
    };
    let cost = |cell| saturating(distance(mean(pictures[0], cell), mean(pictures[1], cell)).into(), COLOR_HALFWAY);
    (0..GRID * GRID).map(cost).sum::<f32>() / (GRID * GRID) as f32
}
