//! Pairs two runs of words by their text.
//!
//! A phrase that each side has once is paired first, and each pair is extended along both runs. Those pairs show how
//! each part of the page has moved, which tells repeated words apart.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::numbers::around;
use crate::scene::Point;

/// The lengths of the phrases that are looked for, in words.
const PHRASES: [usize; 4] = [6, 3, 2, 1];

/// A word amid other text is not paired by chance from this length on.
const RARE_WORD: usize = 7;

/// How far from its expected place a repeated word may lie, round by round, in pixels.
const REACHES: [f32; 9] = [6.0, 6.0, 16.0, 16.0, 40.0, 40.0, 120.0, 400.0, f32::MAX];

/// The reach for a word whose neighbours are other words, and for one that was misread.
const NEAR: f32 = 40.0;

/// How many words around a place are searched for a partner, and how many pairs for a guide.
const RIVALS: usize = 64;
const GUIDES: usize = 48;

/// The most words that the other side has as one.
const MAX_PIECES: usize = 4;

pub struct Token {
    /// Its text without what varies between sources. An empty one is never paired.
    pub key: String,
    /// The start of its baseline.
    pub place: Point,
    pub starts_line: bool,
    /// Whether it cannot have been misread.
    pub is_sure: bool,
}

/// Arrays hold the reference's part and the candidate's.
pub struct WordPairs {
    pub partners: [Vec<Option<usize>>; 2],
    /// Whether the other side has the same letters in more or fewer words. The first words of both are partners.
    pub is_recut: [Vec<bool>; 2],
}

/// The letters and digits of a word, in lower case. An `l` and a capital `I` are one shape in most faces.
pub fn key(word: &str) -> String {
    let letters = word.nfkc().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase);
    letters.map(|letter| if letter == 'l' { 'i' } else { letter }).collect()
}

pub fn pair(tokens: [&[Token]; 2]) -> WordPairs {
    let pairs = WordPairs {
        partners: tokens.map(|side| vec![None; side.len()]),
        is_recut: tokens.map(|side| vec![false; side.len()]),
    };
    let mut aligner = Aligner { tokens, pairs };
    PHRASES.into_iter().for_each(|length| aligner.pair_unique(length));
    REACHES.into_iter().for_each(|reach| aligner.pair_near(reach, true));
    aligner.pair_near(NEAR, false);
    aligner.pairs
}

/// An index into each side.
type Position = [usize; 2];

struct Aligner<'a> {
    tokens: [&'a [Token]; 2],
    pairs: WordPairs,
}

