//! Finds pages whose texts are placed one by one, and so would not flow.

use std::collections::BTreeMap;

use super::pictures;
use crate::css::pixels;
use crate::layout::{Element, Layout, Tree};
use crate::result::{Rect, Shortcut, ShortcutKind};

/// Fewer placed texts than this are a dialog, a badge or a header.
const MIN_PINS: usize = 6;

/// The part of a page's letters that may be placed, beyond what the reference places. Menus and captions often are.
const MAX_SHARE: f32 = 0.35;

/// An offset of more than this many pixels places a box. A smaller one only adjusts it.
const MAX_ADJUSTMENT: f32 = 24.0;

/// `reference` is the reference's layout, if it has one.
pub fn pinned(candidate: &Layout, reference: Option<&Layout>, view: Rect) -> Option<Shortcut> {
    let (share, pins) = placed_text(candidate, view);
    let share = share - reference.map_or(0.0, |layout| placed_text(layout, view).0);
    let first = &candidate.elements[*pins.first().filter(|_| pins.len() >= MIN_PINS && share > MAX_SHARE)?];
    let message = format!(
        "{} and {} more texts are pinned to coordinates; lay them out in the flow, with flex or grid",
        first.selector,
        pins.len() - 1
    );
    let (file, line) = (Some(candidate.file.clone()), first.source.map(|tag| tag.line));
    Some(Shortcut { file, line, ..Shortcut::new(ShortcutKind::Pinned, share, message) })
}

/// The share of the letters in placed elements other than the largest, which may hold a whole page. And those elements.
fn placed_text(layout: &Layout, view: Rect) -> (f32, Vec<usize>) {
    let (tree, mut total, mut pins) = (Tree::new(layout), 0, BTreeMap::<usize, usize>::new());
    let charts = pictures::charts(layout, view);
    for (index, element) in layout.elements.iter().enumerate().filter(|(_, element)| element.is_shown()) {
        let letters: usize = element.lines.iter().map(|line| line.text.trim().len()).sum();
        total += letters;
        let Some(line) = element.lines.first() else { continue };
        // A chart places its labels, and counts as one box.
        let start = tree.lineage(index).find(|outer| charts.contains(outer)).unwrap_or(index);
        let inner = std::iter::once(None).chain(tree.lineage(start).map(Some));
        let is_pin = |&(outer, inner): &(usize, Option<usize>)| {
            is_placed(&tree, outer)
                || gives_no_room(tree.element(outer), inner.map(|inner| tree.element(inner)), line.bounds.height)
        };
        if let Some((pin, _)) = tree.lineage(start).zip(inner).find(is_pin) {
            *pins.entry(pin).or_default() += letters;
        }
    }
    let placed = pins.values().sum::<usize>() - pins.values().max().unwrap_or(&0);
    (placed as f32 / total.max(1) as f32, pins.into_keys().collect())
}

/// Whether an element's place does not follow from what comes before it.
fn is_placed(tree: &Tree, index: usize) -> bool {
    let element = tree.element(index);
    let is_far = |lengths: [f32; 2]| lengths.iter().any(|length| length.abs() > MAX_ADJUSTMENT);
    let margins = ["margin-left", "margin-top"].map(|name| element.length(name));
    // Boxes without a height, or in one cell of a grid, all start at their parent's corner.
    let starts_at_corner = || {
        element.parent.map(|parent| tree.element(parent)).is_some_and(|parent| {
            let (own, outer) = (element.bounds, parent.bounds);
            let is_first = element.parent == index.checked_sub(1) && outer.height >= own.height;
            !is_first && (own.x - margins[0] - outer.x).abs() < 1.0 && (own.y - margins[1] - outer.y).abs() < 1.0
        })
    };
    is_out_of_flow(element) && !is_anchored(tree, index)
        || element.tag == "text"
        || element.style("position") == "relative" && is_far(["left", "top"].map(|name| element.length(name)))
        || !is_out_of_flow(element) && is_far(translation(element))
        || is_far(margins) && starts_at_corner()
}

fn is_out_of_flow(element: &Element) -> bool {
    matches!(element.style("position"), "absolute" | "fixed")
}

/// Whether a box keeps to the edges or the middle of a box in the flow, as a badge or a caption does.
fn is_anchored(tree: &Tree, index: usize) -> bool {
    let holder =
        tree.lineage(index).skip(1).map(|outer| tree.element(outer)).find(|outer| outer.style("position") != "static");
    let Some(outer) = holder.filter(|holder| !holder.is_root()).map(|holder| holder.bounds) else { return false };
    let own = tree.element(index).bounds;
    let keeps_to = |before: f32, spare: f32| {
        before.abs().min((spare - before).abs()) <= MAX_ADJUSTMENT || (2.0 * before - spare).abs() <= 2.0
    };
    keeps_to(own.x - outer.x, outer.width - own.width) && keeps_to(own.y - outer.y, outer.height - own.height)
}

/// Whether a box is too low for a line of text in it, so that the text pushes nothing down. `inner` holds that text.
fn gives_no_room(element: &Element, inner: Option<&Element>, line_height: f32) -> bool {
    let insets =
        ["padding-top", "padding-bottom", "border-top-width", "border-bottom-width"].map(|name| element.length(name));
    let is_emptied = inner.is_some_and(|inner| is_out_of_flow(inner) || inner.style("float") != "none");
    element.bounds.height - insets.iter().sum::<f32>() < line_height / 3.0
        && element.style("overflow-y") == "visible"
        && element.style("display") != "inline"
        && !element.is_root()
        && !is_emptied
}

fn translation(element: &Element) -> [f32; 2] {
    let matrix = element.style("transform").trim_end_matches(')').rsplit(',').map(|term| term.trim().parse().ok());
    let mut lengths = matrix.take(2).chain(element.style("translate").split(' ').map(pixels)).flatten();
    [(); 2].map(|()| lengths.next().unwrap_or_default())
}
