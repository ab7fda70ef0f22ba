//! Text that keeps to another side of its box than it does in the reference.

use super::pairing::Token;
use crate::result::Rect;

/// How far from a side of its box text may start and still keep to it, in pixels: the usual insets, and a bullet.
const INSET: f32 = 16.0;

/// How far from the middle of its box centred text may be, in pixels and in em.
const OFF_CENTER: (f32, f32) = (1.5, 0.12);

/// How far a line reaches above and below its baseline, in em.
const LINE: (f32, f32) = (0.95, 0.25);

/// The start, middle and end of a box, across and down.
const SIDES: [[&str; 3]; 2] = [
    ["aligned left", "centred", "aligned right"],
    ["anchored at the top", "anchored in the middle", "anchored at the bottom"],
];

/// How some words are aligned across a frame in the reference and in the candidate, if that differs.
pub(super) fn across(lines: [&[Token]; 2], frames: &[Rect]) -> Option<[&'static str; 2]> {
    let span = |words: &[Token]| Some([words.first()?.word.start.0, words.last()?.word.end.0]);
    let (spans, size) = ([span(lines[0])?, span(lines[1])?], lines[0][0].size());
    let mut around = frames.iter().filter(|frame| lines.iter().all(|words| frame.has(words[0].word.rect.center())));
    around
        .find_map(|frame| other_sides(spans, [frame.x, frame.right()], size))
        .map(|sides| sides.map(|at| SIDES[0][at]))
}

/// The same down a frame, for all the words that share it with `word`, which is `dy` too low.
pub(super) fn down(word: &Token, dy: f32, tokens: &[Token], frames: &[Rect]) -> Option<[&'static str; 2]> {
    let other = |frame: &Rect| {
        let inside = || tokens.iter().filter(|it| it.sheet == word.sheet && frame.has(it.word.rect.center()));
        let top = inside().map(|it| it.baseline() - LINE.0 * it.size()).reduce(f32::min)?;
        let bottom = inside().map(|it| it.baseline() + LINE.1 * it.size()).reduce(f32::max)?;
        other_sides([[top, bottom], [top + dy, bottom + dy]], [frame.y, frame.bottom()], word.size())
    };
    let around = frames.iter().filter(|frame| frame.has(word.word.rect.center()));
    around.filter_map(other).next().map(|sides| sides.map(|at| SIDES[1][at]))
}

fn other_sides(spans: [[f32; 2]; 2], frame: [i32; 2], size: f32) -> Option<[usize; 2]> {
    let tolerance = OFF_CENTER.0 + OFF_CENTER.1 * size;
    // Text that nearly fills its box is close to every side, so a slight shift would seem to be another alignment.
    if (spans[0][0] - spans[1][0]).abs() <= tolerance {
        return None;
    }
    let side = |[start, end]: [f32; 2]| {
        let (before, after) = (start - frame[0] as f32, frame[1] as f32 - end);
        match () {
            () if (before - after).abs() / 2.0 <= tolerance => Some(1),
            () if before < after => (before <= INSET).then_some(0),
            () => (after <= INSET).then_some(2),
        }
    };
    let sides = [side(spans[0])?, side(spans[1])?];
    (sides[0] != sides[1]).then_some(sides)
}
