//! Reads from the reference's pixels which colours and borders the candidate's elements should have, and which
//! elements should not be shown.

use std::collections::{BTreeMap, HashSet};

use fidelis_core::css::{color, hex, pixels, shown_value};
use fidelis_core::distance::{Item, Shape};
use fidelis_core::explain::StyleDifference;
use fidelis_core::layout::Element;
use fidelis_core::picture::Rgb;
use fidelis_core::result::Rect;
use fidelis_core::score::color::{commonest, distance};

use crate::repair::assessment::Assessment;

/// The least difference, in levels, between two backgrounds and between the deepest pixels of two texts.
const MIN_FILL_CHANGE: u8 = 4;
const MIN_TEXT_CHANGE: u8 = 10;

/// The pixels that are read along each side of a box.
const SAMPLES: u32 = 12;

/// The widest border that is looked for, and how far from an element's side, in pixels.
const WIDEST_BORDER: i32 = 8;
const BORDER_REACH: i32 = 4;

/// How far outside its box an element's shadow, and a list's marker, are looked for, in pixels.
const SHADOW_REACH: i32 = 4;
const MARKER_REACH: i32 = 24;

/// How many of the costliest patches count towards an element's wrongness.
const MAX_PATCHES: usize = 400;

/// How many of the reference's edges without a partner are taken for borders.
const MAX_BORDERS: usize = 48;

pub(in crate::repair) fn differences(view: &Assessment) -> Vec<StyleDifference> {
    [backgrounds(view), texts(view), borders(view), extras(view)].concat()
}

/// The weight of the differing pixels in an element's box.
pub(in crate::repair) fn wrongness(view: &Assessment, element: &Element) -> f32 {
    wrong_parts(view, element).map(|(weight, _)| weight).sum()
}

/// The parts of an element's box that differ, in the reference, each with its weight.
pub(in crate::repair) fn wrong_parts<'a>(
    view: &'a Assessment,
    element: &Element,
) -> impl Iterator<Item = (f32, Rect)> + 'a {
    let marker =
        if element.style("display") == "list-item" || matches!(&*element.tag, "ul" | "ol") { MARKER_REACH } else { 0 };
    let rect = view.scored.in_reference(element.bounds.rect().grown(SHADOW_REACH + marker, SHADOW_REACH));
    let patches = view.scored.patches.iter().take(MAX_PATCHES).map(|patch| (patch.cost, patch.rect));
    let moves = view.scored.moves.iter().filter(|moved| !moved.is_stretch).map(|moved| (moved.cost, moved.rect));
    patches.chain(moves).filter(move |(_, whole)| whole.overlaps(rect)).map(move |(cost, whole)| {
        let part = whole.intersection(rect);
        (cost as f32 * part.area() as f32 / whole.area() as f32, part)
    })
}

fn difference(view: &Assessment, element: usize, name: &'static str, expected: String) -> StyleDifference {
    StyleDifference {
        element,
        name,
        expected,
        actual: shown_value(view.layout.elements[element].style(name)),
        rule: None,
    }
}

/// The outermost elements in which one colour has become another, and those that paint that colour themselves.
fn backgrounds(view: &Assessment) -> Vec<StyleDifference> {
    let whole = Rect::between(0, 0, view.candidate.width() as i32, view.candidate.height() as i32);
    let change = |element: &Element| {
        let rect = if element.is_root() { whole } else { element.bounds.rect().intersection(whole) };
        let place = |sample: u32| {
            let along = |step: u32, length: u32| ((2 * step + 1) * length / (2 * SAMPLES)) as i32;
            Rect {
                width: 1,
                height: 1,
                ..rect.moved(along(sample % SAMPLES, rect.width), along(sample / SAMPLES, rect.height))
            }
        };
        let colors =
            |at: Rect| (view.reference.pixel(at.x, view.scored.in_reference(at).y), view.candidate.pixel(at.x, at.y));
        let is_worth_reading = !rect.is_empty() && (element.is_root() || wrongness(view, element) > 0.0);
        let pairs: Vec<(Rgb, Rgb)> =
            (0..SAMPLES * SAMPLES).filter(|_| is_worth_reading).map(place).map(colors).collect();
        let own = color(element.style("background-color")).filter(|own| own.1 == 255).map(|own| own.0);
        let actual = own.or(commonest(pairs.iter().map(|pair| pair.1)))?;
        let beneath: Vec<Rgb> = pairs.iter().filter(|pair| pair.1 == actual).map(|pair| pair.0).collect();
        let expected =
            commonest(beneath.iter().copied()).filter(|&expected| distance(expected, actual) >= MIN_FILL_CHANGE)?;
        (beneath.iter().filter(|&&color| color == expected).count() * 5 >= beneath.len() * 3)
            .then_some((expected, own.is_some()))
    };
    let changes: Vec<Option<(Rgb, bool)>> = view.layout.elements.iter().map(change).collect();
    let found = changes.iter().enumerate().filter_map(|(index, change)| {
        let ((expected, is_own), element) = ((*change)?, &view.layout.elements[index]);
        let is_within_change = element.parent.is_some_and(|parent| {
            let outer = &view.layout.elements[parent];
            changes[parent].is_some_and(|change| change.0 == expected)
                && outer.bounds != element.bounds
                && !outer.is_root()
        });
        (is_own || !is_within_change).then(|| difference(view, index, "background-color", hex(expected)))
    });
    found.collect()
}

