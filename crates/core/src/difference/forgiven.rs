//! Takes out of both pictures what differs only by a font or a picture that cannot be had. The score judges the rest.

use super::content::is_other;
use super::evidence::Evidence;
use super::placement::{ACROSS, DOWN};
use super::text_style;
use super::units::{self, Unit};
use crate::picture::Picture;
use crate::result::{Forgiven, Rect};
use crate::scene::{Item, ItemKind, erase_word};
use crate::score::Change;

/// How far two fonts' metrics move a baseline and the side of a line, in em, and by what part they change a line's height.
const BASELINE: f32 = 0.2;
const SIDE_BEARING: f32 = 0.1;
const LINE_HEIGHT: f32 = 0.1;

/// The longest dash, in em.
const MAX_DASH: f32 = 1.2;

/// Up to this size in pixels, two drawings of one icon may differ at each edge by this part of it.
const ICON: (u32, f32) = (96, 0.25);

/// The difference in colour, and the number of pixels with it, that confirm another word.
const OTHER_WORD: (u8, usize) = (96, 2);

pub struct Forgiveness {
    pub pictures: [Picture; 2],
    pub forgiven: Forgiven,
    /// The words that are other words, which no shift may forgive.
    pub changes: Vec<Change>,
}

/// `known_pictures` are the boxes in which the candidate says that it draws a picture.
pub fn erase(evidence: &Evidence, fonts: bool, pictures: bool, known_pictures: &[Rect]) -> Forgiveness {
    let all = evidence.all;
    let mut result = Forgiveness {
        pictures: evidence.pictures.map(Picture::clone),
        forgiven: Forgiven::default(),
        changes: Vec::new(),
    };
    let is_alike = alike_words(evidence, fonts);
    if fonts {
        for (side, is_alike) in is_alike.iter().enumerate() {
            let differs = |index: usize| {
                !all.partners[side][index]
                    .is_some_and(|other| all.is_right[side][index] && all.is_right[1 - side][other])
            };
            // Those that the score forgives as they stand go too: without the others, the rows may align otherwise.
            for index in (0..is_alike.len()).filter(|&index| is_alike[index] == Some(Likeness::OtherFace)) {
                let (scene, item) = (all.scene(side), &all.scene(side).items[index]);
                // A speck between two words, such as a middle dot, is no item, and moves with their widths.
                let next = item.neighbors[1].filter(|&next| is_alike[next] == Some(Likeness::OtherFace));
                let gap = next.map(|next| {
                    Rect::between(item.rect.right(), item.rect.y, scene.items[next].rect.x, item.rect.bottom())
                });
                let gap = gap.filter(|gap| {
                    !gap.is_empty() && gap.width as f32 <= MAX_DASH * item.em() && scene.within(*gap).next().is_none()
                });
                let area = item.with_underline().union(gap.unwrap_or_default());
                erase_word(evidence.pictures[side], &mut result.pictures[side], area, Some(item.color));
                result.forgiven.words += u32::from(side == 0 && item.text().is_some() && differs(index));
            }
        }
        let is_changed = |&(index, item): &(usize, &Item)| {
            is_sure_word(item)
                && (all.is_unpaired(0, index)
                    || all.partners[0][index].is_some_and(|other| is_other(all, [index, other])))
        };
        let change = |(_, item): (usize, &Item)| Change {
            areas: vec![item.rect.grown(1, 1)],
            min_distance: OTHER_WORD.0,
            min_pixels: OTHER_WORD.1,
        };
        result.changes = all.reference.items.iter().enumerate().filter(is_changed).map(change).collect();
    }
    if pictures {
        for area in picture_areas(evidence, known_pictures) {
            let holds_other_text = |side: usize| {
                all.scene(side)
                    .within(area)
                    .any(|index| is_sure_word(&all.scene(side).items[index]) && is_alike[side][index].is_none())
            };
            if !(0..2).any(holds_other_text) && evidence.scored.mask.sum(area) > 0 {
                let (Rect { x, y, width, height }, color) =
                    (area.grown(1, 1), evidence.pictures[0].pixel(area.x - 2, area.y - 2));
                result.pictures.iter_mut().for_each(|picture| picture.fill(x, y, width, height, color));
                result.forgiven.pictures += 1;
            }
        }
    }
    result
}

fn is_sure_word(item: &Item) -> bool {
    item.lettering().is_some_and(|lettering| lettering.is_sure && lettering.text.contains(char::is_alphanumeric))
}

#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    /// The same strokes, which the score can judge.
    SameFace,
    OtherFace,
}