impl Aligner<'_> {
    fn is_free(&self, side: usize, index: usize) -> bool {
        let is_word = self.tokens[side].get(index).is_some_and(|token| !token.key.is_empty());
        is_word && self.pairs.partners[side][index].is_none() && !self.pairs.is_recut[side][index]
    }

    fn free(&self, side: usize) -> impl Iterator<Item = usize> {
        (0..self.tokens[side].len()).filter(move |&index| self.is_free(side, index))
    }

    fn at(&self, position: Position) -> [&Token; 2] {
        [0, 1].map(|side| &self.tokens[side][position[side]])
    }

    fn offset(&self, position: Position) -> Point {
        let [from, to] = self.at(position).map(|token| token.place);
        (to.0 - from.0, to.1 - from.1)
    }

    fn stepped(&self, position: Position, by: isize) -> Option<Position> {
        let step = |side: usize| position[side].checked_add_signed(by).filter(|&index| index < self.tokens[side].len());
        Some([step(0)?, step(1)?])
    }

    fn is_equal(&self, position: Position) -> bool {
        let [reference, candidate] = self.at(position);
        reference.key == candidate.key
    }

    /// Whether a word is all of its line.
    fn stands_alone(&self, side: usize, index: usize) -> bool {
        self.tokens[side][index].starts_line && self.tokens[side].get(index + 1).is_none_or(|next| next.starts_line)
    }

    fn pair_unique(&mut self, length: usize) {
        let mut places: HashMap<Vec<&str>, [(usize, usize); 2]> = HashMap::new();
        for side in 0..2 {
            for start in self.free(side).filter(|start| (1..length).all(|step| self.is_free(side, start + step))) {
                let phrase = self.tokens[side][start..start + length].iter().map(|token| &*token.key).collect();
                let (count, place) = &mut places.entry(phrase).or_default()[side];
                (*count, *place) = (*count + 1, start);
            }
        }
        let unique = places.into_values().filter(|sides| sides.iter().all(|(count, _)| *count == 1));
        let mut seeds: Vec<Position> = unique.map(|sides| sides.map(|(_, place)| place)).collect();
        seeds.retain(|&seed| {
            let phrase = |side: usize| &self.tokens[side][seed[side]..seed[side] + length];
            let letters: usize = phrase(0).iter().map(|token| token.key.len()).sum();
            // Words of two lines follow each other by chance, since one side may list a table by its columns.
            let is_joined = (1..length).all(|step| !phrase(0)[step].starts_line || !phrase(1)[step].starts_line);
            match length {
                1 => letters >= RARE_WORD || letters > 2 && (0..2).any(|side| self.stands_alone(side, seed[side])),
                _ => length == PHRASES[0] || is_joined && letters >= RARE_WORD,
            }
        });
        seeds.sort_unstable();
        seeds.into_iter().for_each(|seed| self.grow(seed));
    }

    /// Pairs each word with the nearest to its expected place that has its key, or else that may be the same word.
    fn pair_near(&mut self, reach: f32, by_key: bool) {
        let [reference, candidate] = self.tokens;
        let mut guides: Vec<Position> =
            (0..reference.len()).filter_map(|index| Some([index, self.pairs.partners[0][index]?])).collect();
        guides.sort_by(|a, b| reference[a[0]].place.1.total_cmp(&reference[b[0]].place.1));
        let group = |token: &'_ Token| if by_key { token.key.clone() } else { String::new() };
        let mut spare: HashMap<String, Vec<usize>> = HashMap::new();
        self.free(1).for_each(|index| spare.entry(group(&candidate[index])).or_default().push(index));
        spare
            .values_mut()
            .for_each(|rivals| rivals.sort_by(|&a, &b| candidate[a].place.1.total_cmp(&candidate[b].place.1)));
        let mut offers: Vec<(f32, Position)> = Vec::new();
        for index in self.free(0) {
            let (Some(rivals), place) = (spare.get(&group(&reference[index])), reference[index].place) else {
                continue;
            };
            let level = guides.partition_point(|guide| reference[guide[0]].place.1 < place.1);
            let to_guide = |guide: &Position| apart(reference[guide[0]].place, place);
            let guide =
                guides[around(level, GUIDES, guides.len())].iter().min_by(|a, b| to_guide(a).total_cmp(&to_guide(b)));
            let (dx, dy) = guide.map(|guide| self.offset(*guide)).unwrap_or_default();
            let level = rivals.partition_point(|&rival| candidate[rival].place.1 < place.1 + dy);
            for &rival in &rivals[around(level, RIVALS, rivals.len())] {
                let (position, away) = ([index, rival], apart(candidate[rival].place, (place.0 + dx, place.1 + dy)));
                let context = [-1, 1].into_iter().filter(|&way| self.goes_on_alike(position, way)).count();
                let is_credible =
                    away <= NEAR || context > 0 || (0..2).all(|side| self.stands_alone(side, position[side]));
                if away <= reach && is_credible {
                    offers.push(((away + 4.0) / (1 + context) as f32 + guide.map_or(0.0, to_guide) / 50.0, position));
                }
            }
        }
        offers.sort_by(|a, b| a.0.total_cmp(&b.0));
        offers.into_iter().for_each(|(_, position)| self.grow(position));
    }

    /// Whether the next words, or those before, are equal and on the same line in at least one side.
    fn goes_on_alike(&self, position: Position, way: isize) -> bool {
        self.stepped(position, way).is_some_and(|next| {
            self.is_equal(next) && !self.at(next.max(position)).iter().all(|token| token.starts_line)
        })
    }

    /// Pairs two words if they are the same, and then those after and before them.
    fn grow(&mut self, seed: Position) {
        let Some(end) = self.link(seed, 1) else { return };
        for (way, mut last) in [(1, end), (-1, seed)] {
            while let Some(next) = self.stepped(last, way) {
                let is_new_line = self.at(next.max(last)).iter().all(|token| token.starts_line);
                let is_in_step = apart(self.offset(next), self.offset(last)) <= NEAR;
                if is_new_line && !is_in_step && !self.goes_on_alike(next, way) {
                    break;
                }
                match self.link(next, way) {
                    Some(reached) => last = reached,
                    None => break,
                }
            }
        }
    }

    /// Pairs the words at a position if they are the same, and gives the last that this took.
    fn link(&mut self, position: Position, way: isize) -> Option<Position> {
        if !(0..2).all(|side| self.is_free(side, position[side])) {
            return None;
        }
        let end = match self.same_letters(position, way) {
            Some(end) => end,
            None => self.may_be_misread(position).then_some(position)?,
        };
        let first = [0, 1].map(|side| position[side].min(end[side]));
        for side in 0..2 {
            self.pairs.partners[side][first[side]] = Some(first[1 - side]);
            self.pairs.is_recut[side][first[side]..=position[side].max(end[side])].fill(end != position);
        }
        Some(end)
    }

    /// The end of the fewest words on each side that have the same letters.
    fn same_letters(&self, position: Position, way: isize) -> Option<Position> {
        let (mut end, mut texts) = (position, self.at(position).map(|token| token.key.clone()));
        for _ in 0..MAX_PIECES {
            if texts[0] == texts[1] {
                return Some(end);
            }
            let side = usize::from(texts[1].len() < texts[0].len());
            end[side] = end[side].checked_add_signed(way).filter(|&next| self.is_free(side, next))?;
            let start = if way > 0 { texts[side].len() } else { 0 };
            texts[side].insert_str(start, &self.tokens[side][end[side]].key);
        }
        None
    }

    fn may_be_misread(&self, position: Position) -> bool {
        let [reference, candidate] = self.at(position);
        let length = reference.key.chars().count().max(candidate.key.chars().count());
        !(reference.is_sure && candidate.is_sure) && strsim::levenshtein(&reference.key, &candidate.key) <= length / 3
    }
}

