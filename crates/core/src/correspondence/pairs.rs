//! Two scenes, and the pairs of their items.

use std::sync::Arc;

use crate::numbers::around;
use crate::result::Rect;
use crate::scene::{Item, Scene};
use crate::score::{Scored, Settings};

/// How many of the paired items around an item are searched for the nearest.
const GUIDES: usize = 48;

/// Arrays hold the reference's part and the candidate's, by the indices of their items.
#[derive(Clone, Default)]
pub struct Correspondence {
    pub reference: Arc<Scene>,
    pub candidate: Arc<Scene>,
    pub partners: [Vec<Option<usize>>; 2],
    /// Whether the other side has a word's letters in more or fewer words, so that only its start can be compared.
    pub is_recut: [Vec<bool>; 2],
    /// Whether the score finds nothing wrong where an item is, however differently the two sides were cut up there.
    pub is_right: [Vec<bool>; 2],
    /// For each of the reference's items, whether its partner is something else in its place.
    pub is_replaced: Vec<bool>,
    /// The reference's paired words and icons, as of the last stage.
    guides: Vec<usize>,
}

impl Correspondence {
    /// Without any pairs.
    pub(super) fn new([reference, candidate]: [Arc<Scene>; 2], scored: &Scored, settings: Settings) -> Self {
        let is_right = |rect: Rect| {
            let is_level = |y: i32| settings.forgives(scored.offset_at(y)) && scored.has_partner_row(y);
            scored.mask.rect().contains(rect)
                && is_level(rect.y)
                && is_level(rect.bottom() - 1)
                && scored.mask.sum(rect.grown(1, 1)) == 0
        };
        let counts = [reference.items.len(), candidate.items.len()];
        Self {
            partners: counts.map(|count| vec![None; count]),
            is_recut: counts.map(|count| vec![false; count]),
            is_right: [
                reference.items.iter().map(|item| is_right(item.rect)).collect(),
                candidate
                    .items
                    .iter()
                    .map(|item| {
                        is_right(item.rect) && settings.forgives(scored.in_reference(item.rect).y - item.rect.y)
                    })
                    .collect(),
            ],
            is_replaced: vec![false; counts[0]],
            reference,
            candidate,
            guides: Vec::new(),
        }
    }

    pub fn scene(&self, side: usize) -> &Scene {
        [&self.reference, &self.candidate][side]
    }

    /// The index of each paired item in the reference and in the candidate, from the top of the reference.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> + Clone {
        self.partners[0].iter().enumerate().filter_map(|(index, partner)| Some([index, (*partner)?]))
    }

    pub fn items(&self, [reference, candidate]: [usize; 2]) -> [&Item; 2] {
        [&self.reference.items[reference], &self.candidate.items[candidate]]
    }

    /// Whether the other side has nothing for an item.
    pub fn is_unpaired(&self, side: usize, index: usize) -> bool {
        self.partners[side][index].is_none() && !self.is_recut[side][index]
    }

    /// The unpaired items that the score does not forgive, from the top.
    pub fn unpaired(&self, side: usize) -> impl Iterator<Item = usize> + Clone {
        (0..self.partners[side].len())
            .filter(move |&index| self.is_unpaired(side, index) && !self.is_right[side][index])
    }

    /// Where one of the reference's items would be if it had moved with the nearest paired one in its box.
    pub fn expected(&self, index: usize) -> Rect {
        let (rect, level) = (self.reference.items[index].rect, self.guides.partition_point(|&guide| guide < index));
        let nearby = self.guides[around(level, GUIDES, self.guides.len())].iter().filter(|&&guide| guide != index);
        // What is missing pulls up all that is below it.
        let remoteness = |other: Rect| {
            if other.y >= rect.bottom() { 4 * (rect.gap(other) + rect.height as i32) } else { rect.gap(other) }
        };
        let paired = (index.saturating_sub(GUIDES)..index).rev().filter(|&other| self.partners[0][other].is_some());
        let outer = paired.map(|other| self.reference.items[other].rect).find(|outer| outer.contains(rect));
        let key = |other: Rect| (outer.is_some_and(|outer| !outer.contains(other)), remoteness(other));
        let guide = nearby.min_by_key(|&&guide| key(self.reference.items[guide].rect));
        let (dx, dy) =
            guide.and_then(|&guide| Some(self.offset([guide, self.partners[0][guide]?]))).unwrap_or_default();
        rect.moved(dx.round() as i32, dy.round() as i32)
    }

    /// Candidate minus reference, between the middles of a pair.
    pub fn offset(&self, pair: [usize; 2]) -> (f32, f32) {
        let place = |Item { rect, .. }: &Item| {
            let across = if self.is_recut[0][pair[0]] { 0.0 } else { rect.width as f32 / 2.0 };
            (rect.x as f32 + across, rect.y as f32 + rect.height as f32 / 2.0)
        };
        let [from, to] = self.items(pair).map(place);
        (to.0 - from.0, to.1 - from.1)
    }

    /// Says whether both were free.
    pub(super) fn join(&mut self, pair: [usize; 2]) -> bool {
        let is_free = (0..2).all(|side| self.is_unpaired(side, pair[side]));
        if is_free {
            (self.partners[0][pair[0]], self.partners[1][pair[1]]) = (Some(pair[1]), Some(pair[0]));
        }
        is_free
    }

    pub(super) fn update_guides(&mut self) {
        self.guides = self.pairs().map(|pair| pair[0]).filter(|&index| self.reference.items[index].is_mark()).collect();
    }
}
