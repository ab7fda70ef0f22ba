//! Runs the stages of the score, and sums up what they find.

use rayon::prelude::*;

use super::color::FULL;
use super::cost::{OTHER_PICTURE, misplaced};
use super::declared::Change;
use super::evidence::Noise;
use super::overlay::Overlay;
use super::patches::{self, Patch};
use super::plane::Plane;
use super::rows::{self, Stretch};
use super::seams::{self, Seam};
use super::settings::Settings;
use super::{compression, content, differ, hairlines, moves, small_shifts};
use crate::picture::Picture;
use crate::result::Rect;

/// Rows have moved if aligning them leaves at most this part of the difference.
const GAIN: f64 = 0.7;

/// The part, and the least weight gained, from which a sample of the bare pixels is enough to say so.
const CLEAR_GAIN: f64 = 0.3;
const CLEAR_COST: f64 = 2000.0;

/// A score, and the differences behind it. Places are the reference's; costs are in wholly different pixels.
#[derive(Clone, Default)]
pub struct Scored {
    /// Percent of visible content that differs.
    pub score: f64,
    /// How much each pixel differs once rows are aligned.
    pub mask: Plane,
    /// How much each pixel counts as content.
    pub content: Plane,
    /// The rows that have a partner in the candidate.
    pub stretches: Vec<Stretch>,
    /// Where rows or columns were lost or added.
    pub seams: Vec<Seam>,
    /// What is in the wrong place: first whole stretches, from the top, then single things.
    pub moves: Vec<Move>,
    /// What differs in any other way, costliest first.
    pub patches: Vec<Patch>,
}

/// Something that is right, but in the wrong place.
#[derive(Clone, Debug)]
pub struct Move {
    pub rect: Rect,
    /// Candidate minus reference.
    pub offset: (i32, i32),
    pub cost: f64,
    /// Whether it is whole rows.
    pub is_stretch: bool,
}

/// Scores `candidate` against `reference`, both opaque.
pub fn score(reference: &Picture, candidate: &Picture, settings: Settings) -> Scored {
    let (height, other) = (reference.height() as i32, candidate.height() as i32);
    let level = vec![Stretch { rows: 0..height.min(other), offset: 0 }];
    let diff = |stretches| Scored::diff_aligned(reference, candidate, stretches, settings);
    let (aligned, content) = rayon::join(|| rows::align(reference, candidate), || content::content(reference));
    let best = if height.abs_diff(other) > settings.rounding() {
        diff(aligned)
    } else if aligned.iter().all(|stretch| settings.forgives(stretch.offset)) {
        diff(level)
    } else {
        // Rows are taken to have moved only where that explains something. A sample settles most pairs.
        let [before, after] =
            [&level, &aligned].map(|stretches| rows::sampled_difference(reference, candidate, stretches));
        if after < CLEAR_GAIN * before && before - after > CLEAR_COST {
            diff(aligned)
        } else {
            let direct = diff(level);
            let is_hopeless = direct.cost() > OTHER_PICTURE && after > GAIN * before;
            let may_gain = !is_hopeless && direct.patches.iter().any(|patch| patch.is_spot);
            may_gain.then(|| diff(aligned)).filter(|shifted| shifted.cost() < GAIN * direct.cost()).unwrap_or(direct)
        }
    };
    Scored { content, ..best }.with_moves_and_score(reference, candidate, settings)
}

impl Scored {
    /// The differences with the rows laid over each other as `stretches` say.
    fn diff_aligned(reference: &Picture, candidate: &Picture, stretches: Vec<Stretch>, settings: Settings) -> Self {
        let mut scored = Self { stretches, ..Self::default() };
        let pair = scored.pair(reference, candidate, settings);
        let difference = differ::whole(&pair, settings);
        let has_shifted =
            (difference.forgiven >= hairlines::SHIFTED_TILES || difference.noise == Noise::Rough) && settings.shift > 0;
        let is_forgiven = |patch: &Patch| {
            patch.is_noise
                || pair.is_shifted(patch.rect, &patch.cells, settings.shift as i32)
                || !settings.is_exact
                    && (patch.looks_alike(&pair, &difference.weight) || compression::explains(patch, &pair))
                || small_shifts::explains(patch, &pair, &difference.weight, settings.shift as i32)
                || has_shifted && hairlines::are_all_of(patch, &pair, &difference.weight, difference.noise)
        };
        let forgiven: Vec<Patch>;
        (forgiven, scored.patches) = patches::patches(&difference).into_par_iter().partition(is_forgiven);
        scored.mask = difference.weight;
        forgiven.iter().for_each(|patch| patch.erase(&mut scored.mask));
        scored
    }