/// For each item of each side, whether it is part of a text with the right words, place, size, weight and colour.
fn alike_words(evidence: &Evidence, fonts: bool) -> [Vec<Option<Likeness>>; 2] {
    let all = evidence.all;
    let mut is_styled = vec![true; all.reference.items.len()];
    for text in text_style::compare(evidence) {
        let is_forgiven = |name| fonts && matches!(name, "font-family" | "letter-spacing" | "line-height");
        text.pairs.iter().for_each(|pair| is_styled[pair[0]] = text.mismatches.iter().all(|it| is_forgiven(it.name)));
    }
    let has_same_word = |pair: &[usize; 2]| {
        let [expected, actual] = all.items(*pair).map(|item| {
            item.text()
                .or(item.guess.as_deref())
                .map(|text| String::from_iter(text.chars().filter(char::is_ascii_digit)))
        });
        let is_same = all.items(*pair)[0].is_drawn_like(all.items(*pair)[1])
            || all.is_recut[0][pair[0]]
            || expected.is_some() && expected == actual;
        is_styled[pair[0]] && is_same && !is_other(all, *pair)
    };
    let mut alike = all.partners.each_ref().map(|side| vec![None; side.len()]);
    let mut texts: Vec<Unit> = units::find(evidence).into_iter().filter(|unit| unit.is_text).collect();
    texts.sort_by_key(|unit| unit.rects[0].x);
    let mut placed: Vec<&Unit> = Vec::new();
    for unit in &texts {
        if !is_in_place(evidence, unit, &placed) {
            continue;
        }
        let is_same_face = unit.pairs.iter().all(|pair| all.items(*pair)[0].is_drawn_like(all.items(*pair)[1]));
        let likeness = Some(if is_same_face { Likeness::SameFace } else { Likeness::OtherFace });
        placed.push(unit);
        for pair in unit.pairs.iter().filter(|pair| has_same_word(pair)) {
            (0..2).for_each(|side| alike[side][pair[side]] = likeness);
        }
        // The rest of a word that is cut otherwise, and the marks between words, go with their text.
        for (side, alike) in alike.iter_mut().enumerate() {
            let (scene, em) = (all.scene(side), all.items(unit.pairs[0])[1].em());
            let is_part = |&index: &usize| {
                let item = &scene.items[index];
                let is_dash = matches!(item.kind, ItemKind::Line) && item.rect.width as f32 <= MAX_DASH * em;
                let is_small = (item.is_mark() || is_dash) && item.rect.height as f32 <= em / 2.5;
                let is_punctuation = item.text().map_or(is_small, |text| !text.contains(char::is_alphanumeric));
                // A bullet, or a dash between two texts, lies farther off. One that a side lacks is no matter of fonts.
                let is_near = unit.rects[side].grown(em as i32, em as i32).contains(item.rect);
                let pair =
                    all.partners[side][index].map(|other| if side == 0 { [index, other] } else { [other, index] });
                let goes_along = |pair: &[usize; 2]| {
                    let (dx, dy) = all.offset(*pair);
                    let [left, right] = unit.edges[ACROSS].map(|edge| edge as f32);
                    let slack = evidence.settings.shift as f32 + 3.0 * SIDE_BEARING * em;
                    (left.min(right) - slack..=left.max(right) + slack).contains(&dx)
                        && (dy - unit.edges[DOWN][0] as f32).abs() <= slack
                };
                all.is_recut[side][index]
                    || is_punctuation && is_near
                    || pair.filter(goes_along).is_some_and(|pair| is_punctuation || is_same_symbol(evidence, pair))
            };
            let reach = if unit.pairs.iter().any(|pair| all.is_recut[0][pair[0]]) { 8.0 } else { 3.0 };
            scene
                .within(unit.rects[side].grown((reach * em) as i32, (em / 2.0) as i32))
                .filter(is_part)
                .for_each(|index| alike[index] = likeness);
        }
    }
    alike
}

/// Whether an icon is a character of the candidate's text, such as an arrow, and is like its partner.
fn is_same_symbol(Evidence { all, tree, .. }: &Evidence, pair: [usize; 2]) -> bool {
    let [reference, candidate] = all.items(pair);
    let lines = tree.zip(candidate.element).map_or(&[][..], |(tree, element)| &tree.element(element).lines);
    matches!(candidate.kind, ItemKind::Icon)
        && !all.is_replaced[pair[0]]
        && reference.color_gap(candidate) < 48.0
        && lines.iter().any(|line| line.bounds.rect().has(candidate.rect.center()))
}

