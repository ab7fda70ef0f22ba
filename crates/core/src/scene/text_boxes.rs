//! Finds where the words of a text box stand, from the gaps in its picture.

use std::sync::Arc;

use super::content::{Content, TextBox, TextStyle, Word};
use super::foreground;
use super::page_words::usual_width;
use crate::picture::Picture;
use crate::result::Rect;
use crate::score::color::distance;

/// The part of the strongest contrast from which a pixel belongs to a letter.
const MIN_COVERAGE: f32 = 0.3;

/// A word is in doubt if it is this many times as wide or as narrow as its letters usually are.
const MAX_STRETCH: f32 = 1.8;

/// Turns the text boxes into words. `picture` shows them at `scale` pixels to a CSS pixel.
pub fn place_words(content: &mut Content, picture: &Picture, scale: f32) {
    for text in std::mem::take(&mut content.text_boxes) {
        content.frames.push(text.rect);
        content.words.extend(words(&text, picture, scale).unwrap_or_default());
    }
}

fn words(text: &TextBox, picture: &Picture, scale: f32) -> Option<Vec<Word>> {
    let size = text.words.first()?.1.size;
    // A box may hug its letters, and have another colour right around it.
    let area = text.rect.scaled(scale).intersection(picture.rect());
    let ground = foreground::background(picture, area);
    let contrast = |(x, y): (i32, i32)| distance(picture.pixel(x, y), ground);
    let floor = (MIN_COVERAGE * f32::from(area.pixels().map(contrast).max()?)) as u8;
    let count = |part: Rect| part.pixels().filter(|&place| contrast(place) > floor).count();

    // Each line with the runs of columns in which it has letters.
    let mut pieces: Vec<(Rect, Rect)> = Vec::new();
    for line in lines(area, size * scale, text.line_height * scale, |y| count(Rect { y, height: 1, ..area }))? {
        let columns = Vec::from_iter((line.x..line.right()).filter(|&x| count(Rect { x, width: 1, ..line }) > 0));
        let runs = columns.chunk_by(|a, b| a + 1 == *b);
        pieces.extend(runs.map(|run| (line, Rect { x: run[0], width: run.len() as u32, ..line })));
    }
    // The ends of lines and the widest gaps are the spaces.
    let gap = |&at: &usize| match (pieces[at - 1], pieces[at]) {
        ((line, left), (next_line, right)) if line == next_line => right.x - left.right(),
        _ => i32::MAX,
    };
    let mut cuts = Vec::from_iter(1..pieces.len());
    cuts.sort_by_key(|at| std::cmp::Reverse(gap(at)));
    cuts.truncate(text.words.len() - 1);
    cuts.extend([0, pieces.len()]);
    cuts.sort_unstable();
    let word = |(ends, (letters, style)): (&[usize], &(String, Arc<TextStyle>))| {
        let own = &pieces[ends[0]..ends[1]];
        // Of a word that is broken at a hyphen, the first line stands for all.
        let rect: Rect = own.iter().filter(|piece| piece.0 == own[0].0).map(|piece| piece.1).collect();
        let baseline = foreground::measure(picture, own.first()?.0)?.baseline as f32 / scale;
        let stretch = rect.width as f32 / scale / (usual_width(letters) * style.size);
        Some(Word {
            text: letters.clone(),
            start: (rect.x as f32 / scale, baseline),
            end: (rect.right() as f32 / scale, baseline),
            rect: rect.scaled(1.0 / scale).grown(1, 0).intersection(text.rect),
            style: style.clone(),
            is_doubtful: letters.len() > 2 && stretch.ln().abs() > MAX_STRETCH.ln(),
        })
    };
    Some(cuts.windows(2).zip(&text.words).filter_map(word).collect())
}

/// The rows of each line, given how many pixels of letters a row has.
fn lines(area: Rect, size: f32, line_height: f32, count: impl Fn(i32) -> usize) -> Option<Vec<Rect>> {
    let rows = || (area.y..area.bottom()).filter(|&y| count(y) > 0);
    let (top, bottom, line_height) = (rows().next()?, rows().next_back()? + 1, line_height.max(size / 2.0).max(1.0));
    let lines = (((bottom - top) as f32 - size / 2.0) / line_height).max(0.0) as usize + 1;
    let between = |line: usize| {
        let usual = top + (line as f32 * line_height - (line_height - size).max(0.0) / 2.0) as i32;
        let reach = (size / 3.0) as i32;
        (usual - reach..=usual + reach).min_by_key(|&y| (count(y), y.abs_diff(usual))).unwrap_or(usual)
    };
    let margin = (size / 5.0) as i32;
    let edges = Vec::from_iter([top - margin].into_iter().chain((1..lines).map(between)).chain([bottom + margin]));
    Some(
        edges.windows(2).map(|edge| Rect::between(area.x, edge[0], area.right(), edge[1]).intersection(area)).collect(),
    )
}
