//! One finding for each wrong style, with all that it covers.

use std::collections::HashMap;
use std::hash::Hash;

use super::explainer::{Explainer, properties};
use super::wording;
use crate::css::pixels;
use crate::difference::text_style::{self, TextComparison};
use crate::difference::{Mismatch, paint};
use crate::result::{Finding, FindingKind, Rect, Stage};
use crate::text::count;

/// What an item costs for each property that differs, as a part of its weight.
const COST: f32 = 0.25;
/// How far from a box's edge its border may lie, in pixels.
const BORDER_BAND: i32 = 4;

/// What a word's wrong style explains.
#[derive(Clone, Copy)]
pub(super) struct Restyled {
    pub finding: usize,
    /// How far it may push its neighbours up or down, in pixels.
    pub reach: i32,
    /// Whether its words take other room.
    pub is_resized: bool,
    pub is_recased: bool,
}

/// Groups of equal keys, each in the order of its members, in the order of their first members.
pub(super) fn grouped<T, K: Eq + Hash>(members: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let (mut groups, mut known) = (Vec::<Vec<T>>::new(), HashMap::new());
    for member in members {
        let index = *known.entry(key(&member)).or_insert(groups.len());
        groups.resize_with(groups.len().max(index + 1), Vec::new);
        groups[index].push(member);
    }
    groups
}

/// How many properties differ, less those that can hardly be seen to.
fn visible(mismatches: &[Mismatch]) -> f32 {
    mismatches.iter().map(Mismatch::visibility).sum()
}

/// Gives what is known of each of the reference's items.
pub(super) fn tell_text_styles(explainer: &mut Explainer) -> Vec<Option<Restyled>> {
    let all = explainer.evidence.all;
    let mut restyled = vec![None; all.reference.items.len()];
    let texts = text_style::compare(&explainer.evidence)
        .into_iter()
        .filter(|text| text.lacks_face || !text.mismatches.is_empty());
    // A text of one line has no line height, and is of the same style as one that has.
    let key = |text: &TextComparison| {
        let others = text.mismatches.iter().filter(|it| it.name != "line-height" || text.mismatches.len() == 1);
        Vec::from_iter(others.cloned())
    };
    for group in grouped(texts, key) {
        let Some(example) = group.iter().max_by_key(|text| (text.mismatches.len(), text.weight as u32)) else {
            continue;
        };
        let cost = group
            .iter()
            .map(|text| COST * text.weight * if text.mismatches.is_empty() { 1.0 } else { visible(&text.mismatches) })
            .sum();
        let finding = match &group[..] {
            [only] if may_be_logo(explainer, only) => logo_finding(explainer, only),
            _ => text_finding(explainer, example, group.len()),
        };
        let finding = explainer.add(finding, cost);
        for text in &group {
            let change =
                |it: &Mismatch| pixels(&it.expected).zip(pixels(&it.actual)).map_or(0.0, |(a, b)| (a - b).abs());
            let has = |names: &[&str]| text.mismatches.iter().any(|it| names.contains(&it.name));
            let is_resized = text.lacks_face
                || has(&["font-size", "font-family", "font-weight", "font-style", "letter-spacing", "text-transform"]);
            let changes =
                text.mismatches.iter().filter(|it| matches!(it.name, "font-size" | "line-height")).map(change);
            let reach = (1.3 * changes.sum::<f32>()).ceil() as i32 + 2 * i32::from(is_resized);
            let own = Restyled { finding, reach, is_resized, is_recased: has(&["text-transform"]) };
            text.pairs.iter().for_each(|pair| restyled[pair[0]] = Some(own));
            explainer.covered.extend(text.pairs.iter().map(|pair| all.items(*pair).map(|item| item.rect)));
        }
    }
    restyled
}

/// A word or two in a face that no installed font has, among text that is in others.
fn may_be_logo(explainer: &Explainer, text: &TextComparison) -> bool {
    let has_more_text = explainer.evidence.all.reference.words.len() > 4 * text.pairs.len();
    text.lacks_face
        && text.pairs.len() <= 2
        && has_more_text
        && explainer.evidence.tree.is_some()
        && explainer.graphics.is_none()
}

fn logo_finding(explainer: &Explainer, text: &TextComparison) -> Finding {
    let (rects @ [Rect { width, height, .. }, _], name) = (rects(explainer, text), explainer.name(text.element, &[]));
    Finding {
        message: format!(
            "{name} is in another typeface; if it is a logo, put the picture of {width}x{height} in its place"
        ),
        ..explainer.about(Stage::Content, FindingKind::Changed, text.element, rects)
    }
}

fn rects(explainer: &Explainer, text: &TextComparison) -> [Rect; 2] {
    [0, 1].map(|side| text.pairs.iter().map(|pair| explainer.item(side, pair[side]).rect).collect())
}

