//! Gives the words of a picture a few styles between them. A short word alone does not tell its face or its size.

use rayon::prelude::*;

use super::face::Face;
use super::fit::{Fit, SAME_FACE, Sample, Type};

/// What it costs for a word to have another style than the word before it, for a word of one letter.
const SWITCH_COST: f32 = 0.12;

/// What a style costs that few words have, for a word of one letter.
const RARITY_COST: f32 = 0.06;

/// The least letter spacing that is preferred to an odd size, in pixels.
const MIN_SPACING: f32 = 0.25;
/// The most styles of a picture.
const MAX_STYLES: usize = 60;

/// A style, and how many letters were found to have it.
struct Known {
    style: Type,
    letters: f32,
}

/// The fit of each word of each line. A word has none if no face has its letters.
pub(super) fn assign(lines: &[Vec<Sample>], faces: &[Face], scale: f32) -> Vec<Vec<Option<Fit>>> {
    let longest = lines
        .iter()
        .filter_map(|line| line.iter().max_by_key(|word| word.letters().min(12) * word.confidence as usize));
    let mut found = searched(longest.collect(), faces);
    let fits = choose_all(lines, faces, &gathered(&found));
    // A bold word amid regular ones has no style yet.
    let is_unexplained =
        |(word, fit): &(&Sample, &Option<Fit>)| word.confidence > 50.0 && fit.is_none_or(|fit| fit.misfit > SAME_FACE);
    let unexplained = lines.iter().flatten().zip(fits.iter().flatten()).filter(is_unexplained).map(|(word, _)| word);
    let more = searched(
        unexplained.filter(|word| !found.iter().any(|(other, _)| std::ptr::eq(*word, *other))).collect(),
        faces,
    );
    found.extend(more);
    let fits = choose_all(lines, faces, &gathered(&found));
    choose_all(lines, faces, &refined(lines, &fits, faces, scale))
}

fn searched<'a>(words: Vec<&'a Sample>, faces: &[Face]) -> Vec<(&'a Sample, Fit)> {
    words.into_par_iter().filter_map(|word| Some((word, word.search(faces)?))).collect()
}

/// Joins the styles that differ by no more than their measurement does.
fn gathered(found: &[(&Sample, Fit)]) -> Vec<Known> {
    let weight = |(word, fit): &(&Sample, Fit)| {
        word.letters().min(12) as f32 / (1.0 + 10.0 * fit.misfit) * word.confidence.max(10.0) / 100.0
    };
    let mut found: Vec<(f32, Fit)> = found.iter().map(|found| (weight(found), found.1)).collect();
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut known: Vec<Known> = Vec::new();
    for (letters, Fit { style, misfit, .. }) in found {
        let slack = if misfit <= SAME_FACE { 0.02 } else { 0.04 };
        match known.iter_mut().find(|known| is_near(known.style, style, slack)) {
            Some(known) => {
                known.letters += letters;
                known.style.size += (style.size - known.style.size) * letters / known.letters.max(1e-3);
            }
            None => known.push(Known { style, letters }),
        }
    }
    known.sort_by(|a, b| b.letters.total_cmp(&a.letters));
    known.truncate(MAX_STYLES);
    known
}

fn is_near(a: Type, b: Type, slack: f32) -> bool {
    a.face == b.face && (a.size / b.size).ln().abs() <= slack && (a.spacing - b.spacing).abs() <= 0.015 * a.size
}

