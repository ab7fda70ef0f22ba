//! Finds the pixels of each word that a recogniser read in a line.

use std::ops::Range;

use super::face::Face;
use super::fit::{SAME_FACE, Sample};
use super::lines::TextLine;
use crate::picture::Picture;
use crate::result::Rect;
use crate::scene::usual_width;

/// The narrowest gap that may be a space, and the narrowest that is one, as parts of the line's height.
const MIN_SPACE: [f32; 2] = [0.2, 0.3];

/// The most words that a recogniser is taken to have run together.
const MAX_JOINED: usize = 4;

/// The misfit of a word that no face can draw.
const NO_FIT: f32 = 0.5;

/// A word as a recogniser gives it. Its columns are those of the line's image.
#[derive(Clone, Debug)]
pub struct Recognized {
    pub text: String,
    pub columns: Range<u32>,
    /// From 0 to 100.
    pub confidence: f32,
}

/// A recogniser's boxes are rough, so each word ends at the widest gap near where it says.
pub(super) fn samples(picture: &Picture, line: &TextLine, words: &[Recognized], faces: &[Face]) -> Vec<Sample> {
    let (area, coverage) = (line.area(), line.coverage(picture));
    let rows = coverage.height() * 5 / 6;
    let is_covered: Vec<bool> = (0..coverage.width).map(|x| (0..rows).any(|y| coverage.row(y)[x] > 90)).collect();
    let mut gaps: Vec<(f32, usize)> = Vec::new();
    is_covered.chunk_by(|a, b| a == b).fold(0, |start, run| {
        gaps.extend(
            (!run[0] && start > 0 && start + run.len() < is_covered.len())
                .then_some((start as f32 + run.len() as f32 / 2.0, run.len())),
        );
        start + run.len()
    });
    // A gap is a space if it is far wider than those between the line's letters.
    let mut widths = Vec::from_iter(gaps.iter().map(|(_, width)| *width));
    widths.sort_unstable();
    let usual = widths.get(widths.len() * 2 / 5).copied().unwrap_or_default();
    let min_space =
        MIN_SPACE.map(|part| (usual + 2).max(2 * usual).max((part * line.rect.height as f32).ceil() as usize));
    let cutter = Cutter { picture, faces, area, is_covered: &is_covered, min_space };
    let mut words: Vec<&Recognized> = words.iter().collect();
    words.sort_by_key(|word| word.columns.start);
    let (mut samples, mut start, mut pending) = (Vec::new(), 0.0, None::<Recognized>);
    for (index, word) in words.iter().enumerate() {
        let word = match pending.take() {
            Some(first) => Recognized {
                text: first.text + &word.text,
                confidence: first.confidence.min(word.confidence),
                ..(*word).clone()
            },
            None => (*word).clone(),
        };
        let end = match words.get(index + 1) {
            None => Some(area.width as f32),
            Some(next) => {
                let (from, to) =
                    (line.column(word.columns.end.min(next.columns.start)), line.column(next.columns.start));
                let away = |middle: f32| (from - middle).max(middle - to).max(0.0) / area.height as f32;
                let merit = |&(middle, width): &(f32, usize)| width as f32 / (1.0 + 3.0 * away(middle));
                gaps.iter()
                    .filter(|gap| gap.0 > start && away(gap.0) < 1.2)
                    .max_by(|a, b| merit(a).total_cmp(&merit(b)))
                    .map(|gap| gap.0)
            }
        };
        match end {
            Some(end) => {
                samples.extend(cutter.cut(
                    start as usize..end.ceil() as usize,
                    &word.text,
                    word.confidence,
                    MAX_JOINED,
                ));
                start = end;
            }
            None => pending = Some(word),
        }
    }
    samples
}

struct Cutter<'a> {
    picture: &'a Picture,
    faces: &'a [Face],
    area: Rect,
    /// For each column of the area.
    is_covered: &'a [bool],
    /// As [`MIN_SPACE`], in pixels.
    min_space: [usize; 2],
}

impl Cutter<'_> {
    /// The words in some columns. A recogniser runs words together, and passes over an icon beside one.
    fn cut(&self, columns: Range<usize>, text: &str, confidence: f32, most: usize) -> Vec<Sample> {
        let (Rect { x, y, .. }, bottom) = (self.area, self.area.bottom());
        let area = Rect::between(x + columns.start as i32, y - 1, x + columns.end as i32, bottom + 1);
        let whole = Vec::from_iter(Sample::new(self.picture, area, text.into(), confidence));
        let Some((gap, share)) = self.widest_gap(columns.clone()).filter(|_| most > 1) else { return whole };
        let own_misfit = self.misfit(&whole);
        if own_misfit <= SAME_FACE {
            return whole;
        }
        // A full stop, a comma or a narrow digit leaves a wide gap within a word.
        let is_plain = text.trim_end_matches(['.', ',', '!', '?', ':']).chars().all(|it| it.is_ascii_alphabetic());
        let remoteness = |at: &usize| ((usual_width(&text[..*at]) / usual_width(text) - share).abs() * 1e4) as u32;
        let place = (1..text.len()).filter(|_| is_plain).min_by_key(remoteness);
        let place = place.filter(|&at| text.as_bytes()[at].is_ascii_alphabetic());
        let (middle, is_space) = (gap.start.midpoint(gap.end), gap.len() >= self.min_space[1]);
        let parted = |at: usize| {
            let parts = [(columns.start..middle, &text[..at]), (middle..columns.end, &text[at..])].into_iter();
            let parts = parts.filter(|(_, text)| !text.is_empty());
            let words = Vec::from_iter(parts.flat_map(|(columns, text)| self.cut(columns, text, confidence, most - 1)));
            // Without a plain space, the parts must fit clearly better.
            let doubt = if is_space && place == Some(at) { 1.0 } else { 2.0 };
            (doubt * self.misfit(&words), words)
        };
        let beside = if share < 0.5 { 0 } else { text.len() };
        let ways = place.into_iter().chain([beside]).map(parted).chain([(own_misfit, whole)]);
        ways.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, words)| words).unwrap_or_default()
    }

    /// Its columns if it may be a space, and the part of the letters' width that lies before it.
    fn widest_gap(&self, columns: Range<usize>) -> Option<(Range<usize>, f32)> {
        let covered = Vec::from_iter(columns.filter(|&at| self.is_covered.get(at) == Some(&true)));
        let (first, last) = (*covered.first()?, *covered.last()?);
        let gap = covered.windows(2).map(|two| two[0] + 1..two[1]).max_by_key(Range::len)?;
        let share = (gap.start - first) as f32 / (last + 1 - first - gap.len()) as f32;
        (gap.len() >= self.min_space[0]).then_some((gap, share))
    }

    /// The mean misfit of the letters, each word in the style that suits it best.
    fn misfit(&self, words: &[Sample]) -> f32 {
        let of_word = |word: &Sample| word.search(self.faces).map_or(NO_FIT, |fit| fit.misfit) * word.text.len() as f32;
        let length: usize = words.iter().map(|word| word.text.len()).sum();
        if length == 0 { NO_FIT } else { words.iter().map(of_word).sum::<f32>() / length as f32 }
    }
}
