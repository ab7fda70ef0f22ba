//! Compares the type and colour of each text with those of the same words in the reference.

use std::collections::HashMap;

use super::evidence::{Evidence, Mismatch};
use crate::css::{hex, pixels, px};
use crate::picture::Rgb;
use crate::scene::foreground::{self, Foreground};
use crate::scene::{BOLD, Item, Origin, REGULAR, TextStyle, mix};
use crate::score::color::distance;

/// The least difference in size that counts: in pixels where both sizes are known, and else as the logarithm of a ratio,
/// in one face and between two.
const MIN_SIZE_CHANGE: f32 = 0.2;
const MIN_GROWTH: (f32, f32) = (0.02, 0.07);

/// Text is in one face if it grows as much across as down, to within this logarithm.
const SAME_PROPORTIONS: f32 = 0.03;

/// The logarithm of the ratio of ink, for the same size, from which text has another weight: beside weights that are
/// known to differ, and by itself.
const MIN_INK_CHANGE: (f32, f32) = (0.03, 0.2);

/// The least difference in letter spacing that counts, in pixels.
const MIN_SPACING_CHANGE: f32 = 0.12;

/// The levels by which colours must differ: where they are exact, where the strokes are known, and otherwise.
const MIN_COLOR_CHANGE: [u8; 3] = [2, 6, 24];

/// The distances between the baselines of one text, in em.
const LINE_HEIGHTS: std::ops::RangeInclusive<f32> = 0.7..=2.6;

/// Words of the candidate that have one style, as have their partners.
pub struct TextComparison {
    pub element: Option<usize>,
    /// In the order of reading.
    pub pairs: Vec<[usize; 2]>,
    pub mismatches: Vec<Mismatch>,
    /// Whether its type could be compared at all. Without that, a property that has no mismatch may still be wrong.
    pub is_measured: bool,
    /// Whether it is in another face than the reference, which no installed face matches.
    pub lacks_face: bool,
    /// How many times as wide as the candidate's words the reference's are.
    pub widening: f32,
    pub weight: f32,
}

pub fn compare(evidence: &Evidence) -> Vec<TextComparison> {
    let all = evidence.all;
    let pairs = all.candidate.words.iter().filter_map(|&index| Some([all.partners[1][index]?, index]));
    let is_comparable = |pair: &[usize; 2]| {
        let is_punctuation = all.items(*pair)[1].text().is_some_and(|text| !text.contains(char::is_alphanumeric));
        !all.is_recut[0][pair[0]] && !all.is_replaced[pair[0]] && !is_punctuation
    };
    let pairs: Vec<[usize; 2]> = pairs.filter(is_comparable).collect();
    let styles = |pair: &[usize; 2]| all.items(*pair).map(style);
    let (mut texts, mut by_element) = (Vec::<Vec<[usize; 2]>>::new(), HashMap::<usize, Vec<usize>>::new());
    for run in pairs.chunk_by(|a, b| styles(a) == styles(b)) {
        let known = all.items(run[0])[1].element.map(|element| by_element.entry(element).or_default());
        match known.iter().flat_map(|known| known.iter()).find(|&&text| styles(&texts[text][0]) == styles(&run[0])) {
            Some(&text) => texts[text].extend(run),
            None => {
                known.into_iter().for_each(|known| known.push(texts.len()));
                texts.push(run.into());
            }
        }
    }
    texts.into_iter().filter_map(|pairs| Text::new(evidence, pairs)).map(Text::compare).collect()
}

fn style(item: &Item) -> Option<&TextStyle> {
    item.lettering().map(|lettering| &*lettering.style)
}

struct Text<'a> {
    evidence: &'a Evidence<'a>,
    pairs: Vec<[usize; 2]>,
    items: Vec<[&'a Item; 2]>,
    foregrounds: Vec<[Foreground; 2]>,
    /// There is none if the reference has not been read.
    expected: Option<&'a TextStyle>,
    actual: &'a TextStyle,
    /// The logarithms of the reference's width, height and ink over the candidate's.
    wider: f32,
    taller: f32,
    heavier: f32,
}