/// The outermost elements of which the reference shows nothing. One that stands where the reference has something else
/// is wrong and not extra, so it is not offered to be hidden.
fn extras(view: &Assessment) -> Vec<StyleDifference> {
    let (in_reference, in_candidate): (HashSet<usize>, HashSet<usize>) = view.items.pairs.iter().copied().unzip();
    let blobs = |items: &[Item], paired: &HashSet<usize>, is_paired: bool| -> Vec<Rect> {
        let wanted =
            items.iter().enumerate().filter(|(at, item)| item.shape == Shape::Blob && paired.contains(at) == is_paired);
        wanted.map(|(_, item)| item.rect).take(if is_paired { usize::MAX } else { MAX_PATCHES }).collect()
    };
    let missing = blobs(&view.items.reference, &in_reference, false);
    let [extra, paired] = [false, true].map(|is_paired| blobs(&view.items.candidate, &in_candidate, is_paired));
    let is_extra = |element: &Element| {
        let rect = element.bounds.rect().grown(2, 2);
        let holds_any = |blobs: &[Rect]| blobs.iter().any(|&blob| rect.contains(blob));
        let place = view.scored.in_reference(rect);
        holds_any(&extra) && !holds_any(&paired) && !missing.iter().any(|blob| blob.overlaps(place))
    };
    let are_extra: Vec<bool> = view.layout.elements.iter().map(is_extra).collect();
    let is_outermost = |&index: &usize| {
        are_extra[index] && view.layout.elements[index].parent.is_some_and(|parent| !are_extra[parent])
    };
    (0..are_extra.len()).filter(is_outermost).map(|index| difference(view, index, "display", "none".into())).collect()
}

/// Thin letters show only a part of their colour, but the same part on both sides.
fn texts(view: &Assessment) -> Vec<StyleDifference> {
    let pairs = view.items.pairs.iter().map(|&(a, b)| (&view.items.reference[a], &view.items.candidate[b]));
    let mut recolored: Vec<(&Item, &Item)> = pairs
        .filter(|(a, b)| a.shape == Shape::Blob && distance(a.colors[1], b.colors[1]) >= MIN_TEXT_CHANGE)
        .filter(|(a, _)| view.scored.mask.sum(a.rect) > 0)
        .collect();
    recolored.sort_by_key(|pair| pair.1.rect.y);
    let mut deepest: BTreeMap<usize, [Rgb; 3]> = BTreeMap::new();
    for (index, element) in view.layout.elements.iter().enumerate() {
        let field = element.is_field().then_some(element.bounds);
        for area in element.lines.iter().map(|line| line.bounds).chain(field).map(|bounds| bounds.rect().grown(2, 2)) {
            let from = recolored.partition_point(|pair| pair.1.rect.y < area.y);
            let nearby = recolored[from..].iter().take_while(|pair| pair.1.rect.y < area.bottom());
            for (reference, candidate) in nearby.filter(|pair| area.contains(pair.1.rect)) {
                let background = candidate.colors[0];
                let known = deepest.entry(index).or_insert([background; 3]);
                for (known, item) in known[1..].iter_mut().zip([reference, candidate]) {
                    *known = std::cmp::max_by_key(*known, item.colors[1], |&color| distance(color, background));
                }
            }
        }
    }
    let expected = |(index, [background, expected, shown]): (usize, [Rgb; 3])| {
        let (actual, _) = color(view.layout.elements[index].style("color"))
            .filter(|_| distance(expected, shown) >= MIN_TEXT_CHANGE)?;
        let deepen = (f32::from(distance(actual, background)) / f32::from(distance(shown, background).max(1))).min(2.0);
        let channel =
            |at: usize| f32::from(background[at]) + (f32::from(expected[at]) - f32::from(background[at])) * deepen;
        Some(difference(view, index, "color", hex(std::array::from_fn(|at| channel(at).round() as u8))))
    };
    let mut found: Vec<StyleDifference> = deepest.into_iter().filter_map(expected).collect();
    // Estimates of one colour differ a little from element to element. They all get the commonest.
    let estimate = |found: &StyleDifference| {
        crate::repair::source::colors(&found.expected).first().map(|color| color.1).unwrap_or_default()
    };
    let estimates: Vec<Rgb> = found.iter().map(estimate).collect();
    for (found, &own) in found.iter_mut().zip(&estimates) {
        found.expected =
            hex(commonest(estimates.iter().copied().filter(|&other| distance(own, other) <= 2 * MIN_TEXT_CHANGE))
                .unwrap_or(own));
    }
    found
}

