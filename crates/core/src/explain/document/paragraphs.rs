//! Cuts the reference's words into lines and paragraphs.

use std::ops::Range;

use super::pairing::{Token, quote};
use crate::result::Rect;

/// The lines of a paragraph are at most this many em apart.
const WIDEST_LEADING: f32 = 1.65;

pub(super) struct Paragraph {
    /// Indices of words.
    pub words: Range<usize>,
    pub rect: Rect,
    /// Whether another paragraph starts beside it on the same baseline, as in a table.
    pub is_cell: bool,
}

pub(super) fn paragraphs(tokens: &[Token]) -> Vec<Paragraph> {
    let mut all: Vec<Paragraph> = Vec::new();
    for line in tokens.chunk_by(|_, next| !next.starts_line) {
        let (first, start) = (&line[0], all.last().map_or(0, |last| last.words.end));
        let rect = rect_of(line);
        let goes_on = |last: &&mut Paragraph| {
            let above = &tokens[start - 1];
            let leading = (first.baseline() - above.baseline()) / first.size();
            let is_alike =
                above.sheet == first.sheet && (above.size() - first.size()).abs() < 0.5 && !first.is_marker();
            is_alike
                && (0.5..WIDEST_LEADING).contains(&leading)
                && rect.x < last.rect.right()
                && last.rect.x < rect.right()
        };
        match all.last_mut().filter(goes_on) {
            Some(last) => (last.words.end, last.rect) = (start + line.len(), last.rect.union(rect)),
            None => all.push(Paragraph { words: start..start + line.len(), rect, is_cell: false }),
        }
    }
    for at in 1..all.len() {
        if tokens[all[at - 1].words.start].is_level_with(&tokens[all[at].words.start]) {
            (all[at - 1].is_cell, all[at].is_cell) = (true, true);
        }
    }
    all
}

pub(super) fn rect_of<'a>(tokens: impl IntoIterator<Item = &'a Token<'a>>) -> Rect {
    tokens.into_iter().fold(Rect::default(), |rect, token| rect.union(token.word.rect))
}

pub(super) fn quoted(tokens: &[Token]) -> String {
    quote(tokens.iter().skip_while(|token| token.is_marker() && tokens.len() > 1).map(|token| token.word))
}
