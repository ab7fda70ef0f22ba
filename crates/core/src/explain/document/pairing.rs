//! Matches the words of two documents by their text.

use std::collections::HashMap;

use similar::{Algorithm, DiffOp};

use super::sheet::Sheet;
use crate::content::Word;

/// What every bullet is read as. Each program has its own character for one.
pub(super) const BULLET: &str = "•";

/// A gap of more than this many em parts two cells or columns on one baseline.
const COLUMN_GAP: f32 = 1.6;

/// Among unpaired words with the same text, how many are looked at for the nearest.
const MAX_RIVALS: usize = 64;

/// The most words of a side that are aligned in one go. The time grows with this times the number of differences.
const WINDOW: usize = 3000;

/// A word in the run of all pages of one side.
pub(super) struct Token<'a> {
    pub word: &'a Word,
    /// Its text without what varies between programs.
    pub key: String,
    /// The index of its sheet.
    pub sheet: usize,
    pub differs: bool,
    pub starts_line: bool,
    /// Its index on the other side.
    pub partner: Option<usize>,
}

/// The reference's words and the candidate's.
pub(super) struct Paired<'a>(pub [Vec<Token<'a>>; 2]);

impl Token<'_> {
    pub(super) fn size(&self) -> f32 {
        self.word.style.size.max(1.0)
    }

    pub(super) fn baseline(&self) -> f32 {
        self.word.start.1
    }

    pub(super) fn width(&self) -> f32 {
        (self.word.end.0 - self.word.start.0).hypot(self.word.end.1 - self.word.start.1)
    }

    /// How much of a page it is.
    pub(super) fn weight(&self) -> f64 {
        f64::from(self.width().max(1.0) * self.size())
    }

    pub(super) fn is_level_with(&self, other: &Self) -> bool {
        self.sheet == other.sheet && (self.baseline() - other.baseline()).abs() < self.size().max(other.size()) / 2.0
    }

    /// Whether it is a bullet, or a list's number such as `2.` or `b)`.
    pub(super) fn is_marker(&self) -> bool {
        let number = self.key.strip_suffix(['.', ')']).map(|number| number.trim_start_matches('('));
        let is_number = |text: &str| text.len() == 1 || text.chars().all(|c| c.is_ascii_digit() || "ivx.".contains(c));
        self.key == BULLET || self.starts_line && number.is_some_and(is_number)
    }
}

fn key_of(text: &str, starts_line: bool) -> String {
    let is_symbol = |c: char| "•◦▪▫■□●○·‣\u{fffd}".contains(c) || ('\u{e000}'..'\u{f900}').contains(&c);
    if starts_line && text.chars().count() == 1 && text.chars().all(is_symbol) {
        return BULLET.into();
    }
    let ligatures = [("ﬀ", "ff"), ("ﬁ", "fi"), ("ﬂ", "fl"), ("ﬃ", "ffi"), ("ﬄ", "ffl"), ("\u{ad}", "-"), ("‐", "-")];
    ligatures.iter().filter(|_| !text.is_ascii()).fold(text.into(), |text, (from, to)| text.replace(from, to))
}

fn tokens<'a>(sheets: &[&'a Sheet], side: usize) -> Vec<Token<'a>> {
    let mut tokens: Vec<Token> = Vec::new();
    for (sheet, seen) in
        sheets.iter().enumerate().flat_map(|(at, sheet)| sheet.words[side].iter().map(move |seen| (at, seen)))
    {
        let mut token = Token {
            word: &seen.word,
            key: String::new(),
            sheet,
            differs: seen.differs,
            starts_line: true,
            partner: None,
        };
        token.starts_line = tokens.last().is_none_or(|last| {
            let gap = (token.word.rect.x - last.word.rect.right()).max(last.word.rect.x - token.word.rect.right());
            !token.is_level_with(last) || gap as f32 > COLUMN_GAP * token.size() && !last.is_marker()
        });
        token.key = key_of(&token.word.text, token.starts_line);
        tokens.push(token);
    }
    tokens
}

