//! Pairs the reference's items with the candidate's.
//!
//! Items that are the same in the same place pair first. Then come those that have only one likely partner, given their
//! neighbours on the line. They show how each part of the page has moved, which tells repeated items apart.

use std::collections::HashMap;
use std::ops::Range;

use rayon::prelude::*;

use super::cost::{gap, offset, saturating};
use super::item::{Item, Shape};

/// How many of the candidate's items around its expected place an item is compared with.
const SEARCHED: usize = 700;

/// How many of the paired items around an item are searched for the nearest.
const GUIDES: usize = 48;

/// How many likely partners an item keeps, in case the likeliest is taken.
const CHOICES: usize = 3;

/// Unlikeness runs from 0, for the same look, to 1 for unrelated items. Up to this, items are the same.
const SAME: f32 = 0.3;

/// The most unlikeness of two items whose neighbours are a pair.
const FOLLOWING: f32 = 0.75;

/// What a neighbour adds to the unlikeness when both items lack it, and when only one does.
const NO_NEIGHBORS: f32 = 0.45;
const ONE_NEIGHBOR: f32 = 0.7;

/// One pass over the unpaired items.
struct Pass {
    /// The highest accepted sum of the penalties for look, neighbours and position.
    most: f32,
    /// What being far from the expected place adds at most, and the distance in pixels at which it adds half of that.
    place: (f32, f32),
    /// How much less likely the second-best partner must be.
    margin: f32,
    takes_edges: bool,
}

const PASSES: [Pass; 2] = [
    Pass { most: 0.54, place: (0.1, 300.0), margin: 0.08, takes_edges: false },
    Pass { most: 0.76, place: (0.5, 40.0), margin: 0.0, takes_edges: true },
];

pub(super) struct Matching<'a> {
    reference: &'a [Item],
    candidate: &'a [Item],
    /// For each of the reference's items, the candidate's.
    pub partners: Vec<Option<usize>>,
    pub is_taken: Vec<bool>,
    /// The reference's paired blobs, as of the last pass.
    guides: Vec<usize>,
}

impl<'a> Matching<'a> {
    /// `row_offset` says how much lower a row of the reference lies in the candidate.
    pub(super) fn new(reference: &'a [Item], candidate: &'a [Item], row_offset: impl Fn(i32) -> i32) -> Self {
        let (partners, is_taken) = (vec![None; reference.len()], vec![false; candidate.len()]);
        let mut matching = Self { reference, candidate, partners, is_taken, guides: Vec::new() };
        let by_place: HashMap<_, _> =
            candidate.iter().enumerate().map(|(at, item)| ((item.shape, item.rect), at)).collect();
        for (index, item) in reference.iter().enumerate() {
            let found = by_place.get(&(item.shape, item.rect.moved(0, row_offset(item.rect.y))));
            if let Some(&partner) =
                found.filter(|&&at| item.shape != Shape::Blob || unlikeness(item, &candidate[at]) <= SAME)
            {
                matching.pair(index, partner);
            }
        }
        matching.update_guides();
        for pass in &PASSES {
            matching.run(pass);
            matching.update_guides();
        }
        matching
    }

    /// Where the centre of one of the reference's items would be if it had moved with the nearest paired one.
    pub(super) fn expected(&self, index: usize) -> (f32, f32) {
        let (item, at) = (&self.reference[index], self.guides.partition_point(|&guide| guide < index));
        let nearby = &self.guides[around(at, GUIDES, self.guides.len())];
        let guide = nearby.iter().min_by_key(|&&guide| gap(item.rect, self.reference[guide].rect));
        let moved =
            guide.and_then(|&guide| Some(offset(&self.reference[guide], &self.candidate[self.partners[guide]?])));
        let ((x, y), (dx, dy)) = (item.center(), moved.unwrap_or_default());
        (x + dx, y + dy)
    }

    /// The candidate's unpaired items, from the top.
    pub(super) fn spare(&self) -> Vec<usize> {
        (0..self.candidate.len()).filter(|&at| !self.is_taken[at]).collect()
    }

