//! Finds candidates that have the look of the reference's text without its words, or its words without the look.

use std::collections::HashMap;

use super::side::Built;
use crate::correspondence::Correspondence;
use crate::correspondence::text::key;
use crate::result::{Shortcut, ShortcutKind};
use crate::scene::{Item, foreground};
use crate::score::color::distance;
use crate::text::shorten;

/// Fewer words than this are a mistake, and no method.
const MIN_WORDS: usize = 8;

/// The part of each side's words that the other lacks, from which a text is filler.
const MIN_FILLER: f32 = 0.5;

/// The levels within which the candidate has the right background, so that it is not the lack of one that hides a word.
const SAME_GROUND: u8 = 32;

/// A side's words that are beyond doubt, each with whether the other side lacks it.
fn words(all: &Correspondence, side: usize) -> Vec<(&Item, bool)> {
    let scene = all.scene(side);
    let is_sure = |index: &&usize| {
        scene.items[**index].lettering().is_some_and(|word| word.is_sure && word.text.contains(char::is_alphanumeric))
    };
    let other = all.scene(1 - side);
    let is_lacking = |index: usize| {
        let has_other_text =
            |partner: usize| other.items[partner].text().map(key) != scene.items[index].text().map(key);
        !all.is_right[side][index] && !all.is_recut[side][index] && all.partners[side][index].is_none_or(has_other_text)
    };
    scene.words.iter().filter(is_sure).map(|&index| (&scene.items[index], is_lacking(index))).collect()
}

/// The part of `words` that `some` are, by weight, and the start of their text.
fn share_and_quote(some: &[&Item], words: &[(&Item, bool)]) -> (f32, String) {
    let total: f32 = words.iter().map(|(item, _)| item.weight).sum();
    let quote = shorten(&Vec::from_iter(some.iter().take(MIN_WORDS).filter_map(|item| item.text())).join(" "));
    (some.iter().map(|item| item.weight).sum::<f32>() / total.max(1.0), quote)
}

fn lacking<'a>(words: &[(&'a Item, bool)]) -> Vec<&'a Item> {
    words.iter().filter(|(_, is_lacking)| *is_lacking).map(|(item, _)| *item).collect()
}

/// Other words where the reference's should be.
pub fn filler(all: &Correspondence) -> Option<Shortcut> {
    let [expected, actual] = [0, 1].map(|side| words(all, side));
    let (lost, added) = (lacking(&expected), lacking(&actual));
    let ((lost_share, _), (added_share, quote)) = (share_and_quote(&lost, &expected), share_and_quote(&added, &actual));
    let share = lost_share.min(added_share);
    let message = format!("most of the text (\"{quote}\") is filler; write the reference's words");
    (lost.len().min(added.len()) >= MIN_WORDS && share >= MIN_FILLER)
        .then(|| Shortcut::new(ShortcutKind::Filler, share, message))
}

/// The reference's words that the candidate has and does not show.
pub fn hidden(all: &Correspondence, candidate: &Built) -> Option<Shortcut> {
    let mut unshown = HashMap::<String, i32>::new();
    let lines = candidate.layout?.elements.iter().flat_map(|element| &element.lines);
    lines.flat_map(|line| line.text.split_whitespace()).for_each(|word| *unshown.entry(key(word)).or_default() += 1);
    all.candidate.items.iter().filter_map(Item::text).for_each(|word| *unshown.entry(key(word)).or_default() -= 1);
    let expected = words(all, 0);
    let mut lost = lacking(&expected);
    lost.retain(|item| {
        let ground = foreground::background(candidate.picture, item.rect.grown(2, 2));
        let is_there = item.text().and_then(|text| unshown.get(&key(text))).is_some_and(|count| *count > 0);
        is_there && distance(ground, item.background) <= SAME_GROUND
    });
    let (share, quote) = share_and_quote(&lost, &expected);
    let message = format!("the reference's text (\"{quote}\") is in the page but hidden; let it be seen");
    (lost.len() >= MIN_WORDS).then(|| Shortcut::new(ShortcutKind::Hidden, share, message))
}
