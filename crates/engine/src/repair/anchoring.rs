//! Chooses what a layout trial follows in the candidate, and where the reference wants each of those things.

use fidelis_core::distance::{Item, Shape, anchors};
use fidelis_core::explain;
use fidelis_core::layout::{Bounds, Element, Layout};
use fidelis_core::result::Rect;

use super::assessment::Assessment;
use super::tab::Probe;

/// The most items that are followed. Each costs the browser a measurement in every trial.
const MAX_TARGETS: usize = 320;

/// The most elements that are followed as whole boxes.
const MAX_BOXES: usize = 64;

/// From this error, in pixels, a box is followed. Less could be rounding.
const MIN_BOX_ERROR: f32 = 2.0;

/// How far outside an element's box an item may lie and still move with it, as a bullet or a shadow does, in pixels.
const OUTSIDE_REACH: i32 = 28;

/// How an item follows the box that it is tied to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tie {
    /// It stretches with the box, as a word or a picture does.
    Scaled,
    /// Each of its sides keeps its distance from the nearer side of the box, as a border does.
    Sides,
}

/// Something in the candidate that moves with a word or an element.
pub(super) struct Anchored {
    pub probe: Probe,
    pub tie: Tie,
    /// Its place in the candidate, and in the reference.
    pub actual: Rect,
    pub wanted: Rect,
}

/// The things to follow, from the top of the reference.
pub(super) fn choose(view: &Assessment, reference: Option<&Layout>) -> Vec<Anchored> {
    let partners = reference.and_then(|reference| explain::partners(reference, &view.layout, &view.scored));
    let item = |(reference, candidate): (&Item, &Item)| {
        let (probe, tie) = tie(candidate, &view.layout)?;
        // What the reference hides can only have been paired by mistake.
        let is_in_reference = partners.as_ref().is_none_or(|partners| partners[probe.element].is_some());
        is_in_reference.then_some(Anchored { probe, tie, actual: candidate.rect, wanted: reference.rect })
    };
    let mut all: Vec<Anchored> = chosen_pairs(view).into_iter().filter_map(item).collect();
    let elements = &view.layout.elements;
    let is_seen = |element: &Element| {
        element.is_shown() && (element.paints_box() || element.is_picture() || !element.lines.is_empty())
    };
    let seen = (0..elements.len()).filter(|&index| is_seen(&elements[index]));
    let boxes: Vec<(usize, Rect)> = match reference.zip(partners) {
        // A view without a difference has no items. Everything in it is to stay where it is.
        _ if view.distance == 0.0 => seen.map(|index| (index, elements[index].bounds.rect())).collect(),
        Some((reference, partners)) => {
            seen.filter_map(|index| Some((index, misplaced_box(index, &view.layout, reference, &partners)?))).collect()
        }
        None => Vec::new(),
    };
    all.extend(boxes.iter().step_by(boxes.len().div_ceil(MAX_BOXES).max(1)).map(|&(element, wanted)| Anchored {
        probe: Probe { element, word: None },
        tie: Tie::Sides,
        actual: elements[element].bounds.rect(),
        wanted,
    }));
    all.sort_by_key(|anchored| anchored.wanted.y);
    all
}

/// The box of an element's partner, if the element has another size, or another place in its parent. Items miss such an
/// element when it lies far from its place, or when its lines run into each other.
fn misplaced_box(index: usize, layout: &Layout, reference: &Layout, partners: &[Option<usize>]) -> Option<Rect> {
    let boxes = |index: usize| Some([layout.elements[index].bounds, reference.elements[partners[index]?].bounds]);
    let ([actual, wanted], [parent, wanted_parent]) = (boxes(index)?, boxes(layout.elements[index].parent?)?);
    let errors = [
        actual.width - wanted.width,
        actual.height - wanted.height,
        (actual.x - parent.x) - (wanted.x - wanted_parent.x),
        (actual.y - parent.y) - (wanted.y - wanted_parent.y),
    ];
    errors.iter().any(|error| error.abs() >= MIN_BOX_ERROR).then(|| wanted.rect())
}

