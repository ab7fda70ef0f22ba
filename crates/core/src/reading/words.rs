//! Turns what a recogniser read in each line into words with their places and styles.

use std::sync::Arc;

use rayon::prelude::*;

use super::cutting::{Recognized, samples};
use super::face::Face;
use super::fit::{Fit, SAME_FACE, Sample, Type};
use super::lines::TextLine;
use super::styles;
use crate::picture::{Picture, Rgb};
use crate::result::Rect;
use crate::scene::{Content, Glyph, Origin, TextStyle};
use crate::score::color::distance;

/// The confidence from which a reading is taken as it is where no face can confirm it, and below which it is no word.
const SURE: f32 = 90.0;
const UNSURE: f32 = 45.0;

/// A drawing confirms a reading if no letter of it misfits by more than this.
const SAME_LETTERS: f32 = 0.012;

/// Colours of one style that lie this near are one colour.
const SAME_COLOR: u8 = 14;

/// The words of a picture, in the order of reading. `recognized` has those of each line.
pub fn content(
    picture: &Picture,
    scale: f32,
    lines: &[TextLine],
    recognized: &[Vec<Recognized>],
    faces: &[Face],
) -> Content {
    let samples: Vec<Vec<Sample>> =
        lines.par_iter().zip(recognized).map(|(line, words)| samples(picture, line, words, faces)).collect();
    let fits = styles::assign(&samples, faces, scale);
    let with_fits = samples.iter().zip(fits).map(|(line, fits)| line.iter().zip(fits));
    let mut lines: Vec<Vec<(&Sample, Option<Fit>)>> =
        with_fits.map(|line| line.filter(|(word, fit)| is_word(word, fit.as_ref())).collect()).collect();
    lines.retain(|line| line.iter().any(|(word, _)| word.letters() > 0 && !is_pattern(&word.text)));
    let (palette, matched) = (palette(&lines), matched(&lines));
    let mut content = Content::default();
    content.guesses = samples
        .iter()
        .flatten()
        .filter(|word| word.text.len() <= 3)
        .map(|word| (word.foreground.rect, word.text.clone()))
        .collect();
    for &(word, fit) in in_reading_order(&lines).into_iter().flatten() {
        let style = Arc::new(style(word, fit, faces, &palette, &matched));
        let (rect, baseline) = (word.foreground.rect, word.foreground.baseline as f32);
        let (start, advance) =
            fit.map_or(((rect.x as f32, baseline), rect.width as f32), |fit| (fit.origin, fit.advance));
        // Each letter is added on its own, since some scripts have a word in each.
        let (step, first) = (advance / word.text.chars().count() as f32, content.words.len());
        for (index, letter) in word.text.chars().enumerate() {
            let [start, end] = [index, index + 1].map(|index| (start.0 + index as f32 * step, start.1));
            content.add_glyph(Glyph { text: letter.encode_utf8(&mut [0; 4]), start, end, rect: None }, &style);
        }
        content.end_word();
        let is_sure = match fit {
            Some(fit) if fit.misfit <= SAME_FACE => fit.worst_letter <= SAME_LETTERS,
            _ => word.confidence >= SURE,
        };
        for added in &mut content.words[first..] {
            added.is_doubtful = !is_sure;
        }
        if let [only] = &mut content.words[first..] {
            only.rect = Rect::between(
                rect.x - 1,
                only.rect.y.min(rect.y - 1),
                rect.right() + 1,
                only.rect.bottom().max(rect.bottom() + 1),
            );
        }
    }
    content
}

/// A recogniser reads an icon as a letter or two.
fn is_word(word: &Sample, fit: Option<&Fit>) -> bool {
    let misfit = fit.map_or(0.3, |fit| fit.misfit);
    match word.letters() {
        _ if misfit <= SAME_FACE => word.letters() > 1 || fit.is_some_and(|fit| fit.worst_letter <= SAME_LETTERS),
        0 => false,
        1 => {
            word.confidence >= SURE && misfit < 0.11
                || fit.is_none() && word.confidence >= SURE && !word.text.is_ascii()
        }
        2 => word.confidence >= 80.0 && misfit < 0.35 || misfit < 0.1,
        _ => word.confidence >= UNSURE || misfit < 0.2,
    }
}