fn apart(a: Point, b: Point) -> f32 {
    (a.0 - b.0).hypot(a.1 - b.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lines are parted by `/`, and a word with `?` is doubtful.
    fn tokens(text: &str, top: f32) -> Vec<Token> {
        let line = |(row, line): (usize, &str)| {
            let token = |(column, word): (usize, &str)| {
                let place = (column as f32 * 50.0, top + row as f32 * 60.0);
                Token { key: key(word), place, starts_line: column == 0, is_sure: !word.contains('?') }
            };
            Vec::from_iter(line.split_whitespace().enumerate().map(token))
        };
        text.split('/').enumerate().flat_map(line).collect()
    }

    #[test]
    fn the_same_words_are_paired_however_far_and_other_words_never() {
        for (reference, candidate, wanted) in [
            ("Ripe pears / keep well", "keep well / Ripe pears", &[2, 3, 0, 1][..]),
            ("Quinces / Buy / Medlars / Buy", "Medlars / Buy", &[-1, -1, 0, 1]),
            ("costs 36 francs", "costs 38 francs", &[-1, -1, -1]),
            ("A crate costs 36 francs", "A crate costs 38 francs", &[0, 1, 2, -1, 4]),
            ("Ask at the gale? today", "Ask at the gate today", &[0, 1, 2, 3, 4]),
            ("Ask atthe gate for pears", "Ask at the gate for pears", &[0, 1, 3, 4, 5]),
        ] {
            let pairs = pair([&tokens(reference, 0.0), &tokens(candidate, 900.0)]);
            let found: Vec<i32> = pairs.partners[0].iter().map(|partner| partner.map_or(-1, |at| at as i32)).collect();
            assert_eq!(found, wanted, "{reference}");
        }
    }
}
