//! Findings that quote what is missing, extra or other, and say where it belongs.

use super::explainer::Explainer;
use super::styles::{Restyled, grouped};
use super::wording;
use crate::css::{hex, px};
use crate::difference::content::{self, ContentDifference};
use crate::result::{Finding, FindingKind, Rect, Stage};
use crate::scene::{Item, ItemKind, Paint};
use crate::text::shorten_to;

/// The most characters of a missing text that a message quotes, and that a finding's values hold.
const MAX_QUOTED: usize = 120;
const MAX_KEPT: usize = 1000;

/// The most icons that are told apart. The rest are one finding.
const MAX_ICONS: usize = 100;

/// Content that differs, with its finding.
pub(super) struct Changed {
    pub finding: usize,
    pub rects: [Rect; 2],
    /// Whether each side has something there.
    pub is_present: [bool; 2],
}

pub(super) fn tell(explainer: &mut Explainer, restyled: &[Option<Restyled>], is_told: &[Vec<bool>; 2]) -> Vec<Changed> {
    let mut differences = content::compare(&explainer.evidence, |side, index| is_told[side][index]);
    differences.retain(|it| !it.items[0].iter().any(|&index| restyled[index].is_some_and(|style| style.is_recased)));
    differences.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    // Each text and picture is told by itself, icons that look alike together, and lines and boxes by their kinds.
    let icon = |it: &ContentDifference| {
        it.items[0].first().map(|&index| explainer.item(0, index)).filter(|item| matches!(item.kind, ItemKind::Icon))
    };
    let icons = Vec::from_iter(differences.iter().filter_map(icon).take(MAX_ICONS));
    let key = |it: &ContentDifference| {
        let look = icon(it)
            .filter(|_| explainer.graphics.is_none())
            .map(|own| icons.iter().position(|other| is_same_icon(own, other)));
        let side = usize::from(it.items[0].is_empty());
        let first = explainer.item(side, it.items[side][0]);
        let place = (first.lettering().is_some() || matches!(first.kind, ItemKind::Picture)).then_some(first.rect);
        let paint = first.paint().filter(|_| it.items.iter().all(|items| !items.is_empty())).map(as_css);
        (
            it.items.each_ref().map(Vec::is_empty),
            explainer.noun(first),
            [0, 1].map(|side| explainer.text(side, &it.items[side])),
            place.filter(|_| first.text().is_none()),
            look,
            paint,
        )
    };
    let mut changed = Vec::new();
    for group in grouped(differences, key) {
        let mut finding = content_finding(explainer, &group[0]);
        finding.message += &wording::and_others(group.len());
        let finding = explainer.add(finding, group.iter().map(|it| it.weight).sum());
        explainer.covered.extend(group.iter().map(|it| it.rects));
        changed.extend(group.iter().map(|it| Changed {
            finding,
            rects: it.rects,
            is_present: it.items.each_ref().map(|items| !items.is_empty()),
        }));
    }
    changed
}

fn is_same_icon(a: &Item, b: &Item) -> bool {
    a.growth(b).iter().all(|growth| growth.abs() < 0.15) && a.look_gap(b) < 0.12 && a.color_gap(b) < 32.0
}

fn content_finding(explainer: &Explainer, difference: &ContentDifference) -> Finding {
    let (ContentDifference { items, rects, .. }, unshown) = (difference, difference.unshown_in(&explainer.evidence));
    let texts = [0, 1].map(|side| explainer.text(side, &items[side]));
    let [expected, actual] = texts.each_ref().map(|text| shorten_to(text, MAX_QUOTED));
    let side = usize::from(items[0].is_empty());
    let (first, Rect { x, y, .. }) = (explainer.item(side, items[side][0]), rects[1]);
    let (x, y) = (x.max(0), y.max(0));
    let tree = explainer.evidence.tree;
    let mut element = tree
        .and_then(|tree| tree.common_ancestor(items[1].iter().filter_map(|&index| explainer.item(1, index).element)));
    let name = explainer.name(element, &items[1]);
    // A document's shapes are explained in pictures without its text, which may be all that the candidate has.
    let wanted = &explainer.evidence.all.reference.items;
    let is_without_text = || explainer.graphics.is_some() && wanted.iter().all(|item| item.text().is_none());
    let is_blank = explainer.evidence.pictures[1].is_flat() && wanted.len() > 2 && !is_without_text();
    let (kind, predicate, message) = match items.each_ref().map(Vec::is_empty) {
        _ if is_blank => (
            FindingKind::Missing,
            "missing",
            format!("the whole view is {}; all content is missing", flat_color(explainer)),
        ),
        [false, true] if let Some((tree, index)) = tree.zip(unshown) => {
            element = unshown;
            let message = format!("{} is hidden, clipped or out of view; it should show at {x},{y}", tree.name(index));
            (FindingKind::Missing, "missing", message)
        }
        [false, true] => {
            element = tree
                .and_then(|tree| tree.filling(rects[1], 0.6))
                .filter(|&index| tree.is_some_and(|tree| tree.quote(index).is_empty()));
            let thing =
                if first.text().is_some() { format!("the text \"{expected}\"") } else { explainer.thing(0, &items[0]) };
            let place = tree.zip(element).map_or_else(
                || in_context(explainer, &items[0], &expected).unwrap_or_else(|| whereabouts(explainer, items[0][0])),
                |(tree, index)| format!(": nothing shows in {}", tree.name(index)),
            );
            (FindingKind::Missing, "missing", format!("{thing} is missing at {x},{y}{place}"))
        }
        [true, _]
            if element.is_some()
                && first.text().is_some()
                && tree
                    .zip(element)
                    .is_some_and(|(tree, index)| !actual.starts_with(tree.quote(index).trim_end_matches("..."))) =>
        {
            (FindingKind::Extra, "added", format!("{name} has the words \"{actual}\", which the reference lacks"))
        }
        [true, _] => (FindingKind::Extra, "added", format!("{name} is not in the reference")),
        _ if !expected.is_empty() && !actual.is_empty() => {
            let subject = if element.is_some() { format!("{name} says") } else { "the text is".into() };
            (FindingKind::Text, "changed", format!("{subject} \"{actual}\", expected \"{expected}\""))
        }
        _ if first.lettering().or(explainer.item(1, items[1][0]).lettering()).is_some() => {
            (FindingKind::Text, "changed", format!("{name} has other text at {x},{y}"))
        }
        _ if let Some(paint) =
            first.paint().filter(|_| explainer.noun_of_all(0, &items[0]) == "box" && tree.is_some()) =>
        {
            let is_control = tree.zip(element).is_some_and(|(tree, index)| tree.element(index).is_field());
            let (thing, reset) = (explainer.thing(0, &items[0]), if is_control { "appearance: none; " } else { "" });
            (FindingKind::Changed, "drawn otherwise", format!("{name} should be {thing}: `{reset}{}`", as_css(paint)))
        }
        _ => (
            FindingKind::Changed,
            "drawn otherwise",
            format!("{name} shows something else than {} in the reference", explainer.thing(0, &items[0])),
        ),
    };
    let noun = if texts[side].is_empty() { explainer.noun_of_all(side, &items[side]) } else { "text" };
    let [expected, actual] = texts.map(|text| Some(shorten_to(&text, MAX_KEPT)).filter(|text| !text.is_empty()));
    let group = Some(if noun == "text" { format!("text is {predicate}") } else { format!("{noun}s are {predicate}") });
    // A line or a plain box is mostly a border or a background, and only CSS can show text that is there.
    let stage = if matches!(noun, "line" | "box") || unshown.is_some() { Stage::Style } else { Stage::Content };
    Finding { expected, actual, group, message, ..explainer.about(stage, kind, element, *rects) }
}

