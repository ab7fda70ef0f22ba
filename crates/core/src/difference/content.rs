//! Words, icons, pictures and shapes that one side lacks, or has others in the place of.

use std::collections::HashSet;

use super::evidence::Evidence;
use crate::correspondence::Correspondence;
use crate::correspondence::text::key;
use crate::result::Rect;
use crate::scene::{Item, ItemKind, Lettering, Origin, foreground};
use crate::score::color::{UNSEEN, distance};

/// Unpaired words are one passage if the next starts within this many em.
const PASSAGE_GAP: f32 = 2.5;

/// The logarithm of the ratio of sizes from which the next line is another passage, as below a heading.
const OTHER_TYPE: f32 = 0.25;

/// A box that is so many times as large as some words holds more than their like.
const PANEL: u64 = 8;

/// The longest side of a control that may be too pale to be found, in pixels.
const MAX_SWITCH: u32 = 64;

/// The levels by which letters stand out from what is behind them, at least.
const TEXT_CONTRAST: u8 = 64;

/// An icon whose sides add up to less than this is a speck, in pixels.
const MIN_ICON: u32 = 12;

/// The height of the thickest dash, in pixels.
const MAX_DASH: u32 = 4;

/// Fewer letters than this are not quoted unless they were read without doubt.
const MIN_DOUBTFUL_LETTERS: usize = 4;

/// Some items of the reference, and those that the candidate has in their place. One of the two may be empty.
pub struct ContentDifference {
    /// The words among them are in the order of reading. Any box around the others comes first.
    pub items: [Vec<usize>; 2],
    /// Around them. For a side that has none, where they would be.
    pub rects: [Rect; 2],
    pub weight: f32,
}

impl ContentDifference {
    /// For text that is missing, the candidate's element that has it and shows none of it.
    pub fn unshown_in(&self, Evidence { all, tree, .. }: &Evidence) -> Option<usize> {
        const WORDS: usize = 3;
        const MIN_LETTERS: usize = 4;
        let words = self.items[0].iter().filter_map(|&index| all.reference.items[index].text());
        let words = Vec::from_iter(words.take(WORDS).map(key));
        if !self.items[1].is_empty() || words.first()?.is_empty() || words.concat().len() < MIN_LETTERS {
            return None;
        }
        let (elements, start) = (&tree.as_ref()?.layout.elements, words.concat());
        let shown = HashSet::<usize>::from_iter(all.candidate.items.iter().filter_map(|item| item.element));
        (0..elements.len()).filter(|index| !shown.contains(index)).find(|&index| {
            let own = String::from_iter(elements[index].lines.iter().take(WORDS).map(|line| key(&line.text)));
            own.len() >= MIN_LETTERS && (own.starts_with(&start) || start.starts_with(&own))
        })
    }
}