    /// At most `count` of `spare` that lie around the height `y`.
    pub(super) fn near<'s>(&self, spare: &'s [usize], y: f32, count: usize) -> &'s [usize] {
        &spare[around(spare.partition_point(|&at| (self.candidate[at].rect.y as f32) < y), count, spare.len())]
    }

    fn update_guides(&mut self) {
        let is_guide = |&index: &usize| self.partners[index].is_some() && self.reference[index].shape == Shape::Blob;
        self.guides = (0..self.reference.len()).filter(is_guide).collect();
    }

    fn pair(&mut self, index: usize, partner: usize) -> bool {
        let is_free = self.partners[index].is_none() && !self.is_taken[partner];
        if is_free {
            (self.partners[index], self.is_taken[partner]) = (Some(partner), true);
        }
        is_free
    }

    fn run(&mut self, pass: &Pass) {
        let spare = self.spare();
        let unpaired =
            (0..self.reference.len()).into_par_iter().with_min_len(64).filter(|&index| self.partners[index].is_none());
        let mut offers: Vec<(f32, usize, usize)> =
            unpaired.flat_map_iter(|index| self.offers(index, &spare, pass)).collect();
        offers.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, index, partner) in offers {
            if self.pair(index, partner) {
                (0..2).for_each(|side| self.follow(index, partner, side));
            }
        }
    }

    /// The likeliest partners of an item, each with its unlikeness.
    fn offers(&self, index: usize, spare: &[usize], pass: &Pass) -> Vec<(f32, usize, usize)> {
        let item = &self.reference[index];
        if item.shape != Shape::Blob && !pass.takes_edges {
            return Vec::new();
        }
        let (x, y) = self.expected(index);
        let offer = |&partner: &usize| {
            let other = &self.candidate[partner];
            let own = Some(unlikeness(item, other)).filter(|&own| own <= FOLLOWING)?;
            let neighbor = |side: usize| match (item.neighbors[side], other.neighbors[side]) {
                (Some(a), Some(b)) => unlikeness(&self.reference[a], &self.candidate[b]),
                (None, None) => NO_NEIGHBORS,
                _ => ONE_NEIGHBOR,
            };
            let alike = if item.shape == Shape::Blob { own / 2.0 + (neighbor(0) + neighbor(1)) / 4.0 } else { own };
            let (other_x, other_y) = other.center();
            let away = ((other_x - x).powi(2) + (other_y - y).powi(2)).sqrt();
            Some((alike + pass.place.0 * saturating(away, pass.place.1), index, partner))
        };
        let mut offers: Vec<_> = self.near(spare, y, SEARCHED).iter().filter_map(offer).collect();
        offers.retain(|offer| offer.0 <= pass.most + pass.margin);
        offers.sort_by(|a, b| a.0.total_cmp(&b.0));
        let is_ambiguous = offers.get(1).is_some_and(|second| second.0 - offers[0].0 < pass.margin);
        offers.truncate(if pass.margin == 0.0 { CHOICES } else { usize::from(!is_ambiguous) });
        offers.retain(|offer| offer.0 <= pass.most);
        offers
    }

    /// Pairs the neighbours of a pair, along the line, for as long as they look alike.
    fn follow(&mut self, mut index: usize, mut partner: usize, side: usize) {
        while let Some((a, b)) = self.reference[index].neighbors[side].zip(self.candidate[partner].neighbors[side]) {
            if unlikeness(&self.reference[a], &self.candidate[b]) > FOLLOWING || !self.pair(a, b) {
                return;
            }
            (index, partner) = (a, b);
        }
    }
}

/// At most `count` indices below `length` around `middle`.
fn around(middle: usize, count: usize, length: usize) -> Range<usize> {
    let end = (middle.saturating_sub(count / 2) + count).min(length);
    end.saturating_sub(count)..end
}

/// From 0 for two items that look the same to 1 for unrelated ones, wherever they are.
fn unlikeness(a: &Item, b: &Item) -> f32 {
    let [wider, taller] = a.growth(b);
    let unlikeness = match (&a.text, &b.text) {
        _ if a.shape != b.shape => 1.0,
        (Some(a), Some(b)) => f32::from(a != b),
        _ if a.shape != Shape::Blob => {
            0.4 * saturating((wider + taller).abs(), 0.3) + 0.5 * saturating(a.color_gap(b), 40.0)
        }
        // The shape of a word's box tells much about it, and its size little.
        _ if (wider - taller).abs() > 0.4 => 1.0,
        _ => 2.2 * a.look_gap(b) + 0.9 * (wider - taller).abs() + 0.3 * wider.abs(),
    };
    unlikeness.min(1.0)
}