/// Borders of another colour, and lines of the reference that lie along the top or bottom of an element which has none.
fn borders(view: &Assessment) -> Vec<StyleDifference> {
    const NAMES: [[&str; 3]; 4] = [
        ["border-top-width", "border-top-style", "border-top-color"],
        ["border-bottom-width", "border-bottom-style", "border-bottom-color"],
        ["border-left-width", "border-left-style", "border-left-color"],
        ["border-right-width", "border-right-style", "border-right-color"],
    ];
    let mut found = Vec::new();
    for (index, element) in view.layout.elements.iter().enumerate().filter(|(_, element)| element.paints_box()) {
        let rect = element.bounds.rect();
        let (x, y) = (rect.x + rect.width as i32 / 2, rect.y + rect.height as i32 / 2);
        for ([width, _, name], (x, y)) in
            NAMES.into_iter().zip([(x, rect.y), (x, rect.bottom() - 1), (rect.x, y), (rect.right() - 1, y)])
        {
            let at = view.scored.in_reference(Rect { x, y, width: 1, height: 1 });
            if pixels(element.style(width)) > Some(0.0) && view.scored.mask.sum(at) > 0 {
                found.push(difference(view, index, name, hex(view.reference.pixel(at.x, at.y))));
            }
        }
    }
    let paired: HashSet<usize> = view.items.pairs.iter().map(|pair| pair.0).collect();
    let lone = view
        .items
        .reference
        .iter()
        .enumerate()
        .filter(|(at, item)| item.shape == Shape::HorizontalEdge && !paired.contains(at));
    for (_, edge) in lone.take(MAX_BORDERS) {
        let (rect, line) = (edge.rect, edge.colors[1]);
        let middle = rect.x + rect.width as i32 / 2;
        let Some(width) = (1..=WIDEST_BORDER).find(|&down| view.reference.pixel(middle, rect.y + down) != line) else {
            continue;
        };
        let y = rect.y + view.scored.offset_at(rect.y - 1);
        for (index, element) in view.layout.elements.iter().enumerate() {
            let own = element.bounds.rect();
            let is_as_wide = own.width.abs_diff(rect.width) <= 4 * WIDEST_BORDER as u32
                && own.x.abs_diff(rect.x) <= 2 * WIDEST_BORDER as u32;
            let side = [own.y, own.bottom()].iter().position(|side| (side - y).abs() <= BORDER_REACH + width);
            let Some(side) = side.filter(|&side| is_as_wide && element.style(NAMES[side][0]) == "0px") else {
                continue;
            };
            let beside = view.scored.in_reference(own).y + own.height as i32 / 2;
            let is_all_round = (own.x - 2..=own.x + 1).any(|x| view.reference.pixel(x, beside) == line);
            for names in if is_all_round { &NAMES[..] } else { &NAMES[side..=side] } {
                let values = [format!("{width}px"), "solid".into(), hex(line)];
                found.extend(names.iter().zip(values).map(|(name, value)| difference(view, index, name, value)));
            }
        }
    }
    found
}