/// `is_told` says which unpaired items another kind of difference covers.
pub fn compare(evidence: &Evidence, is_told: impl Fn(usize, usize) -> bool) -> Vec<ContentDifference> {
    let all = evidence.all;
    let [mut lost, mut added] = [0, 1].map(|side| groups(all, side, |index| is_told(side, index)));
    drop_unread(all, &mut lost, &mut added);
    drop_moved(all, [&mut lost, &mut added]);
    let mut found = Vec::new();
    for group in lost {
        let (place, own) = (Rect::from_iter(group.iter().map(|&index| all.expected(index))), span(all, 0, &group));
        let before = word_before(all, 0, &group).and_then(|word| all.partners[0][word]);
        let is_instead = |other: &Vec<usize>| {
            let is_in_place = span(all, 1, other).overlaps(place)
                || before.is_some()
                    && word_before(all, 1, other) == before
                    && span(all, 1, other).gap(place) < 4 * own.height as i32;
            // Words that lie somewhere in the room of a whole panel are not that panel with other text.
            let is_panel =
                all.reference.items[group[0]].lettering().is_none() && own.area() > PANEL * span(all, 1, other).area();
            has_words(all, 0, &group) && has_words(all, 1, other) && is_in_place && !is_panel
        };

        let instead = added.iter().position(is_instead).map(|at| added.remove(at)).unwrap_or_default();
        let rect = if instead.is_empty() { place } else { span(all, 1, &instead) };
        found.push(([group, instead], [own, rect]));
    }
    for group in added {
        let rect = span(all, 1, &group);
        let is_doubted = match has_words(all, 1, &group) {
            true => is_read(all) && has_unpaired_marks(evidence, rect, TEXT_CONTRAST),
            false => {
                rect.height.min(rect.width) > MAX_DASH
                    && rect.height.max(rect.width) <= MAX_SWITCH
                    && has_unpaired_marks(evidence, rect, 2 * UNSEEN)
            }
        };
        if is_doubted {
            continue;
        }
        found.push(([Vec::new(), group], [evidence.scored.in_reference(rect), rect]));
    }
    let others = all.pairs().filter(|&pair| evidence.is_wrong(pair) && is_other(all, pair));
    found.extend(others.map(|pair| (pair.map(|index| vec![index]), all.items(pair).map(|item| item.rect))));
    let difference = |(items, rects): ([Vec<usize>; 2], [Rect; 2])| {
        let weights =
            [0, 1].map(|side| items[side].iter().map(|&index| all.scene(side).items[index].weight).sum::<f32>());
        ContentDifference { items, rects, weight: weights[0].max(weights[1]) }
    };
    found.into_iter().map(difference).filter(|difference| is_credible(all, difference)).collect()
}

/// Words that a reader passed over are wide icons in the reference. Where the candidate has words near those, nothing is known.
fn drop_unread(all: &Correspondence, lost: &mut Vec<Vec<usize>>, added: &mut Vec<Vec<usize>>) {
    if !is_read(all) {
        return;
    }
    added.retain(|group| {
        let (first, rect) = (&all.candidate.items[group[0]], span(all, 1, group));
        let Some(em) = first.lettering().map(|it| it.style.size as i32) else { return true };
        let is_text_like = |own: &Vec<usize>| {
            let item = &all.reference.items[own[0]];
            let is_shaped = (2 * em / 5..=3 * em / 2).contains(&(item.rect.height as i32))
                && (3 * item.rect.width > 4 * item.rect.height || rect.width < em as u32);
            item.lettering().is_none_or(|it| !it.is_sure)
                && item.is_mark()
                && is_shaped
                && rect.grown(12 * em, 3 * em).overlaps(all.expected(own[0]))
        };
        let width = |side: usize, group: &Vec<usize>| {
            group.iter().map(|&index| all.scene(side).items[index].rect.width).sum::<u32>()
        };
        let is_unread =
            2 * lost.iter().filter(|own| is_text_like(own)).map(|own| width(0, own)).sum::<u32>() >= width(1, group);
        lost.retain(|own| !(is_unread && is_text_like(own)));
        !is_unread
    });
}

/// Whether the reference's words come from a reader.
fn is_read(all: &Correspondence) -> bool {
    let first = all.reference.words.first().and_then(|&word| all.reference.items[word].lettering());
    first.is_some_and(|it| it.style.origin != Origin::Exact)
}

