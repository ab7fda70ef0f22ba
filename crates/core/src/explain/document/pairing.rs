//! The words of two documents over all their pages, and their partners.

use super::sheet::Sheet;
use crate::correspondence::text;
use crate::scene::Word;

/// What every bullet is read as. Each program has its own character for one.
pub(super) const BULLET: &str = "•";

/// A gap of more than this many em parts two cells or columns on one baseline.
const COLUMN_GAP: f32 = 1.6;

/// How far below one page the next is taken to start, in pixels.
const PAGE_PITCH: f32 = 10_000.0;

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
        let token = |token: &Token| {
            let place = (token.word.start.0, token.baseline() + token.sheet as f32 * PAGE_PITCH);
            text::Token { key: token.key.clone(), place, starts_line: token.starts_line, is_sure: true }
        };
        let [reference, candidate] = paired.0.each_ref().map(|tokens| Vec::from_iter(tokens.iter().map(token)));
        let found = text::pair([&reference, &candidate]);
        for (side, tokens) in paired.0.iter_mut().enumerate() {
            for (index, token) in tokens.iter_mut().enumerate().filter(|(index, _)| !found.is_recut[side][*index]) {
                token.partner = found.partners[side][index];
            }
        }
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
}

/// The start of some words, in quotes, after the name of their element if they have one.
pub(super) fn quote<'a>(words: impl IntoIterator<Item = &'a Word>) -> String {
    const ENOUGH: usize = 24;
    let words: Vec<&Word> = words.into_iter().take(ENOUGH).collect();
    let text = crate::text::shorten(&crate::scene::text_of(words.iter().copied()));
    let owner =
        words.iter().map(|word| &word.style).find(|style| !style.is_in_web_page()).map_or("", |style| &style.owner);
    format!("{owner} \"{text}\"").trim_start().into()
}