fn text_finding(explainer: &Explainer, text: &TextComparison, texts: usize) -> Finding {
    let rects = rects(explainer, text);
    let is_only_color = !text.mismatches.is_empty() && text.mismatches.iter().all(|it| it.name == "color");
    let finding = explainer.about(
        Stage::Style,
        if is_only_color { FindingKind::Color } else { FindingKind::Font },
        text.element,
        rects,
    );
    let [expected, actual] =
        [0, 1].map(|side| Vec::from_iter(text.mismatches.iter().map(|it| type_phrase(it, side))).join(" "));
    let name = explainer.name(text.element, &Vec::from_iter(text.pairs.iter().map(|pair| pair[1])));
    let mut message = match wording::text_width(1.0 / text.widening) {
        _ if !text.mismatches.is_empty() => format!("{name} is {actual}, expected {expected}"),
        Some(width) => format!("{name} is in another typeface or spacing, and {width}"),
        None => format!("{name} is in another typeface"),
    };
    if texts > 1 {
        message += &format!(" ({})", count(texts, "text"));
    }
    let first = text.mismatches.first();
    Finding {
        expected: first.map(|it| it.expected.clone()),
        actual: first.map(|it| it.actual.clone()),
        properties: properties(&finding, &text.mismatches),
        group: Some(first.map_or("text is in another typeface".into(), text_group)),
        message,
        ..finding
    }
}

/// Gives the items of each side that it has told of.
pub(super) fn tell_paint(explainer: &mut Explainer) -> [Vec<bool>; 2] {
    let mut is_told = explainer.evidence.all.partners.each_ref().map(|side| vec![false; side.len()]);
    for group in grouped(paint::compare(&explainer.evidence), |difference| difference.mismatches.clone()) {
        for (side, index) in group.iter().flat_map(|it| (0..2).filter_map(|side| Some((side, it.items[side]?)))) {
            is_told[side][index] = true;
        }
        // A border that is drawn otherwise, such as a dashed one, is cut up into many items.
        for it in group.iter().filter(|it| it.mismatches.iter().any(|own| own.name == "border")) {
            let is_on_border =
                |index: &usize| !explainer.item(1, *index).rect.overlaps(it.rects[1].grown(-BORDER_BAND, -BORDER_BAND));
            explainer
                .evidence
                .all
                .candidate
                .within(it.rects[1].grown(BORDER_BAND, BORDER_BAND))
                .filter(is_on_border)
                .for_each(|index| is_told[1][index] = true);
        }
        let (example, mismatches) = (&group[0], &group[0].mismatches);
        let Some(first) = mismatches.first() else { continue };
        let name = match example.items {
            [Some(index), None] if example.element.is_none() => {
                format!(
                    "the place of {} at {},{}",
                    explainer.thing(0, &[index]),
                    example.rects[1].x,
                    example.rects[1].y
                )
            }
            [_, index] => explainer.name(example.element, index.as_slice()),
        };
        let phrases = mismatches.iter().map(|it| {
            format!("{} {}, expected {}", it.name.replace("background-color", "background"), it.actual, it.expected)
        });
        let kind = if first.name.ends_with("color") || first.name == "background" {
            FindingKind::Color
        } else {
            FindingKind::Changed
        };
        let finding = explainer.about(Stage::Style, kind, example.element, example.rects);
        let finding = Finding {
            expected: Some(first.expected.clone()),
            actual: Some(first.actual.clone()),
            properties: properties(&finding, mismatches),
            group: Some(paint_group(first).into()),
            message: format!("{name} has {}{}", Vec::from_iter(phrases).join("; "), wording::and_others(group.len())),
            ..finding
        };
        explainer.add(finding, group.iter().map(|it| 2.0 * COST * it.weight * visible(mismatches)).sum());
        explainer.covered.extend(group.iter().map(|it| it.rects.map(|rect| rect.grown(12, 12))));
    }
    is_told
}

/// The reference's value or the candidate's, so that it can stand beside others: `16px`, `weight 700`.
fn type_phrase(mismatch: &Mismatch, side: usize) -> String {
    let value = [&mismatch.expected, &mismatch.actual][side];
    match (mismatch.name, value.as_str()) {
        ("font-weight", _) => format!("weight {value}"),
        ("letter-spacing" | "line-height", _) => format!("{} {value}", mismatch.name),
        ("font-style", "normal") => "upright".into(),
        ("text-decoration-line", "none") => "not underlined".into(),
        ("text-decoration-line", _) => "underlined".into(),
        ("text-transform", "uppercase") => "in capitals".into(),
        ("text-transform", _) => "not in capitals".into(),
        _ => value.clone(),
    }
}

fn text_group(Mismatch { name, expected, actual }: &Mismatch) -> String {
    match *name {
        "font-family" => wording::other_font(expected, actual),
        "font-size" => format!("text is too {}", if pixels(actual) > pixels(expected) { "large" } else { "small" }),
        "font-weight" => format!("bold is {}", if actual < expected { "lost" } else { "added" }),
        "color" => "text is in another colour".into(),
        "line-height" => {
            format!("lines are too {}", if pixels(actual) > pixels(expected) { "far apart" } else { "close" })
        }
        name => format!("text has another {name}"),
    }
}

fn paint_group(Mismatch { name, expected, actual }: &Mismatch) -> &'static str {
    match *name {
        "background" if !actual.contains("gradient") => "gradients are lost",
        "background" if expected.contains("gradient") => "gradients differ",
        "background" | "background-color" => "fills are in another colour",
        "border-radius" => "corners have another radius",
        "box-shadow" if actual == "none" => "shadows are lost",
        "box-shadow" => "shadows differ",
        "color" => "shapes are in another colour",
        _ if actual == "none" => "outlines are lost",
        _ => "outlines differ",
    }
}
