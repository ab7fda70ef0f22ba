//! Finds the containers whose children sit in other rows or columns than the same things do in the reference.

use std::collections::HashMap;

use super::evidence::Evidence;
use crate::result::Rect;

/// How far two things may overlap and still be beside or below each other, in pixels.
const SLACK: i32 = 2;

pub struct Rearranged {
    pub element: usize,
    /// Its children that show paired things, each with the box around those in the reference and in the candidate.
    pub children: Vec<(usize, [Rect; 2])>,
    /// The first child that lies otherwise to the one before it, as an index into those.
    pub first: usize,
    pub weight: f32,
}

/// Where one thing lies from another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Right,
    Left,
    Below,
    Above,
}

impl Direction {
    /// There is none where they overlap, or lie diagonally in the way of reading, which a row and a column both allow.
    pub fn between(from: Rect, to: Rect) -> Option<Self> {
        let (is_right, is_left) = (to.x + SLACK >= from.right(), to.right() <= from.x + SLACK);
        let (is_below, is_above) = (to.y + SLACK >= from.bottom(), to.bottom() <= from.y + SLACK);
        match (is_right, is_left, is_below, is_above) {
            (true, _, false, false) => Some(Self::Right),
            (_, true, false, false) => Some(Self::Left),
            (false, _, true, _) => Some(Self::Below),
            (false, _, _, true) => Some(Self::Above),
            _ => None,
        }
    }
}

impl Rearranged {
    /// The most children that a side has in one row.
    pub fn columns(&self, side: usize) -> usize {
        let is_in_row = |a: &(usize, [Rect; 2]), b: &(usize, [Rect; 2])| {
            !matches!(Direction::between(a.1[side], b.1[side]), Some(Direction::Below | Direction::Above))
        };
        self.children.chunk_by(is_in_row).map(<[_]>::len).max().unwrap_or_default()
    }

    pub fn direction(&self, side: usize) -> Option<Direction> {
        Direction::between(self.children[self.first - 1].1[side], self.children[self.first].1[side])
    }

    pub fn rect(&self, side: usize) -> Rect {
        self.children.iter().map(|(_, rects)| rects[side]).collect()
    }
}

/// From the outside in.
pub fn compare(evidence: &Evidence) -> Vec<Rearranged> {
    let (Some(tree), all) = (evidence.tree, evidence.all) else { return Vec::new() };
    let mut extents = vec![([Rect::default(); 2], 0.0); tree.layout.elements.len()];
    let add = |extent: &mut ([Rect; 2], f32), (rects, weight): ([Rect; 2], f32)| {
        *extent = ([0, 1].map(|side| extent.0[side].union(rects[side])), extent.1 + weight);
    };
    // Icons and lines are too often paired with a like one nearby.
    for items @ [reference, candidate] in
        all.pairs().map(|pair| all.items(pair)).filter(|[_, item]| item.lettering().is_some() || item.paint().is_some())
    {
        candidate.element.inspect(|&index| add(&mut extents[index], (items.map(|item| item.rect), reference.weight)));
    }
    // An element's own box says best where it is, since a repeated word in it may be paired with another's.
    let boxes = all.pairs().map(|pair| all.items(pair)).filter(|[_, item]| item.paint().is_some());
    let own_boxes: HashMap<usize, [Rect; 2]> = boxes
        .filter_map(|items| {
            Some((
                items[1].element.filter(|&index| tree.rect(index).overlap(items[1].rect) > 0.8)?,
                items.map(|item| item.rect),
            ))
        })
        .collect();
    for index in (0..extents.len()).rev() {
        extents[index].0 = own_boxes.get(&index).copied().unwrap_or(extents[index].0);
        let own = extents[index];
        tree.element(index).parent.inspect(|&parent| add(&mut extents[parent], own));
    }
    let rearranged = |element: usize| {
        let is_placed = |&child: &usize| {
            let own = tree.element(child);
            let is_in_text = own.style("display") == "inline" && !tree.element(element).lines.is_empty();
            extents[child].1 > 0.0 && !is_in_text && !matches!(own.style("position"), "absolute" | "fixed")
        };
        let children: Vec<(usize, [Rect; 2])> =
            tree.children(element).filter(is_placed).map(|child| (child, extents[child].0)).collect();
        let differs = |&at: &usize| {
            let [expected, actual] =
                [0, 1].map(|side| Direction::between(children[at - 1].1[side], children[at].1[side]));
            expected.zip(actual).is_some_and(|(expected, actual)| expected != actual)
        };
        let first = (1..children.len()).find(differs)?;
        Some(Rearranged { element, children, first, weight: extents[element].1 })
    };
    (0..extents.len()).filter_map(rearranged).collect()
}
