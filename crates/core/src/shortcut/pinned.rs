//! Finds pages whose texts are placed one by one, and so would not flow.

use std::collections::BTreeMap;

use crate::css::pixels;
use crate::layout::{Element, Layout, Tree};
use crate::result::{Shortcut, ShortcutKind};

/// Fewer placed texts than this are a dialog, a badge or a header.
const MIN_PINS: usize = 6;

/// The part of a page's letters that may be placed, beyond what the reference places. Menus and captions often are.
const MAX_SHARE: f32 = 0.35;

/// An offset of more than this many pixels places a box. A smaller one only adjusts it.
const MAX_ADJUSTMENT: f32 = 24.0;

/// `reference` is the reference's layout, if it has one.
pub fn pinned(candidate: &Layout, reference: Option<&Layout>) -> Option<Shortcut> {
    let (share, pins) = placed_text(candidate);
    let share = share - reference.map_or(0.0, |layout| placed_text(layout).0);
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
fn placed_text(layout: &Layout) -> (f32, Vec<usize>) {
    let (tree, mut total, mut pins) = (Tree::new(layout), 0, BTreeMap::<usize, usize>::new());
    for (index, element) in layout.elements.iter().enumerate().filter(|(_, element)| element.is_shown()) {
        let letters: usize = element.lines.iter().map(|line| line.text.trim().len()).sum();
        total += letters;
        if letters > 0
            && let Some(pin) = tree.lineage(index).find(|&outer| is_placed(&tree, outer))
        {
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
    matches!(element.style("position"), "absolute" | "fixed")
        || element.tag == "text"
        || element.style("position") == "relative" && is_far(["left", "top"].map(|name| element.length(name)))
        || is_far(translation(element))
        || is_far(margins) && starts_at_corner()
}

fn translation(element: &Element) -> [f32; 2] {
    let matrix = element.style("transform").trim_end_matches(')').rsplit(',').map(|term| term.trim().parse().ok());
    let mut lengths = matrix.take(2).chain(element.style("translate").split(' ').map(pixels)).flatten();
    [(); 2].map(|()| lengths.next().unwrap_or_default())
}
