//! Words that have no partner: lost, added or other text.

use super::pairing::{BULLET, Paired, Token, quote};
use super::paragraphs::{quoted, rect_of};
use super::sheet::Sheet;
use super::tally::{CauseId, Tally, about};
use crate::result::{Finding, FindingKind, Rect};
use crate::scene::Graphic;

/// What a word costs, as a part of its weight.
const LOST: f64 = 1.0;
const ADDED: f64 = 0.7;

/// How far left of its item a list's marker can be, in em.
const MARKER_REACH: i32 = 3;

/// Charges the unpaired words of both sides, and gives the cause of each.
pub(super) fn charge(paired: &Paired, sheets: &[&Sheet], tally: &mut Tally) -> [Vec<Option<CauseId>>; 2] {
    let mut causes = paired.0.each_ref().map(|tokens| vec![None; tokens.len()]);
    let mut added = runs(&paired.0[1]);
    for (start, lost) in runs(&paired.0[0]) {
        let (first, place) = (&lost[0], rect_of(lost));
        // Other text follows the same word, or failing that stands in the same place.
        let after = start.checked_sub(1).map_or(Some(0), |before| Some(paired.0[0][before].partner? + 1));
        let is_in_place = |run: &[Token]| run[0].sheet == first.sheet && rect_of(run).overlaps(place);
        let found = after.and_then(|after| added.binary_search_by_key(&after, |run| run.0).ok());
        let found = found.filter(|&at| added[at].1[0].sheet == first.sheet || letters(added[at].1) == letters(lost));
        let (other_start, other) = found
            .or_else(|| added.iter().position(|run| is_in_place(run.1)))
            .map_or((0, &[][..]), |at| added.remove(at));
        let next = paired.pair(start + lost.len()).map(|(_, next)| next);
        let id = match other {
            _ if !lost.iter().chain(other).any(|token| token.differs) || letters(lost) == letters(other) => continue,
            [] if lost.len() == 1 && first.is_marker() => match next {
                Some(item) if has_graphic_before(&sheets[item.sheet].graphics[1], item) => continue,
                _ => tally.add_recurring(first.sheet, lost_marker(paired, start), 0.0),
            },
            [] => {
                let message = format!("the text {} is missing", quoted(lost));
                let finding = about(paired, lost, FindingKind::Missing, "text is missing".into(), message);
                tally.add(first.sheet, Finding { expected: Some(text_of(lost)), ..finding })
            }
            _ => tally.add(first.sheet, other_text(paired, lost, other)),
        };
        tally.charge(id, LOST * lost.iter().map(Token::weight).sum::<f64>());
        causes[0][start..][..lost.len()].fill(Some(id));
        causes[1][other_start..][..other.len()].fill(Some(id));
    }
    for (start, run) in added.into_iter().filter(|(_, run)| run.iter().any(|token| token.differs)) {
        let (rect, style) = (rect_of(run), &run[0].word.style);
        let item = paired.0[1].get(start + 1).and_then(|next| next.partner).map(|item| &paired.0[0][item]);
        if run.len() == 1
            && run[0].is_marker()
            && item.is_some_and(|item| has_graphic_before(&sheets[item.sheet].graphics[0], item))
        {
            continue;
        }
        let finding = Finding {
            kind: FindingKind::Extra,
            rect,
            home: rect,
            selector: style.is_in_web_page().then(|| style.owner.clone()),
            actual: Some(text_of(run)),
            group: Some("text is added".into()),
            message: format!("the text {} is not in the reference", quoted(run)),
            ..Finding::default()
        };
        let id = tally.add(run[0].sheet, finding);
        tally.charge(id, ADDED * run.iter().map(Token::weight).sum::<f64>());
        causes[1][start..][..run.len()].fill(Some(id));
    }
    causes
}

/// The runs of unpaired words on one page, each with the index of its first.
fn runs<'a, 'w>(tokens: &'a [Token<'w>]) -> Vec<(usize, &'a [Token<'w>])> {
    let chunks = tokens.chunk_by(|a, b| a.sheet == b.sheet && a.partner.is_none() && b.partner.is_none());
    let placed = chunks.scan(0, |start, run| Some((std::mem::replace(start, *start + run.len()), run)));
    placed.filter(|(_, run)| run[0].partner.is_none()).collect()
}

/// What is left of a text whether or not it is hyphenated or spaced out.
fn letters(tokens: &[Token]) -> String {
    tokens.iter().flat_map(|token| token.key.chars()).filter(|&letter| letter != '-').collect()
}

fn text_of(tokens: &[Token]) -> String {
    const MAX_WORDS: usize = 60;
    crate::scene::text_of(tokens.iter().take(MAX_WORDS).map(|token| token.word))
}

fn other_text(paired: &Paired, lost: &[Token], other: &[Token]) -> Finding {
    let are_markers = lost.iter().chain(other).all(Token::is_marker);
    let group = if are_markers { "lists have other markers" } else { "text is changed" };
    let [expected, actual] = [lost, other].map(|run| quote(run.iter().map(|token| token.word)));
    let style = &other[0].word.style;
    Finding {
        rect: rect_of(other),
        selector: style.is_in_web_page().then(|| style.owner.clone()),
        expected: Some(text_of(lost)),
        actual: Some(text_of(other)),
        ..about(paired, lost, FindingKind::Text, group.into(), format!("the text is {actual}, expected {expected}"))
    }
}

fn lost_marker(paired: &Paired, index: usize) -> Finding {
    let (marker, rest) = (&paired.0[0][index], &paired.0[0][index + 1..]);
    let item = &rest[..rest.iter().take_while(|token| !token.starts_line).count()];
    let (one, group) =
        if marker.key == BULLET { ("bullet", "bullets are lost") } else { ("number", "list numbers are lost") };
    let message = format!("the {one} before {} is missing", quoted(item));
    about(paired, std::slice::from_ref(marker), FindingKind::Missing, group.into(), message)
}

/// Whether a small shape or picture stands before a list's item.
fn has_graphic_before(graphics: &[Graphic], item: &Token) -> bool {
    let (size, rect) = (item.size().ceil() as i32, item.word.rect);
    let before = Rect::between(rect.x - MARKER_REACH * size, rect.y - size, rect.x + 2, rect.bottom() + size);
    graphics.iter().any(|graphic| graphic.rect.height > 2 && before.contains(graphic.rect))
}