/// The styles that words have taken, each with the size that all of them give, rounded as an author would write it.
fn refined(lines: &[Vec<Sample>], fits: &[Vec<Option<Fit>>], faces: &[Face], scale: f32) -> Vec<Known> {
    let mut groups: Vec<(Type, Vec<(&Sample, f32)>)> = Vec::new();
    for (word, fit) in lines.iter().flatten().zip(fits.iter().flatten()) {
        let Some(fit) = fit else { continue };
        match groups.iter_mut().find(|(style, _)| *style == fit.style) {
            Some((_, words)) => words.push((word, fit.misfit)),
            None => groups.push((fit.style, vec![(word, fit.misfit)])),
        }
    }
    let mut known: Vec<Known> = Vec::new();
    for (style, words) in groups {
        let size_of = |&(word, misfit): &(&Sample, f32)| {
            let [across, down] = word.sizes(faces, style)?;
            // In another face, neither the width nor the height gives the size alone.
            let size =
                if misfit <= SAME_FACE && word.text.chars().count() > 2 { across } else { (across * down).sqrt() };
            Some((size, word.letters().min(12).pow(2) as f32 / (0.01 + misfit)))
        };
        let size = weighted_median(words.iter().filter_map(size_of).collect()).unwrap_or(style.size) / scale;
        let (whole, below) = (size.round(), size.floor());
        let letters: f32 = words.iter().map(|(word, _)| word.letters() as f32).sum();
        let size = if (size - whole).abs() <= (0.012 * size).max(if letters < 40.0 { 0.34 } else { 0.14 }) {
            whole
        } else {
            (size * 10.0).round() / 10.0
        };
        let rounded = |style: Type| Type { spacing: (style.spacing / scale * 10.0).round() / 10.0 * scale, ..style };
        let (plain, samples) =
            (Type { size: size * scale, ..style }, Vec::from_iter(words.iter().map(|(word, _)| *word)));
        // Capitals are more often spaced than of an odd size. Other text is not.
        let has_small_letters = samples.iter().any(|word| word.text.contains(char::is_lowercase));
        let allowance = if has_small_letters {
            0.9
        } else if size.fract() == 0.0 {
            1.0
        } else {
            1.25
        };
        let spaced = (size.fract() != 0.0 || size > below && !has_small_letters)
            .then(|| spaced_style(&samples, faces, Type { size: below * scale, ..style }))
            .flatten();
        let misfit = |style: Type| {
            samples.iter().map(|word| word.try_style(faces, style).map_or(1.0, |fit| fit.misfit)).sum::<f32>()
        };
        let style = rounded(
            spaced
                .filter(|it| it.spacing >= MIN_SPACING * scale && misfit(*it) <= allowance * misfit(plain))
                .unwrap_or(plain),
        );

        match known.iter_mut().find(|known| known.style == style) {
            Some(known) => known.letters += letters,
            None => known.push(Known { style, letters }),
        }
    }
    known
}

/// A style with the spacing that gives some words their widths.
fn spaced_style(words: &[&Sample], faces: &[Face], style: Type) -> Option<Type> {
    let spacing = |word: &&Sample| {
        Some((
            word.spaced(&faces[style.face].shape(&word.text)?, style.face, style.size).spacing,
            word.letters().pow(2) as f32,
        ))
    };
    Some(Type {
        spacing: weighted_median(words.iter().filter(|word| word.letters() > 2).filter_map(spacing).collect())?,
        ..style
    })
}

fn weighted_median(mut values: Vec<(f32, f32)>) -> Option<f32> {
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = values.iter().map(|(_, weight)| weight).sum::<f32>() / 2.0;
    let reaches_middle = |(_, weight): &(f32, f32)| {
        left -= weight;
        left <= 0.0
    };
    values.into_iter().find(reaches_middle).map(|(value, _)| value)
}

fn choose_all(lines: &[Vec<Sample>], faces: &[Face], known: &[Known]) -> Vec<Vec<Option<Fit>>> {
    lines.par_iter().map(|line| choose(line, faces, known)).collect()
}

/// The cheapest styles for the words of a line, by dynamic programming.
fn choose(line: &[Sample], faces: &[Face], known: &[Known]) -> Vec<Option<Fit>> {
    let most = known.iter().map(|known| known.letters).fold(1.0, f32::max);
    // For each style, the least cost of the words so far with the last in that style, and their fits.
    let mut paths: Vec<(f32, Vec<Option<Fit>>)> = vec![(0.0, Vec::new()); known.len().max(1)];
    for word in line {
        let best = paths.iter().min_by(|a, b| a.0.total_cmp(&b.0)).cloned().unwrap_or_default();
        for (index, path) in paths.iter_mut().enumerate() {
            if best.0 + SWITCH_COST < path.0 {
                *path = (best.0 + SWITCH_COST, best.1.clone());
            }
            let fit = known.get(index).and_then(|known| word.try_style(faces, known.style));
            let rarity =
                known.get(index).map_or(0.0, |known| (most / known.letters.max(1.0)).ln() / most.ln().max(1.0));
            let cost = fit.map_or(1.0, |fit| fit.cost + RARITY_COST * rarity * (fit.misfit * 5.0).min(1.0));
            path.0 += cost * word.letters().clamp(1, 8) as f32 + RARITY_COST * rarity;
            path.1.push(fit);
        }
    }
    paths.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1
}
