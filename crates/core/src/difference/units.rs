//! Joins paired items into the units that are laid out: a text, a box, an icon, a line or a picture.

use super::evidence::Evidence;
use crate::result::Rect;
use crate::scene::Item;

/// The greatest distance between two lines of one text, in em.
const MAX_LINE_HEIGHT: f32 = 2.4;

/// Offsets are candidate minus reference, in pixels.
pub struct Unit {
    /// A text's are in the order of reading.
    pub pairs: Vec<[usize; 2]>,
    pub rects: [Rect; 2],
    /// The offsets of its left and right, and of its top and bottom. For a text those are its first and last baselines.
    pub edges: [[i32; 2]; 2],
    /// The unit of the smallest paired box around it in the reference.
    pub container: Option<usize>,
    pub element: Option<usize>,
    pub is_text: bool,
    /// Whether the score finds something wrong at it.
    pub is_wrong: bool,
    pub weight: f32,
}

/// From the top of the reference. A box comes before what it holds.
pub fn find(evidence: &Evidence) -> Vec<Unit> {
    let all = evidence.all;
    let words: Vec<[usize; 2]> =
        all.candidate.words.iter().filter_map(|&index| Some([all.partners[1][index]?, index])).collect();
    // A box that stands in for a picture has its edges. Another icon has not.
    let has_same_edges =
        |pair: [usize; 2]| !all.is_replaced[pair[0]] || all.items(pair).iter().all(|item| !item.is_mark());
    let others = all.pairs().filter(|&pair| {
        all.items(pair)[1].lettering().is_none() && has_same_edges(pair) && !all.candidate.is_stem(all.items(pair)[1])
    });
    let texts = words.chunk_by(|a, b| {
        goes_on(evidence, all.items(*a), all.items(*b))
            || all.is_recut[0][a[0]] && all.items(*a)[1].element == all.items(*b)[1].element
    });
    let mut units: Vec<Unit> =
        texts.map(Vec::from).chain(others.map(|pair| vec![pair])).map(|pairs| unit(evidence, pairs)).collect();
    units.sort_by_key(|unit| (unit.rects[0].y, unit.rects[0].x, std::cmp::Reverse(unit.rects[0].area())));
    let (containers, mut unit_of) = (all.reference.containers(), vec![None; all.reference.items.len()]);
    for (index, unit) in units.iter_mut().enumerate() {
        let mut around = std::iter::successors(containers[unit.pairs[0][0]], |&inner| containers[inner]);
        unit.container = around.find_map(|outer| unit_of[outer]);
        unit_of[unit.pairs[0][0]] = Some(index);
    }
    units
}

/// Whether the next word is of the same text.
fn goes_on(evidence: &Evidence, last: [&Item; 2], next: [&Item; 2]) -> bool {
    let em = last[1].em();
    let is_on_line = [0, 1].map(|side| last[side].is_on_line_with(next[side]));
    let wraps = |side: usize| {
        let drop = (next[side].baseline() - last[side].baseline()) as f32;
        next[side].rect.x < last[side].rect.right() && drop > 0.0 && drop <= MAX_LINE_HEIGHT * em.max(last[side].em())
    };
    let block = |item: &Item| evidence.tree.zip(item.element).map(|(tree, index)| tree.block(index));
    let spaces = [0, 1].map(|side| last[side].rect.gap(next[side].rect));
    match is_on_line {
        [true, true] => {
            last[1].element == next[1].element
                || spaces[0].abs_diff(spaces[1]) as f32 <= 1.0 + 0.15 * em && block(last[1]) == block(next[1])
        }
        _ if block(last[1]) != block(next[1]) || evidence.tree.is_none() && next[1].em() != em => false,
        _ => (0..2).all(|side| is_on_line[side] || wraps(side)),
    }
}

fn unit(evidence: &Evidence, pairs: Vec<[usize; 2]>) -> Unit {
    let all = evidence.all;
    let rects @ [from, to] = [0, 1].map(|side| pairs.iter().map(|pair| all.items(*pair)[side].rect).collect::<Rect>());
    let [first, last] = [pairs[0], pairs[pairs.len() - 1]].map(|pair| all.items(pair));
    let is_text = first[1].lettering().is_some();
    let drop = |[reference, candidate]: [&Item; 2]| match reference.lettering() {
        Some(_) if reference.rect.height != candidate.rect.height => candidate.baseline() - reference.baseline(),
        _ => candidate.rect.bottom() - reference.rect.bottom(),
    };
    let down = if is_text { [drop(first), drop(last)] } else { [to.y - from.y, to.bottom() - from.bottom()] };
    let elements = pairs.iter().filter_map(|pair| all.items(*pair)[1].element);
    Unit {
        rects,
        edges: [[to.x - from.x, to.right() - from.right()], down],
        container: None,
        element: evidence.tree.and_then(|tree| tree.common_ancestor(elements)),
        is_text,
        is_wrong: pairs.iter().any(|pair| evidence.is_wrong(*pair)),
        weight: pairs.iter().map(|pair| all.items(*pair)[0].weight).sum(),
        pairs,
    }
}