    /// Finds what only moved, and sums everything up.
    fn with_moves_and_score(mut self, reference: &Picture, candidate: &Picture, settings: Settings) -> Self {
        let still = self.find_moves(&self.pair(reference, candidate, settings), settings);
        self.move_stretches(&still, settings);
        self.seams = seams::seams(&self.stretches, &self.content, reference, candidate, settings);
        self.sum_up();
        self
    }

    /// Makes a spot of each change that the pixels confirm and that is not one yet. Says whether there was any.
    pub fn add_changes(
        &mut self,
        changes: Vec<Change>,
        [reference, candidate]: [&Picture; 2],
        settings: Settings,
    ) -> bool {
        let pair = self.pair(reference, candidate, settings);
        let moved = self.moves.iter().filter(|moved| !moved.is_stretch).map(|moved| moved.rect);
        let known: Vec<Rect> =
            self.patches.iter().filter(|patch| patch.is_spot).map(|patch| patch.rect).chain(moved).collect();
        let is_new = |change: &&Change| !change.areas.iter().any(|area| known.iter().any(|spot| spot.overlaps(*area)));
        let before = self.patches.len();
        for change in changes.iter().filter(is_new) {
            self.patches.extend(change.confirm(&pair, settings.shift as i32, &mut self.mask));
        }
        let has_grown = self.patches.len() > before;
        if has_grown {
            self.patches.sort_by(|a, b| b.cost.total_cmp(&a.cost));
            self.sum_up();
        }
        has_grown
    }

    fn sum_up(&mut self) {
        let cells = self.patches.iter().flat_map(|patch| &patch.cells);
        let rows = cells.flat_map(|cell| self.mask.rows_in(*cell).zip(self.content.rows_in(*cell)));
        let over = |(wrong, content): (&u8, &u8)| u64::from(wrong.saturating_sub(*content));
        let beyond_content: u64 =
            rows.map(|(wrong, content)| wrong.2.iter().zip(content.2).map(over).sum::<u64>()).sum();
        let added: f64 = self.seams.iter().map(|seam| seam.added + seam.gap).sum();
        let whole = (self.content.sum(self.content.rect()) + beyond_content) as f64 / f64::from(FULL) + added;
        let cost = self.cost();
        self.score = if cost > 0.0 { 100.0 * cost / whole.max(cost) } else { 0.0 };
    }

    /// Turns the patches that only moved into moves. Returns the areas that stayed put while their rows moved.
    fn find_moves(&mut self, pair: &Overlay, settings: Settings) -> Vec<Rect> {
        let mut back: Vec<(i32, i32)> = self
            .stretches
            .iter()
            .filter(|stretch| !settings.forgives(stretch.offset))
            .map(|stretch| (0, -stretch.offset))
            .collect();
        back.dedup();
        back.truncate(4);
        let (mut still, mut moved) = (Vec::new(), vec![false; self.patches.len()]);
        for group in moves::find(pair, &self.mask, &self.patches, &back, settings) {
            let (dx, dy) = group.offset;
            let rect = group.rect.intersection(group.rect.moved(-dx, -dy).grown(1, 1));
            let rect = if rect.is_empty() { group.rect } else { rect };
            let beneath = self.offset_at(rect.y + dy + rect.height as i32 / 2);
            let is_small = settings.forgives(dx) && settings.forgives(dy + beneath);
            // A line that was added has pushed its picture along, and did not come from anywhere.
            let has_arrived = |&index: &usize| self.patches[index].has_come_from(pair, &self.mask, group.offset);
            if is_small && settings.forgives(beneath) && !group.members.iter().all(has_arrived) {
                continue;
            }
            if is_small {
                group.members.iter().for_each(|&index| self.patches[index].erase(&mut self.mask));
                still.push(group.rect);
            } else {
                // A panel's own surface is no content, but the strips that it bares are seen.
                let bared: f64 = group.members.iter().map(|&index| self.patches[index].cost).sum();
                let content = self.content.sum(rect) as f64 / f64::from(FULL);
                let seen = if bared > 2.5 * content { bared / 2.0 } else { content };
                self.moves.push(Move {
                    rect,
                    offset: (dx, dy + beneath),
                    cost: seen * misplaced(f64::from(dx).hypot(dy.into())),
                    is_stretch: false,
                });
            }
            group.members.iter().for_each(|&index| moved[index] = true);
        }
        let mut moved = moved.into_iter();
        self.patches.retain(|_| moved.next() == Some(false));
        still
    }