/// Whether the reference shows something that has no partner and is no word where the candidate has an area: a pale switch, or
/// letters that were not read. It must stand out by more than `contrast`.
fn has_unpaired_marks(Evidence { all, pictures, scored, .. }: &Evidence, rect: Rect, contrast: u8) -> bool {
    let beside = all
        .candidate
        .within(rect.grown(2 * rect.height as i32 + 200, 16))
        .filter(|&index| all.candidate.items[index].lettering().is_some());
    let nearest = beside
        .filter_map(|index| Some([all.partners[1][index]?, index]))
        .min_by_key(|&pair| all.items(pair)[1].rect.gap(rect));
    let place = nearest
        .map(|pair| all.offset(pair))
        .map_or(scored.in_reference(rect), |(dx, dy)| rect.moved(-dx as i32, -dy as i32));
    let place = place.intersection(pictures[0].rect());
    let is_known = |&index: &usize| !all.is_unpaired(0, index) || all.reference.items[index].lettering().is_some();
    let known = all
        .reference
        .in_rows(place.y - 2 * MAX_SWITCH as i32, place.bottom())
        .filter(is_known)
        .map(|index| &all.reference.items[index]);
    let known = known
        .filter(|item| item.is_mark() || !item.rect.contains(place) && contrast < TEXT_CONTRAST)
        .map(|item| item.rect.grown(2, 2));
    let (known, ground) = (
        Vec::from_iter(known.filter(|own| own.overlaps(place))),
        foreground::background(pictures[0], place.grown(4, 4)),
    );
    let is_unknown = |&(x, y): &(i32, i32)| {
        distance(pictures[0].pixel(x, y), ground) > contrast && !known.iter().any(|own| own.has((x, y)))
    };
    // Strokes cover a part of their area. More than that is another fill.
    let share = place.pixels().filter(is_unknown).count() as f32 / place.area().max(1) as f32;
    share > 0.1 && (share < 0.6 || contrast < TEXT_CONTRAST)
}

/// A short word that both sides have left over is neither missing nor extra. It has only moved too far to be paired.
fn drop_moved(all: &Correspondence, groups: [&mut Vec<Vec<usize>>; 2]) {
    const MAX_WORDS: usize = 2;
    let keys = |side: usize, group: &[usize]| {
        Vec::from_iter(group.iter().map(|&index| all.scene(side).items[index].text().map(key)))
    };
    let left_over = [0, 1].map(|side| {
        HashSet::<_>::from_iter(
            groups[side].iter().filter(|it| it.len() <= MAX_WORDS).flat_map(|it| keys(side, it)).flatten(),
        )
    });
    for (side, groups) in groups.into_iter().enumerate() {
        let has_moved = |key: &Option<String>| {
            key.as_ref().is_some_and(|key| {
                key.len() <= 4 && !key.contains(char::is_numeric) && left_over[1 - side].contains(key)
            })
        };
        groups.retain(|group| group.len() > MAX_WORDS || !keys(side, group).iter().all(has_moved));
    }
}

/// Whether a pair is two things: an icon and another in its place, or one word in two spellings.
pub(super) fn is_other(all: &Correspondence, pair: [usize; 2]) -> bool {
    let [reference, candidate] = all.items(pair);
    match reference.lettering().zip(candidate.lettering()) {
        Some((a, b)) if !all.is_replaced[pair[0]] => {
            // A reader hardly tells one quotation mark or dash from another, nor a small letter from its capital, where both have one shape.
            let spelling = |text: &str| {
                String::from_iter(
                    text.chars()
                        .filter(|c| c.is_alphanumeric())
                        .map(|c| if "COSVWXZUI".contains(c) { c.to_ascii_lowercase() } else { c }),
                )
                .replace('l', "i")
            };
            let is_exact = [a, b].iter().all(|it| it.style.origin == Origin::Exact);
            let differs = if is_exact {
                a.text != b.text
            } else {
                // Nor does it know the letters of a language that it was not told of.
                spelling(&a.text) != spelling(&b.text) && a.text.is_ascii() == b.text.is_ascii()
            };
            differs && a.is_sure && b.is_sure && !all.is_recut[0][pair[0]] && !reference.is_drawn_like(candidate)
        }
        _ => {
            all.is_replaced[pair[0]]
                && reference.rect.height.max(candidate.rect.height) > MAX_DASH
                && reference.lettering().is_none()
                && candidate.lettering().is_none()
        }
    }
}

