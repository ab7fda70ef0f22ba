//! Pairs boxes by the words and icons that they hold.

use std::collections::HashMap;

use super::look::unlikeness;
use super::pairs::Correspondence;

/// The least part of their paired contents that two boxes must share.
const MIN_SHARED: f32 = 0.6;

/// The logarithm of the ratio of areas beyond which boxes with the same contents are still two things, such as a badge and a card.
const MAX_GROWTH: f32 = 1.8;

/// How many boxes around an item count.
const MAX_DEPTH: usize = 6;

pub(super) fn pair(all: &mut Correspondence) {
    let containers = [&all.reference, &all.candidate].map(|scene| scene.containers());
    let around = |side: usize, index: usize| {
        let containers = &containers[side];
        std::iter::successors(containers[index], |&inner| containers[inner]).take(MAX_DEPTH)
    };
    let (mut counts, mut shared) =
        (containers.each_ref().map(|side| vec![0.0; side.len()]), HashMap::<[usize; 2], f32>::new());
    for pair in all.pairs() {
        for (side, counts) in counts.iter_mut().enumerate() {
            around(side, pair[side]).for_each(|outer| counts[outer] += 1.0);
        }
        for outer in around(0, pair[0]) {
            around(1, pair[1]).for_each(|other| *shared.entry([outer, other]).or_default() += 1.0);
        }
    }
    let offer = |(pair, shared): ([usize; 2], f32)| {
        let (part, [reference, candidate]) =
            (shared / (counts[0][pair[0]] + counts[1][pair[1]] - shared), all.items(pair));
        let is_alike = part >= MIN_SHARED && reference.growth(candidate).iter().sum::<f32>().abs() <= MAX_GROWTH;
        is_alike.then(|| (unlikeness(reference, candidate) / 2.0 - part, pair))
    };
    let mut offers: Vec<(f32, [usize; 2])> = shared.into_iter().filter_map(offer).collect();
    offers.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    offers.into_iter().for_each(|(_, pair)| _ = all.join(pair));
}