/// One letter over and over is a row of like shapes, such as those of an icon.
fn is_pattern(text: &str) -> bool {
    matches!(text.as_bytes(), [first, rest @ ..] if first.is_ascii_lowercase() && !rest.is_empty() && rest.iter().all(|it| it == first))
}

/// The styles in which most letters are drawn as the picture has them.
fn matched(lines: &[Vec<(&Sample, Option<Fit>)>]) -> Vec<Type> {
    let mut votes: Vec<(Type, isize)> = Vec::new();
    for (word, fit) in lines.iter().flatten().filter_map(|(word, fit)| Some((word, (*fit)?))) {
        let vote = word.text.chars().count() as isize * if fit.misfit <= SAME_FACE { 2 } else { -1 };
        match votes.iter_mut().find(|(style, _)| *style == fit.style) {
            Some((_, sum)) => *sum += vote,
            None => votes.push((fit.style, vote)),
        }
    }
    // A letter or two fit many styles.
    votes.into_iter().filter(|(_, sum)| *sum > 4).map(|(style, _)| style).collect()
}

/// The colours of the longest words, which stand for those of shorter ones.
fn palette(lines: &[Vec<(&Sample, Option<Fit>)>]) -> Vec<Rgb> {
    let mut colors: Vec<(Rgb, f32)> = lines
        .iter()
        .flatten()
        .map(|(word, fit)| (fit.map_or(word.foreground.peak, |fit| fit.color), word.foreground.mass))
        .collect();
    let mut palette = Vec::new();
    colors.truncate(2000);
    while let Some(&(color, _)) = {
        let support = |color: Rgb| {
            colors.iter().filter(|other| distance(other.0, color) == 0).map(|other| other.1).sum::<f32>() as u32
        };
        colors.iter().take(200).max_by_key(|own| support(own.0))
    } {
        colors.retain(|other| distance(other.0, color) > SAME_COLOR);
        palette.push(color);
    }
    palette
}

fn style(word: &Sample, fit: Option<Fit>, faces: &[Face], palette: &[Rgb], matched: &[Type]) -> TextStyle {
    let color = fit.map_or(word.foreground.peak, |fit| fit.color);
    let usual = palette
        .iter()
        .copied()
        .min_by_key(|known| distance(*known, color))
        .filter(|known| distance(*known, color) <= SAME_COLOR);
    let plain = TextStyle {
        color: Some(usual.unwrap_or(color)),
        origin: Origin::Estimated,
        size: word.foreground.rect.height as f32,
        ..TextStyle::default()
    };
    let Some(Fit { style, .. }) = fit else { return plain };
    let face = &faces[style.face];
    TextStyle {
        font: face.family.clone(),
        size: style.size,
        weight: face.weight,
        weights: Some(face.weights),
        is_italic: face.is_italic,
        letter_spacing: style.spacing,
        origin: if matched.contains(&style) { Origin::Matched } else { Origin::Estimated },
        ..plain
    }
}

/// Each line is followed by the one that goes on below it, so that columns are read one after another.
fn in_reading_order<'a, 'b>(lines: &'a [Vec<(&'b Sample, Option<Fit>)>]) -> Vec<&'a Vec<(&'b Sample, Option<Fit>)>> {
    let rects: Vec<Rect> = lines
        .iter()
        .map(|line| line.iter().fold(Rect::default(), |all, (word, _)| all.union(word.foreground.rect)))
        .collect();
    let (mut is_taken, mut order) = (vec![false; lines.len()], Vec::new());
    for first in 0..lines.len() {
        let mut next = Some(first).filter(|&first| !is_taken[first]);
        while let Some(index) = next {
            is_taken[index] = true;
            order.push(&lines[index]);
            let own = rects[index];
            let near =
                (index + 1..lines.len()).take_while(|&other| rects[other].y < own.bottom() + 2 * own.height as i32);
            let is_below = |&other: &usize| {
                rects[other].y >= own.center().1 && rects[other].x < own.right() && own.x < rects[other].right()
            };
            next = near
                .filter(is_below)
                .min_by_key(|&other| (rects[other].y / 4, rects[other].x))
                .filter(|&other| !is_taken[other]);
        }
    }
    order
}