/// A misreading must not become a finding about other text.
fn is_credible(all: &Correspondence, difference: &ContentDifference) -> bool {
    let letterings = [0, 1].map(|side| {
        Vec::from_iter(difference.items[side].iter().filter_map(|&index| all.scene(side).items[index].lettering()))
    });
    let [expected, actual] =
        letterings.each_ref().map(|words| String::from_iter(words.iter().map(|word| word.text.to_lowercase())));
    // A reader often passes over a lone letter.
    if is_read(all) && difference.items[0].is_empty() && actual.len() == 1 && !actual.contains(char::is_numeric) {
        return false;
    }
    let is_mostly_sure = |words: &Vec<&Lettering>| {
        words.iter().map(|word| word.text.len() as i64 * if word.is_sure { 1 } else { -1 }).sum::<i64>() >= 0
    };
    if letterings.iter().all(is_mostly_sure) {
        return true;
    }
    let length = expected.chars().count().max(actual.chars().count());
    // A reader that loses a letter may also take the pieces of its word out of order.
    let is_other =
        || 2 * strsim::levenshtein(&expected, &actual) > length && strsim::sorensen_dice(&expected, &actual) < 0.5;
    length >= MIN_DOUBTFUL_LETTERS && (length > 200 || is_other())
}

fn span(all: &Correspondence, side: usize, group: &[usize]) -> Rect {
    group.iter().map(|&index| all.scene(side).items[index].rect).collect()
}

fn has_words(all: &Correspondence, side: usize, group: &[usize]) -> bool {
    group.iter().any(|&index| all.scene(side).items[index].lettering().is_some())
}

fn word_before(all: &Correspondence, side: usize, group: &[usize]) -> Option<usize> {
    all.scene(side).items[*group.first()?].neighbors[0]
}

/// A side's unpaired items: each box with all that it holds, each passage, and each of the rest.
fn groups(all: &Correspondence, side: usize, is_told: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
    let (scene, other) = (all.scene(side), all.scene(1 - side));
    let mut is_open = vec![false; scene.items.len()];
    // Specks in a row may be the letters of very small type.
    let is_in_row = |item: &Item| {
        item.lettering().is_none()
            && item.rect.height > MAX_DASH
            && item.neighbors.iter().all(|it| it.is_some_and(|other| all.is_unpaired(side, other)))
    };

    let counts = |item: &Item| !scene.is_stem(item) && (!is_trivial(item) || is_in_row(item));
    all.unpaired(side).for_each(|index| is_open[index] = !is_told(index) && counts(&scene.items[index]));
    // The other side may have the same words in a picture.
    for picture in all.pairs().filter(|pair| matches!(other.items[pair[1 - side]].kind, ItemKind::Picture)) {
        scene
            .within(scene.items[picture[side]].rect)
            .for_each(|index| is_open[index] &= scene.items[index].lettering().is_some() && side == 1);
    }
    let mut rank = vec![usize::MAX; scene.items.len()];
    scene.words.iter().enumerate().for_each(|(order, &index)| rank[index] = order + 1);
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for outer in 0..scene.items.len() {
        if is_open[outer] && matches!(scene.items[outer].kind, ItemKind::Box(_) | ItemKind::Picture) {
            let mut held: Vec<usize> =
                scene.within(scene.items[outer].rect).filter(|&inner| std::mem::take(&mut is_open[inner])).collect();
            held.sort_by_key(|&inner| if inner == outer { 0 } else { rank[inner] });
            groups.push(held);
        }
    }
    let goes_on = |&a: &usize, &b: &usize| {
        let [first, next] = [a, b].map(|index| &scene.items[index]);
        let is_next_line = (0.0..=PASSAGE_GAP * first.em()).contains(&((next.rect.y - first.rect.bottom()) as f32))
            && next.rect.x < first.rect.right()
            && (next.em() / first.em()).ln().abs() <= OTHER_TYPE;
        is_open[a] && is_open[b] && (is_next_line || first.rect.gap(next.rect) as f32 <= PASSAGE_GAP * first.em())
    };
    groups.extend(scene.words.chunk_by(goes_on).filter(|passage| is_open[passage[0]]).map(Vec::from));
    groups.extend(
        (0..scene.items.len()).filter(|&index| is_open[index] && rank[index] == usize::MAX).map(|index| vec![index]),
    );
    groups
}

fn is_trivial(item: &Item) -> bool {
    match item.text() {
        Some(text) => !text.contains(char::is_alphanumeric),
        None => item.is_mark() && item.rect.width + item.rect.height < MIN_ICON,
    }
}