impl<'a> Paired<'a> {
    pub(super) fn new(sheets: &[&'a Sheet]) -> Self {
        let mut paired = Self([0, 1].map(|side| tokens(sheets, side)));
        paired.pair_in_order();
        paired.pair_the_rest();
        paired
    }

    /// A word of the reference with its partner.
    pub(super) fn pair(&self, index: usize) -> Option<(&Token<'a>, &Token<'a>)> {
        let own = self.0[0].get(index)?;
        Some((own, &self.0[1][own.partner?]))
    }

    pub(super) fn pairs(&self) -> impl Iterator<Item = (&Token<'a>, &Token<'a>)> {
        (0..self.0[0].len()).filter_map(|index| self.pair(index))
    }

    /// How far a word of the reference is out of place, if its partner is on the same page.
    pub(super) fn offset(&self, index: usize) -> Option<(f32, f32)> {
        let (own, other) = self.pair(index).filter(|(own, other)| own.sheet == other.sheet)?;
        Some((other.word.start.0 - own.word.start.0, other.baseline() - own.baseline()))
    }

    fn join(&mut self, own: usize, other: usize) {
        (self.0[0][own].partner, self.0[1][other].partner) = (Some(other), Some(own));
    }

    /// Aligns a window of each side at a time, and goes on after the last match in its first half.
    fn pair_in_order(&mut self) {
        let mut from = [0, 0];
        while from[0] < self.0[0].len() && from[1] < self.0[1].len() {
            let [own, other]: [Vec<&str>; 2] =
                [0, 1].map(|side| self.0[side][from[side]..].iter().take(WINDOW).map(|token| &*token.key).collect());
            let reach = if own.len().max(other.len()) < WINDOW { WINDOW } else { WINDOW / 2 };
            let equal =
                similar::capture_diff_slices(Algorithm::Myers, &own, &other).into_iter().flat_map(|op| match op {
                    DiffOp::Equal { old_index, new_index, len } => (old_index..old_index + len).zip(new_index..),
                    _ => (0..0).zip(0..),
                });
            let pairs: Vec<_> =
                equal.filter(|pair| pair.0 < reach).map(|pair| (from[0] + pair.0, from[1] + pair.1)).collect();
            pairs.iter().for_each(|&(own, other)| self.join(own, other));
            from = match pairs.last() {
                Some(last) if reach < WINDOW && last.0 >= from[0] + reach / 2 => [last.0 + 1, last.1 + 1],
                _ => from.map(|at| at + reach),
            };
        }
        // A common word that matches by chance, amid text that does not, has no place to be compared with.
        for index in 0..self.0[0].len() {
            let Some((own, other)) = self.pair(index) else { continue };
            let partner = own.partner.unwrap_or_default();
            let follows = |at: Option<usize>, wanted| {
                at.and_then(|at| self.0[0].get(at)?.partner).is_some_and(|it| Some(it) == wanted)
            };
            let has_company =
                follows(index.checked_sub(1), partner.checked_sub(1)) || follows(Some(index + 1), Some(partner + 1));
            if !(has_company || own.is_level_with(other) || own.starts_line && other.starts_line) {
                (self.0[0][index].partner, self.0[1][partner].partner) = (None, None);
            }
        }
    }

    /// Programs draw the boxes of a slide in different orders. A line that is left over is paired with the nearest one
    /// that starts alike, for as long as both go on alike.
    fn pair_the_rest(&mut self) {
        let mut spare: HashMap<(usize, String), Vec<usize>> = HashMap::new();
        for (index, token) in
            self.0[1].iter().enumerate().filter(|(_, token)| token.partner.is_none() && token.starts_line)
        {
            spare.entry((token.sheet, token.key.clone())).or_default().push(index);
        }
        for index in 0..self.0[0].len() {
            let own = &self.0[0][index];
            let Some(rivals) =
                spare.get_mut(&(own.sheet, own.key.clone())).filter(|_| own.partner.is_none() && own.starts_line)
            else {
                continue;
            };
            let away = |at: usize| {
                let start = self.0[1][rivals[at]].word.start;
                (start.0 - own.word.start.0).hypot(start.1 - own.word.start.1)
            };
            let Some(nearest) = (0..rivals.len().min(MAX_RIVALS)).min_by(|&a, &b| away(a).total_cmp(&away(b))) else {
                continue;
            };
            let partner = rivals.remove(nearest);
            let are_alike =
                |(own, other): &(&Token, &Token)| own.key == other.key && own.partner.or(other.partner).is_none();
            let count = self.0[0][index..].iter().zip(&self.0[1][partner..]).take_while(are_alike).count();
            (0..count).for_each(|step| self.join(index + step, partner + step));
        }
    }
}

/// The start of some words, in quotes, after the name of their element if they have one.
pub(super) fn quote<'a>(words: impl IntoIterator<Item = &'a Word>) -> String {
    const ENOUGH: usize = 24;
    let words: Vec<&Word> = words.into_iter().take(ENOUGH).collect();
    let text = crate::explain::page::shorten(&crate::content::text_of(words.iter().copied()));
    let owner =
        words.iter().map(|word| &word.style).find(|style| !style.is_in_web_page).map_or("", |style| &style.owner);
    format!("{owner} \"{text}\"").trim_start().into()
}