fn as_css(Paint { fill, border, radius, shadow }: &Paint) -> String {
    let declarations = [
        Some(format!("background: {fill}")),
        border.map(|border| format!("border: {border}")),
        (*radius > 0.0).then(|| format!("border-radius: {}", px(*radius))),
        shadow.map(|shadow| format!("box-shadow: {shadow}")),
    ];
    Vec::from_iter(declarations.into_iter().flatten()).join("; ")
}

fn flat_color(explainer: &Explainer) -> String {
    match explainer.evidence.pictures[1].pixel(0, 0) {
        [0, 0, 0] => "black".into(),
        [255, 255, 255] => "white".into(),
        color => hex(color),
    }
}

/// Quotes missing words between their neighbours, as they are and as they should be. A small model copies that more surely
/// than it inserts after a word.
fn in_context(explainer: &Explainer, words: &[usize], missing: &str) -> Option<String> {
    let neighbor = |word: &usize, side: usize| {
        let item = explainer.item(1, explainer.evidence.all.partners[0][explainer.item(0, *word).neighbors[side]?]?);
        item.text().zip(item.element)
    };
    let ((before, element), (after, other)) = (neighbor(words.first()?, 0)?, neighbor(words.last()?, 1)?);
    let name = explainer.name(Some(element), &[]);
    (element == other && !missing.is_empty())
        .then(|| format!(": {name} says \"{before} {after}\", expected \"{before} {missing} {after}\""))
}

/// Says next to which of the candidate's texts one of the reference's items belongs.
fn whereabouts(explainer: &Explainer, index: usize) -> String {
    const NEARBY: usize = 200;
    let (all, rect) = (explainer.evidence.all, explainer.item(0, index).rect);
    let nearby = (index.saturating_sub(NEARBY)..(index + NEARBY).min(all.reference.items.len()))
        .filter_map(|own| Some([own, all.partners[0][own]?]));
    let words = nearby
        .clone()
        .filter(|pair| all.items(*pair)[1].lettering().is_some())
        .map(|pair| (all.items(pair)[0].rect, pair[1]));
    let holders =
        nearby.map(|pair| all.items(pair)).filter(|[outer, _]| outer.paint().is_some() && outer.rect.contains(rect));
    let holder = holders.min_by_key(|[outer, _]| outer.rect.area()).filter(|[_, own]| own.element.is_some());
    let words = words.filter(|(word, _)| holder.is_none_or(|[outer, _]| outer.rect.contains(*word)));
    if let Some([_, own]) = holder.filter(|_| words.clone().next().is_none()) {
        return format!(", in {}", explainer.name(own.element, &[]));
    }
    let Some((other, word)) =
        words.min_by_key(|(other, _)| rect.gap(*other) * if other.y >= rect.bottom() { 3 } else { 2 })
    else {
        return String::new();
    };
    let relation = match () {
        () if other.bottom() <= rect.y => "below",
        () if other.y >= rect.bottom() => "above",
        () if other.x < rect.x => "after",
        () => "before",
    };
    match explainer.item(1, word) {
        item if item.text().is_some()
            && matches!(relation, "after" | "before")
            && item.element.is_some()
            && explainer.item(0, index).is_mark() =>
        {
            format!(", {relation} \"{}\" in {}", explainer.text(1, &[word]), explainer.name(item.element, &[word]))
        }
        item => format!(", {relation} {}", explainer.name(item.element, &[word])),
    }
}
