//! Pairs items by their look.
//!
//! Items that are the same in the same place pair first. Then come those that have only one likely partner, given their
//! neighbours on the line. They show how each part of the page has moved, which tells repeated items apart.

use std::collections::HashMap;

use rayon::prelude::*;

use super::pairs::Correspondence;
use crate::numbers::{around, saturating};
use crate::scene::{Item, ItemKind};

/// How many of the candidate's items around its expected place an item is compared with.
const SEARCHED: usize = 700;

/// How many likely partners an item keeps, in case the likeliest is taken.
const CHOICES: usize = 3;

/// Unlikeness runs from 0, for the same look, to 1 for unrelated items. Up to this, items are the same.
const SAME: f32 = 0.3;

/// The most unlikeness of two items whose neighbours are a pair.
const FOLLOWING: f32 = 0.75;

/// What a neighbour adds to the unlikeness when both items lack it, and when only one does.
const NO_NEIGHBORS: f32 = 0.45;
const ONE_NEIGHBOR: f32 = 0.7;

/// The logarithm of the largest ratio between the sides of an item and of another that stands in its place.
const MAX_REPLACED_GROWTH: f32 = 0.7;

/// Up to this gap in their looks, two shapes of one colour are one shape in two sizes.
const STRETCHED: f32 = 0.2;

/// Empty boxes up to this size, such as check boxes, all look alike. So a partner must lie within this many pixels.
const MAX_CONTROL: (u32, f32) = (24, 32.0);

/// One pass over the unpaired items.
struct Pass {
    /// The highest accepted sum of the penalties for look, neighbours and position.
    limit: f32,
    /// What being far from the expected place adds at most, and the distance in pixels at which it adds half of that.
    place: (f32, f32),
    /// How much less likely the second-best partner must be.
    margin: f32,
}

const ANYWHERE: Pass = Pass { limit: 0.54, place: (0.1, 300.0), margin: 0.08 };
const NEARBY: Pass = Pass { limit: 0.76, place: (0.5, 40.0), margin: 0.0 };

/// Pairs words and icons. `row_offset` says how much lower a row of the reference lies in the candidate.
pub(super) fn pair_marks(all: &mut Correspondence, row_offset: impl Fn(i32) -> i32) {
    let marks = all.candidate.items.iter().enumerate().filter(|(_, item)| item.is_mark());
    let by_place: HashMap<_, _> = marks.map(|(index, item)| (item.rect, index)).collect();
    for index in 0..all.reference.items.len() {
        let item = &all.reference.items[index];
        let partner = by_place.get(&item.rect.moved(0, row_offset(item.rect.y)));
        if let Some(&partner) = partner.filter(|&&partner| unlikeness(item, &all.candidate.items[partner]) <= SAME) {
            all.join([index, partner]);
        }
    }
    for pass in [ANYWHERE, NEARBY] {
        all.update_guides();
        run(all, &pass, true);
    }
    all.update_guides();
}

/// Pairs lines, pictures and empty boxes, and then whatever stands in the place of something else.
pub(super) fn pair_the_rest(all: &mut Correspondence) {
    run(all, &NEARBY, false);
    run(all, &ANYWHERE, false);
    let spare = spare(all, |item| !matches!(item.kind, ItemKind::Line));
    let offer = |index: usize| {
        let (item, place) = (&all.reference.items[index], all.expected(index));
        let can_replace = |other: &Item| {
            let is_same_size = item.growth(other).iter().all(|growth| growth.abs() <= MAX_REPLACED_GROWTH);
            is_same_size && !(item.text().is_some() && other.text().is_some()) && !matches!(item.kind, ItemKind::Line)
        };
        let rivals = near(all, &spare, place.y).iter().filter(|&&other| can_replace(&all.candidate.items[other]));
        let fits = rivals
            .map(|&other| (all.candidate.items[other].rect.grown(4, 4).overlap(place.grown(4, 4)), [index, other]));
        fits.filter(|(fit, _)| *fit > 0.25).max_by(|a, b| a.0.total_cmp(&b.0))
    };
    let mut offers: Vec<(f32, [usize; 2])> = unpaired(all).filter_map(offer).collect();
    offers.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, pair) in offers {
        let [reference, candidate] = all.items(pair);
        // A small box is an icon.
        let is_alike = reference.paint().or(candidate.paint()).is_some() || reference.look_gap(candidate) < STRETCHED;
        let is_stretched =
            reference.text().or(candidate.text()).is_none() && reference.color_gap(candidate) < 4.0 && is_alike;
        let is_same_thing = is_stretched || reference.paint().and(candidate.paint()).is_some();
        all.is_replaced[pair[0]] |= all.join(pair) && !is_same_thing;
    }
}

fn unpaired(all: &Correspondence) -> impl ParallelIterator<Item = usize> {
    (0..all.reference.items.len()).into_par_iter().with_min_len(64).filter(|&index| all.is_unpaired(0, index))
}

/// The candidate's unpaired items of some kinds, from the top.
fn spare(all: &Correspondence, is_wanted: impl Fn(&Item) -> bool) -> Vec<usize> {
    (0..all.candidate.items.len())
        .filter(|&index| all.is_unpaired(1, index) && is_wanted(&all.candidate.items[index]))
        .collect()
}