    /// Adds a move for each stretch that is out of place. Content that is wrong anyway does not count twice.
    fn move_stretches(&mut self, still: &[Rect], settings: Settings) {
        let moves = self.stretches.iter().filter(|stretch| !settings.forgives(stretch.offset)).map(|stretch| {
            let rect = Rect::between(0, stretch.rows.start, self.mask.width as i32, stretch.rows.end);
            let right = |(content, wrong): (&u8, &u8)| u32::from(content.saturating_sub(*wrong));
            let rows = self.content.rows_in(rect).zip(self.mask.rows_in(rect));
            let content: u64 =
                rows.map(|(content, wrong)| u64::from(content.2.iter().zip(wrong.2).map(right).sum::<u32>())).sum();
            let stayed: u64 = still.iter().map(|area| self.content.sum(area.intersection(rect))).sum();
            let cost = content.saturating_sub(stayed) as f64 / f64::from(FULL) * misplaced(stretch.offset.abs().into());
            Move { rect, offset: (0, stretch.offset), cost, is_stretch: true }
        });
        let moves: Vec<Move> = moves.collect();
        self.moves.splice(0..0, moves);
    }

    /// The two pictures with their rows aligned.
    fn pair<'a>(&self, reference: &'a Picture, candidate: &'a Picture, settings: Settings) -> Overlay<'a> {
        Overlay::new(reference, candidate, settings.shift as usize, |y| {
            let stretch = self.stretch_at(y as i32).filter(|stretch| stretch.rows.contains(&(y as i32)))?;
            Some((y as i32 + stretch.offset) as usize)
        })
    }

    /// The stretch that holds a row, or else the nearest above it.
    fn stretch_at(&self, y: i32) -> Option<&Stretch> {
        self.stretches[..self.stretches.partition_point(|stretch| stretch.rows.start <= y)].last()
    }

    /// How much lower a reference row lies in the candidate.
    pub fn offset_at(&self, y: i32) -> i32 {
        self.stretch_at(y).map_or(0, |stretch| stretch.offset)
    }

    /// Where a rectangle of the candidate lies in the reference.
    pub fn in_reference(&self, rect: Rect) -> Rect {
        let above = self.stretches.partition_point(|stretch| stretch.rows.start + stretch.offset <= rect.y);
        rect.moved(0, self.stretches[..above].last().map_or(0, |stretch| -stretch.offset))
    }

    /// Whether the candidate has a row for this row of the reference.
    pub fn has_partner_row(&self, y: i32) -> bool {
        self.stretch_at(y).is_some_and(|stretch| stretch.rows.contains(&y))
    }

    /// The weight of all that differs.
    pub fn cost(&self) -> f64 {
        let (patches, moves) = (self.patches.iter().map(|patch| patch.cost), self.moves.iter().map(|moved| moved.cost));
        patches.chain(moves).chain(self.seams.iter().map(Seam::cost)).sum()
    }

    /// Whether there are spots, and the tolerant tests alone would have found none of them.
    pub fn has_only_subtle_spots(&self) -> bool {
        let mut spots = self.patches.iter().filter(|patch| patch.is_spot).peekable();
        self.moves.is_empty() && self.seams.is_empty() && spots.peek().is_some() && spots.all(|patch| patch.is_subtle)
    }

    /// The places that are plainly wrong, costliest first.
    pub fn spots(&self) -> Vec<Rect> {
        let patches = self.patches.iter().filter(|patch| patch.is_spot).map(|patch| (patch.cost, patch.rect));
        let moves = self
            .moves
            .iter()
            .map(|moved| (moved.cost, self.content.extent(moved.rect, 0).union(Rect { height: 1, ..moved.rect })));
        let mut spots: Vec<(f64, Rect)> =
            patches.chain(moves).chain(self.seams.iter().map(|seam| (seam.cost(), seam.rect))).collect();
        spots.sort_by(|a, b| b.0.total_cmp(&a.0));
        spots.into_iter().map(|(_, rect)| rect).collect()
    }
}