impl<'a> Text<'a> {
    fn new(evidence: &'a Evidence, pairs: Vec<[usize; 2]>) -> Option<Self> {
        let items: Vec<[&Item; 2]> = pairs.iter().map(|pair| evidence.all.items(*pair)).collect();
        let foreground = |side: usize, item: &Item| match item.lettering() {
            Some(lettering) => Some(lettering.foreground),
            None => foreground::measure(evidence.pictures[side], item.rect.grown(2, 2)),
        };
        let foregrounds: Vec<[Foreground; 2]> =
            items.iter().filter_map(|[a, b]| Some([foreground(0, a)?, foreground(1, b)?])).collect();
        let growth = |measure: fn(&Foreground) -> f32| {
            let [reference, candidate] =
                [0, 1].map(|side| foregrounds.iter().map(|pair| measure(&pair[side])).sum::<f32>());
            (reference / candidate).ln()
        };
        let (wider, taller, heavier) = (growth(|it| it.spread[0]), growth(|it| it.spread[1]), growth(|it| it.mass));
        let (expected, actual) = (style(items[0][0]), style(items[0][1])?);
        (!foregrounds.is_empty()).then_some(Self {
            evidence,
            pairs,
            items,
            foregrounds,
            expected,
            actual,
            wider,
            taller,
            heavier,
        })
    }

    fn compare(self) -> TextComparison {
        let (mut mismatches, mut lacks_face, mut is_measured) = (Vec::new(), false, true);
        let has_same_strokes = self.items.iter().all(|[a, b]| a.is_drawn_like(b));
        if self.pairs.iter().any(|pair| self.evidence.is_wrong(*pair)) {
            let case = self.case();
            match self.known_style() {
                _ if has_same_strokes => {}
                Some(expected) => mismatches = self.by_styles(expected),
                // What a reader could not read is mostly not that word alone.
                None if self.expected.is_none() && !self.evidence.all.reference.words.is_empty() => is_measured = false,
                None if case.is_none() => (mismatches, lacks_face) = self.by_proportions(),
                None => {}
            }
            mismatches.extend(
                [self.color(has_same_strokes), self.line_height(), self.underline(), case].into_iter().flatten(),
            );
        }
        let (element, weight) = (self.actual.element, self.items.iter().map(|[item, _]| item.weight).sum());
        TextComparison {
            element,
            pairs: self.pairs,
            mismatches,
            is_measured,
            lacks_face,
            widening: self.wider.exp(),
            weight,
        }
    }

