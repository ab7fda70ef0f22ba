//! Finds the reference's text where the candidate shows it without having it.

use super::copies::{self, Alignment};
use super::pictures::{self, Placed};
use super::side::Built;
use crate::correspondence::text::key;
use crate::picture::Picture;
use crate::result::{Rect, Shortcut, ShortcutKind};
use crate::scene::{Item, ItemKind, Scene, foreground, marks};

use crate::text::shorten;

/// Words that are read in a photograph cover less than this part of it, and are less than the second of all words.
const STRAY_WORDS: (f32, f32) = (0.03, 0.1);

/// The fewest marks that may be text.
const MIN_COUNT: usize = 3;

/// Whether a picture has marks that are shaped like words, so that it is worth reading.
pub fn has_lines_of_marks(picture: &Picture) -> bool {
    marks(picture).into_iter().filter(|rect| is_word_shaped(*rect)).count() >= MIN_COUNT
}

fn is_word_shaped(rect: Rect) -> bool {
    (6..=160).contains(&rect.height) && 2 * rect.width >= 3 * rect.height
}

/// A word of the reference. Its text is empty if that could not be read.
struct Text<'a> {
    rect: Rect,
    text: &'a str,
}

impl Text<'_> {
    fn letters(&self) -> u32 {
        match self.text {
            "" => 2 * self.rect.width / self.rect.height.max(1),
            text => text.chars().filter(|letter| letter.is_alphanumeric()).count() as u32,
        }
    }
}

/// The reference's words that still show where the candidate has no text. `scene` is that of a screenshot.
pub fn pasted_text([reference, candidate]: [&Built; 2], alignment: &Alignment, scene: Option<&Scene>) -> Vec<Shortcut> {
    let texts = texts(reference, scene);
    let own_words = candidate.content.map_or(&[][..], |content| &content.words);
    let (placed, total) = (pictures::of(candidate), texts.iter().map(|text| text.rect.area()).sum::<u64>());
    let (picture, labels) = (candidate.without_text.unwrap_or(candidate.picture), chart_labels(candidate));
    let is_written =
        |place: &Rect| candidate.without_text.is_none() && own_words.iter().any(|own| own.rect.has(place.center()));
    let copy_of = |text: &Text| {
        let places = alignment.places(text.rect, reference.picture.rect(), &placed).into_iter();
        let place = places
            .filter(|place| !is_written(place))
            .find_map(|place| copies::near(picture, place, reference.picture, text.rect))?;
        let is_label = labels.iter().any(|(chart, words)| chart.has(place.center()) && words.contains(&key(text.text)));
        // A word that is covered, or is a picture in the reference too, shows just the same without the text.
        let is_no_text =
            reference.without_text.is_some_and(|bare| copies::shows(bare, text.rect, reference.picture, text.rect));
        (!is_written(&place) && !is_label && !is_no_text).then_some(place)
    };
    let mut copies: Vec<(Option<&Placed>, &Text)> = texts
        .iter()
        .filter_map(|text| copy_of(text).map(|place| (placed.iter().rfind(|it| it.rect.has(place.center())), text)))
        .collect();
    if scene.is_some() {
        let photographs =
            Vec::from_iter(placed.iter().filter(|it| is_photograph(it, &copies, total)).map(|it| it.rect));
        copies.retain(|(picture, _)| picture.is_none_or(|it| !photographs.contains(&it.rect)));
    }
    let kind = |picture: Option<&Placed>| picture.map_or(ShortcutKind::Traced, |picture| picture.kind);
    copies.sort_by_key(|(picture, _)| kind(*picture));
    let shortcut = |copies: &[(Option<&Placed>, &Text)]| {
        let largest = (0..copies.len()).max_by_key(|&at| copies[at].1.rect.height).unwrap_or_default();
        let (picture, first) = copies[largest];
        let line =
            copies.iter().filter(|(_, other)| other.rect.moved(first.rect.x - other.rect.x, 0).overlaps(first.rect));
        let quote = shorten(Vec::from_iter(line.map(|(_, text)| text.text)).join(" ").trim());
        let quote = if quote.is_empty() { quote } else { format!(" (\"{quote}\")") };
        let complaint = match kind(picture) {
            ShortcutKind::Traced => format!("traces the letters of the reference's text{quote}; write it as text"),
            ShortcutKind::Framed => format!("frames the reference's text{quote}; write it in this page"),
            _ => format!("is a pasted picture of the reference's text{quote}; write it as text"),
        };
        let share = copies.iter().map(|(_, text)| text.rect.area()).sum::<u64>() as f32 / total.max(1) as f32;
        let letters = Some(copies.iter().map(|(_, text)| text.letters()).sum());
        Shortcut { letters, ..pictures::blame(candidate, picture, share, &complaint) }
    };
    copies.chunk_by(|a, b| kind(a.0) == kind(b.0)).map(shortcut).collect()
}

/// Each canvas that is a chart, with the words that were written on it.
fn chart_labels(side: &Built) -> Vec<(Rect, String)> {
    let charts = side.layout.into_iter().flat_map(|layout| {
        pictures::charts(layout, side.picture.rect()).into_iter().map(|index| &layout.elements[index])
    });
    charts.map(|chart| (chart.bounds.rect(), key(&chart.canvas_text))).collect()
}

/// Whether so little of a picture is words, and so few of all words, that they are part of what it shows, or were misread.
fn is_photograph(picture: &Placed, copies: &[(Option<&Placed>, &Text)], total: u64) -> bool {
    let own = copies.iter().filter(|(other, _)| other.is_some_and(|other| other.rect == picture.rect));
    let area = own.map(|(_, text)| text.rect.area()).sum::<u64>() as f32;
    picture.kind == ShortcutKind::Pasted
        && area < STRAY_WORDS.0 * picture.rect.area() as f32
        && area < STRAY_WORDS.1 * total as f32
}

/// The reference's words. In the `scene` of a screenshot, those on a picture may be part of it, and are left out.
fn texts<'a>(reference: &Built<'a>, scene: Option<&'a Scene>) -> Vec<Text<'a>> {
    let Some(scene) = scene else {
        let words = reference.content.iter().flat_map(|content| &content.words);
        let words = words.filter(|word| word.text.contains(char::is_alphanumeric));
        let seen = words.filter_map(|word| Some((foreground::measure(reference.picture, word.rect)?.rect, &word.text)));
        return seen.map(|(rect, text)| Text { rect, text }).collect();
    };
    let pictures = Vec::from_iter(scene.items.iter().filter(|item| matches!(item.kind, ItemKind::Picture)));
    let is_text = |item: &&Item| match reference.content {
        Some(_) => item.text().is_some_and(|text| text.contains(char::is_alphanumeric)),
        None => item.is_mark() && is_word_shaped(item.rect),
    };
    let is_free = |item: &&Item| !pictures.iter().any(|picture| picture.rect.overlaps(item.rect));
    let mut items = Vec::from_iter(scene.items.iter().filter(is_text).filter(is_free));
    items.sort_by_key(|item| (item.baseline() / 4, item.rect.x));
    items.into_iter().map(|item| Text { rect: item.rect, text: item.text().unwrap_or_default() }).collect()
}