/// Those of `spare` that lie around a height.
fn near<'a>(all: &Correspondence, spare: &'a [usize], y: i32) -> &'a [usize] {
    &spare[around(spare.partition_point(|&index| all.candidate.items[index].rect.y < y), SEARCHED, spare.len())]
}

fn run(all: &mut Correspondence, pass: &Pass, takes_marks: bool) {
    let spare = spare(all, |item| item.is_mark() == takes_marks);
    let own = unpaired(all).filter(|&index| all.reference.items[index].is_mark() == takes_marks);
    let mut offers: Vec<(f32, [usize; 2])> = own.flat_map_iter(|index| offers(all, index, &spare, pass)).collect();
    offers.sort_by(|a, b| a.0.total_cmp(&b.0));
    for (_, pair) in offers {
        if all.join(pair) {
            (0..2).for_each(|way| follow(all, pair, way));
        }
    }
}

/// The likeliest partners of an item, each with its unlikeness.
fn offers(all: &Correspondence, index: usize, spare: &[usize], pass: &Pass) -> Vec<(f32, [usize; 2])> {
    let (item, place) = (&all.reference.items[index], all.expected(index));
    let offer = |&partner: &usize| {
        let other = &all.candidate.items[partner];
        let own = Some(unlikeness(item, other)).filter(|&own| own <= FOLLOWING)?;
        let neighbor = |way: usize| match (item.neighbors[way], other.neighbors[way]) {
            (Some(a), Some(b)) if all.partners[0][a] == Some(b) => 0.0,
            (Some(a), Some(b)) => unlikeness(&all.reference.items[a], &all.candidate.items[b]),
            (None, None) => NO_NEIGHBORS,
            _ => ONE_NEIGHBOR,
        };
        let alike = if item.is_mark() { own / 2.0 + (neighbor(0) + neighbor(1)) / 4.0 } else { own };
        let (from, to) = (place.center(), other.rect.center());
        let away = ((to.0 - from.0) as f32).hypot((to.1 - from.1) as f32);
        let is_control = item.paint().is_some() && item.rect.width.max(item.rect.height) <= MAX_CONTROL.0;
        (!is_control || away <= MAX_CONTROL.1)
            .then(|| (alike + pass.place.0 * saturating(away, pass.place.1), [index, partner]))
    };
    let mut offers: Vec<_> = near(all, spare, place.y).iter().filter_map(offer).collect();
    offers.retain(|offer| offer.0 <= pass.limit + pass.margin);
    offers.sort_by(|a, b| a.0.total_cmp(&b.0));
    let is_ambiguous = offers.get(1).is_some_and(|second| second.0 - offers[0].0 < pass.margin);
    offers.truncate(if pass.margin == 0.0 { CHOICES } else { usize::from(!is_ambiguous) });
    offers.retain(|offer| offer.0 <= pass.limit);
    offers
}

/// Pairs the neighbours of a pair, along the line, for as long as they look alike.
fn follow(all: &mut Correspondence, mut pair: [usize; 2], way: usize) {
    while let [Some(a), Some(b)] = all.items(pair).map(|item| item.neighbors[way]) {
        pair = [a, b];
        let [reference, candidate] = all.items(pair);
        if unlikeness(reference, candidate) > FOLLOWING || !all.join(pair) {
            return;
        }
    }
}

/// From 0 for two items that look the same to 1 for unrelated ones, wherever they are.
pub(super) fn unlikeness(a: &Item, b: &Item) -> f32 {
    let [wider, taller] = a.growth(b);
    let by_size_and_color =
        || 0.4 * saturating(wider.abs() + taller.abs(), 0.3) + 0.5 * saturating(a.color_gap(b), 40.0);
    let unlikeness = match (&a.kind, &b.kind) {
        (ItemKind::Line, ItemKind::Line) if (wider - taller).abs() < 3.0 => by_size_and_color(),
        (ItemKind::Box(_), ItemKind::Box(_)) if wider.abs().max(taller.abs()) < 1.0 => by_size_and_color(),
        (ItemKind::Picture, ItemKind::Picture) => {
            0.2 * saturating(wider.abs() + taller.abs(), 0.3) + 3.0 * a.look_gap(b)
        }
        _ if !a.is_mark() || !b.is_mark() => 1.0,
        // Texts that differ are other words, unless the pixels show that one was misread.
        _ if let Some((a_text, b_text)) = a.text().zip(b.text()) => f32::from(a_text != b_text && !a.is_drawn_like(b)),
        _ if [(a, b), (b, a)]
            .iter()
            .any(|(icon, word)| icon.guess.is_some() && icon.guess.as_deref() == word.text()) =>
        {
            0.1
        }
        // The shape of a word's box tells much about it, and its size little.
        _ if (wider - taller).abs() > 0.4 => 1.0,
        _ => 2.2 * a.look_gap(b) + 0.9 * (wider - taller).abs() + 0.3 * wider.abs(),
    };
    unlikeness.min(1.0)
}