/// Whether a text's lines are anchored where the reference's are, or it follows a text of `placed` on its line.
fn is_in_place(evidence: &Evidence, unit: &Unit, placed: &[&Unit]) -> bool {
    let (all, shift) = (evidence.all, evidence.settings.shift as f32);
    let words = |side: usize| unit.pairs.iter().map(move |pair| all.items(*pair)[side]);
    let first = all.items(unit.pairs[0]);
    let em = first[1].em();
    let [from, to] = [0, 1]
        .map(|side| words(side).filter(|word| word.is_level_with(first[side])).map(|word| word.rect).collect::<Rect>());
    let (left, right) = ((to.x - from.x) as f32, (to.right() - from.right()) as f32);
    let [top, bottom] = unit.edges[DOWN].map(|edge| edge as f32);
    let lines =
        [0, 1].map(|side| 1 + words(side).zip(words(side).skip(1)).filter(|(a, b)| !a.is_level_with(b)).count());
    let spans = [0, 1]
        .map(|side| words(side).next_back().map_or(0.0, |last| (last.baseline() - first[side].baseline()) as f32));
    let pitches = [0, 1].map(|side| spans[side] / (lines[side] - 1).max(1) as f32);
    let is_evenly_set = lines.contains(&1) || (pitches[1] - pitches[0]).abs() <= LINE_HEIGHT * pitches[0];
    let widths = [0, 1].map(|side| words(side).map(|word| word.rect.width).sum::<u32>());
    let is_width_to_blame = lines[0] == lines[1]
        || lines[0].cmp(&lines[1]) == widths[0].cmp(&widths[1]) && lines[0].abs_diff(lines[1]) <= 1 + lines[0] / 5;
    // No font lifts one word of a line above the next.
    let max_step = shift + 1.0 + em / 12.0;
    let follows = |other: &&Unit| {
        let is_beside =
            other.rects[0].right() <= from.x && other.rects[0].moved(from.x - other.rects[0].x, 0).overlaps(from);
        let is_in_step = (other.edges[DOWN][1] as f32 - top).abs() <= max_step;
        is_beside && is_in_step && (other.edges[ACROSS][1] as f32 - left).abs() <= shift + 3.0 * SIDE_BEARING * em
    };
    let is_anchored =
        [left, right, left.midpoint(right)].iter().any(|error| error.abs() <= shift + 0.5 + SIDE_BEARING * em);
    let is_level = [top, bottom, top.midpoint(bottom)].iter().any(|error| error.abs() <= shift + BASELINE * em);
    let is_straight = unit.pairs.windows(2).all(|two| {
        let [one, next] = [two[0], two[1]].map(|pair| all.items(pair));
        let steps = [0, 1].map(|side| next[side].baseline() - one[side].baseline());
        (0..2).any(|side| !one[side].is_level_with(next[side])) || steps[0].abs_diff(steps[1]) as f32 <= max_step
    });
    // Words that are cut otherwise have no style or baseline to compare, so their line must be about as tall.
    let is_as_tall = !unit.pairs.iter().any(|pair| all.is_recut[0][pair[0]] && lines == [1, 1])
        || to.height.saturating_sub(from.height) as f32 <= 1.0 + LINE_HEIGHT * first[0].em().min(em);
    is_level
        && is_straight
        && is_as_tall
        && is_evenly_set
        && is_width_to_blame
        && (is_anchored || placed.iter().any(follows))
}

/// The places in which both sides have a picture or an icon of about one size.
fn picture_areas(evidence: &Evidence, known: &[Rect]) -> Vec<Rect> {
    let (all, shift) = (evidence.all, evidence.settings.shift as i32);
    let fits = |a: Rect, b: Rect| {
        let side = a.width.max(a.height);
        let slack =
            shift + 1 + if a.width.min(a.height) <= ICON.0 { (ICON.1 * side.min(ICON.0) as f32) as i32 } else { 0 };
        !a.is_empty() && !b.is_empty() && a.grown(slack, slack).contains(b) && b.grown(slack, slack).contains(a)
    };
    let drawn_in = |side: usize, area: Rect| {
        all.scene(side)
            .within(area)
            .map(|index| &all.scene(side).items[index])
            .filter(|item| !is_sure_word(item))
            .map(|item| item.rect)
            .collect::<Rect>()
    };
    let of_known = |&rect: &Rect| {
        let reach =
            shift + 2 + if rect.width.min(rect.height) <= ICON.0 { rect.width.min(rect.height) as i32 / 4 } else { 0 };
        let [expected, actual] = [0, 1].map(|side| drawn_in(side, rect.grown(reach, reach)));
        (fits(expected, actual) || !actual.is_empty() && fits(expected, rect)).then(|| expected.union(actual))
    };
    let mut areas: Vec<Rect> = known.iter().filter_map(of_known).collect();
    for [reference, candidate] in all.pairs().map(|pair| all.items(pair)) {
        let is_picture = matches!(reference.kind, ItemKind::Picture)
            || matches!(reference.kind, ItemKind::Icon) && reference.rect.width <= 2 * reference.rect.height;
        let area = reference.rect.union(candidate.rect);
        if is_picture
            && !is_sure_word(candidate)
            && fits(reference.rect, candidate.rect)
            && !areas.iter().any(|known| known.contains(area))
        {
            areas.push(area);
        }
    }
    areas
}