    /// The reference's style, if neither side's is an estimate.
    fn known_style(&self) -> Option<&'a TextStyle> {
        self.expected.filter(|expected| ![expected.origin, self.actual.origin].contains(&Origin::Estimated))
    }

    fn by_styles(&self, expected: &TextStyle) -> Vec<Mismatch> {
        let (styles, mut found) = ([expected, self.actual], Vec::new());
        let [family, other_family] = styles.map(|style| style.font.to_lowercase().replace([' ', '-'], ""));
        // Two names for the same widths differ too little to be the cause of anything but themselves.
        let is_other_family = !family.is_empty()
            && !other_family.is_empty()
            && !family.starts_with(&other_family)
            && !other_family.starts_with(&family);
        if is_other_family {
            found.push(Mismatch::new("font-family", styles.map(|style| &style.font)));
        }
        // Between words of one face, the pixels tell better than a reading whether anything differs.
        let is_same_size = !is_other_family
            && expected.origin != Origin::Exact
            && self.wider.abs() < 0.008
            && self.taller.abs() < 0.02;
        if (expected.size - self.actual.size).abs() >= MIN_SIZE_CHANGE && !is_same_size {
            found.push(Mismatch::new("font-size", styles.map(|style| px(style.size))));
        }
        let more_ink = self.heavier - 2.0 * (expected.size / self.actual.size).ln();
        let is_other_weight = match expected.weights {
            _ if is_other_family => expected.is_bold() != self.actual.is_bold(),
            Some([lightest, heaviest]) if (lightest..=heaviest).contains(&self.actual.weight) => false,
            _ if expected.is_bold() != self.actual.is_bold() && expected.origin == Origin::Exact => {
                more_ink.abs() > MIN_INK_CHANGE.0
            }
            _ => more_ink * f32::from(expected.weight.cmp(&self.actual.weight) as i8) > MIN_INK_CHANGE.0,
        };
        if is_other_weight {
            found.push(Mismatch::new("font-weight", styles.map(|style| style.weight)));
        }
        if expected.is_italic != self.actual.is_italic {
            found.push(Mismatch::new(
                "font-style",
                styles.map(|style| if style.is_italic { "italic" } else { "normal" }),
            ));
        }
        let has_letters = self.items.iter().any(|[item, _]| item.text().is_some_and(|text| text.len() > 3));
        if has_letters
            && !is_same_size
            && (expected.letter_spacing - self.actual.letter_spacing).abs() >= MIN_SPACING_CHANGE
        {
            found.push(Mismatch::new("letter-spacing", styles.map(|style| px(style.letter_spacing))));
        }
        found
    }

    /// What the two sets of words show by their width, height and ink, and whether they are in two faces.
    fn by_proportions(&self) -> (Vec<Mismatch>, bool) {
        let (mut found, stretch) = (Vec::new(), self.wider - self.taller);
        // Hinting gives neighbouring sizes one height.
        let is_known_face = self.expected.is_some_and(|expected| expected.font == self.actual.font);
        let is_same_face = stretch.abs() <= SAME_PROPORTIONS + if is_known_face { 1.0 / self.actual.size } else { 0.0 };
        let (growth, min_growth) = if is_same_face { (self.wider, MIN_GROWTH.0) } else { (self.taller, MIN_GROWTH.1) };
        let letters: u32 = self.items.iter().map(|[item, _]| 2 * item.rect.width / item.rect.height).sum();
        // A letter or two tell little.
        let doubt = 1.0 + 4.0 / letters.max(1) as f32;
        if growth.abs() >= min_growth * doubt {
            let size = self.actual.size * growth.exp();
            // Where a drawing of the words did not fit them, their width is no finer a measure than a whole pixel.
            let is_rough = !is_same_face || self.expected.is_some();
            let is_whole = is_rough || (size - size.round()).abs() < (size / 60.0).max(0.2);
            let size = if is_whole { size.round() } else { (size * 10.0).round() / 10.0 };
            if (size - self.actual.size).abs() >= if is_rough { 0.75 } else { MIN_SIZE_CHANGE } {
                found.push(Mismatch::new("font-size", [size, self.actual.size].map(px)));
            }
        }
        let more_ink = self.heavier - 2.0 * self.taller;
        let weight = self.expected.map_or(if more_ink > 0.0 { BOLD } else { REGULAR }, |expected| expected.weight);
        let is_other_weight = more_ink.abs() >= MIN_INK_CHANGE.1 * doubt.sqrt()
            && (more_ink > 0.0) == (weight > self.actual.weight)
            && weight.abs_diff(self.actual.weight) > 100;
        if is_other_weight {
            found.push(Mismatch::new("font-weight", [weight, self.actual.weight]));
        }
        (found, !is_same_face && stretch.abs() > SAME_PROPORTIONS * doubt && !is_other_weight)
    }

    fn color(&self, has_same_strokes: bool) -> Option<Mismatch> {
        let longest = (0..self.items.len()).max_by_key(|&at| self.items[at][0].rect.width)?;
        let [expected, actual] = self.items[longest].map(|item| item.color);
        let [reference, candidate] = self.foregrounds[longest.min(self.foregrounds.len() - 1)];
        let contrast = |color: Rgb| f32::from(distance(color, candidate.background).max(1));
        let (expected, certainty) = match self.known_style() {
            Some(style) if style.origin == Origin::Exact && self.actual.origin == Origin::Exact => (expected, 0),
            // Thin strokes show only a part of their colour, the same part on both sides.
            _ if has_same_strokes => {
                (mix(reference.background, reference.peak, contrast(actual) / contrast(candidate.peak)), 0)
            }
            Some(_) => (expected, 1),
            None => (expected, 2),
        };
        let looks_same = certainty > 0 && distance(reference.peak, candidate.peak) <= MIN_COLOR_CHANGE[0];
        (distance(expected, actual) > MIN_COLOR_CHANGE[certainty] && !looks_same)
            .then(|| Mismatch::new("color", [expected, actual].map(hex)))
    }

    /// The usual distance between a side's baselines, and from how many it is known.
    fn pitch(&self, side: usize) -> Option<(f32, usize)> {
        let em = self.items[0][side].em().max(0.6 * self.actual.size);
        // One word's baseline may be mistaken, and the usual one of its line is not.
        let usual = |line: &[[Foreground; 2]]| {
            let mut baselines = Vec::from_iter(line.iter().map(|pair| pair[side].baseline));
            baselines.sort_unstable();
            baselines[(baselines.len() - 1) / 2]
        };
        let lines =
            Vec::from_iter(self.foregrounds.chunk_by(|a, b| b[side].rect.x >= a[side].rect.right() - 1).map(usual));
        let steps = lines.windows(2).map(|two| (two[1] - two[0]) as f32);
        let mut steps: Vec<f32> = steps.filter(|step| LINE_HEIGHTS.contains(&(step / em))).collect();
        // A browser rounds each line to a pixel.
        let least = steps.iter().copied().reduce(f32::min)?;
        steps.retain(|step| *step <= least + 1.0);
        Some((steps.iter().sum::<f32>() / steps.len() as f32, steps.len()))
    }

    fn line_height(&self) -> Option<Mismatch> {
        let (expected, count) = self.pitch(0)?;
        let declared = self
            .evidence
            .tree
            .zip(self.actual.element)
            .and_then(|(tree, index)| pixels(tree.element(index).style("line-height")));
        let actual = match (self.pitch(1), declared) {
            (Some((measured, _)), Some(declared)) if (measured - declared).abs() <= 1.0 => declared,
            (Some((measured, _)), _) => measured,
            (None, _) => return None,
        };
        let tenths = |length: f32| px((length * 10.0).round() / 10.0);
        ((expected - actual).abs() * count as f32 > 1.0)
            .then(|| Mismatch::new("line-height", [expected, actual].map(tenths)))
    }

    fn underline(&self) -> Option<Mismatch> {
        let share = |side: usize| {
            self.foregrounds.iter().filter(|pair| pair[side].is_underlined).count() as f32
                / self.foregrounds.len() as f32
        };
        let values = [0, 1].map(|side| if share(side) > 0.5 { "underline" } else { "none" });
        ((share(0) - share(1)).abs() > 0.5).then(|| Mismatch::new("text-decoration-line", values))
    }

    /// A text that is wholly in capitals on one side alone. Any other change of case is one of content.
    fn case(&self) -> Option<Mismatch> {
        let letters = |side: usize| {
            self.items
                .iter()
                .filter_map(move |pair| pair[side].text())
                .flat_map(str::chars)
                .filter(|letter| letter.is_alphabetic())
        };
        let is_upper = |side: usize| letters(side).count() > 2 && !letters(side).any(char::is_lowercase);
        let is_mixed =
            |side: usize| 2 * letters(side).filter(|letter| letter.is_lowercase()).count() > letters(side).count();
        let transform = self
            .evidence
            .tree
            .zip(self.actual.element)
            .map(|(tree, index)| tree.element(index).style("text-transform"))?;
        if is_upper(0) && is_mixed(1) {
            Some(Mismatch::new("text-transform", ["uppercase", transform]))
        } else {
            (transform == "uppercase" && is_mixed(0)).then(|| Mismatch::new("text-transform", ["none", transform]))
        }
    }
}