/// The pairs to follow, from the top. Of too many, those are kept where the offset changes, and an even sample of the rest.
fn chosen_pairs(view: &Assessment) -> Vec<(&Item, &Item)> {
    let items = &view.items;
    let pairs: Vec<_> = items.pairs.iter().map(|&(a, b)| (&items.reference[a], &items.candidate[b])).collect();
    if pairs.len() <= MAX_TARGETS {
        return pairs;
    }
    let offset = |(a, b): (&Item, &Item)| (b.rect.x - a.rect.x, b.rect.y - a.rect.y);
    let mut is_chosen = vec![false; pairs.len()];
    let neighbors = anchors(&pairs.iter().map(|pair| pair.0.rect).collect::<Vec<_>>());
    let differs = |&(index, neighbor): &(usize, usize)| {
        let (own, other) = (offset(pairs[index]), offset(pairs[neighbor]));
        (own.0 - other.0)
            .abs()
            .max((own.1 - other.1).abs())
            .max(pairs[index].0.rect.width.abs_diff(pairs[index].1.rect.width) as i32)
            > 1
    };
    let breaks: Vec<_> = neighbors
        .iter()
        .enumerate()
        .filter_map(|(index, neighbor)| Some((index, (*neighbor)?)))
        .filter(differs)
        .collect();
    for &(index, neighbor) in breaks.iter().step_by(breaks.len().div_ceil(MAX_TARGETS / 4).max(1)) {
        (is_chosen[index], is_chosen[neighbor]) = (true, true);
    }
    let rest = MAX_TARGETS - is_chosen.iter().filter(|is_chosen| **is_chosen).count();
    (0..rest).for_each(|sample| is_chosen[sample * (pairs.len() - 1) / (rest - 1)] = true);
    pairs.into_iter().zip(is_chosen).filter_map(|(pair, is_chosen)| is_chosen.then_some(pair)).collect()
}

/// The word or element that an item of the candidate moves with.
fn tie(item: &Item, layout: &Layout) -> Option<(Probe, Tie)> {
    let rect = item.rect;
    let (x, y) = (rect.x as f32 + rect.width as f32 / 2.0, rect.y as f32 + rect.height as f32 / 2.0);
    let shown = || layout.elements.iter().enumerate().filter(|(_, element)| element.is_shown());
    let holds = |bounds: Bounds| bounds.rect().grown(3, 3).contains(rect);
    if item.shape == Shape::Blob {
        let lines = shown().flat_map(|(index, element)| element.lines.iter().map(move |line| (index, line.bounds)));
        let middle = |(_, line): &(usize, Bounds)| (line.y + line.height / 2.0 - y).abs();
        let is_on = |(_, line): &(usize, Bounds)| {
            (line.x..line.x + line.width).contains(&x) && line.rect().grown(rect.width as i32, 3).contains(rect)
        };
        if let Some((element, _)) = lines.filter(is_on).min_by(|a, b| middle(a).total_cmp(&middle(b))) {
            let corner = layout.elements[element].bounds;
            return Some((Probe { element, word: Some((x - corner.x, y - corner.y)) }, Tie::Scaled));
        }
    }
    // How far the item is from being a side of an element's box, or a part of its picture.
    let misfit = |(index, element): (usize, &Element)| {
        let own = element.bounds.rect();
        let side = match item.shape {
            _ if !own.grown(OUTSIDE_REACH, OUTSIDE_REACH).overlaps(rect) || own.is_empty() => return None,
            Shape::HorizontalEdge => (rect.y - own.y).abs().min((rect.y - own.bottom()).abs()),
            Shape::VerticalEdge => (rect.x - own.x).abs().min((rect.x - own.right()).abs()),
            Shape::Blob => 0,
        };
        let is_picture = element.is_picture() && holds(element.bounds);
        let is_bullet = item.shape == Shape::Blob
            && element.style("display") == "list-item"
            && rect.right() <= own.x
            && rect.y < own.y + 24
            && rect.y >= own.y;
        let rank = match holds(element.bounds) {
            _ if is_bullet || is_picture => 0,
            true if item.shape == Shape::Blob => 1,
            true if element.paints_box() => 1 + side.min(8),
            true => 5 + side.min(8),
            false if element.paints_box() && side <= 8 => 7 + side,
            false => return None,
        };
        Some(((rank, own.area(), usize::MAX - index), index, is_picture))
    };
    let (_, element, is_picture) = shown().filter_map(misfit).min()?;
    let field = Some(&layout.elements[element])
        .filter(|field| field.is_field() && field.bounds.rect().grown(-2, -2).contains(rect));
    let word = field.filter(|_| item.shape == Shape::Blob).map(|_| (0.0, 0.0));
    Some((Probe { element, word }, if is_picture || word.is_some() { Tie::Scaled } else { Tie::Sides }))
}
