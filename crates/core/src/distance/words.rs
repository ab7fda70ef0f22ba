//! Finds the words of a layout in the picture.

use crate::css::color;
use crate::layout::{Element, Layout, Line, usual_width};
use crate::result::Rect;
use crate::score::Plane;

/// Text that is fainter than this opacity is not seen.
const MIN_OPACITY: f32 = 0.1;

/// How far from its estimated place a space is looked for, as a part of the line's height.
const SPACE_REACH: f32 = 0.7;

/// The box and text of each word that shows. Its pixels are taken out of `sharp`, so that no other word claims them.
pub(super) fn take(layout: &Layout, sharp: &mut Plane) -> Vec<(Rect, Box<str>)> {
    let mut opacities: Vec<f32> = Vec::with_capacity(layout.elements.len());
    let mut words = Vec::new();
    for element in &layout.elements {
        let inherited = element.parent.and_then(|parent| opacities.get(parent).copied()).unwrap_or(1.0);
        let opacity = inherited * element.style("opacity").parse().unwrap_or(1.0);
        opacities.push(opacity);
        if opacity >= MIN_OPACITY && has_visible_text(element) {
            element.lines.iter().for_each(|line| take_line(line, sharp, &mut words));
        }
    }
    words
}

fn has_visible_text(element: &Element) -> bool {
    let is_transparent = color(element.style("color")).is_some_and(|(_, alpha)| alpha == 0);
    !element.lines.is_empty() && element.style("visibility") != "hidden" && !is_transparent
}

/// A layout has only the box of a whole line. Each space is put at the widest gap near where the letters' usual widths
/// would put it.
fn take_line(line: &Line, sharp: &mut Plane, words: &mut Vec<(Rect, Box<str>)>) {
    let whole = line.bounds.rect().grown(1, 0);
    // Boxes of tightly set lines overlap, and the top of a box is nearly always empty.
    let area = Rect::between(whole.x, whole.y + whole.height as i32 / 12, whole.right(), whole.bottom() + 1);
    let area = area.intersection(sharp.rect());
    if area.is_empty() {
        return;
    }
    let mut is_inked = vec![false; area.width as usize];
    for (.., row) in sharp.rows_in(area) {
        is_inked.iter_mut().zip(row).for_each(|(is_inked, &bits)| *is_inked |= bits != 0);
    }
    let scale = line.bounds.width / line.text.chars().map(usual_width).sum::<f32>();
    let (mut start, mut estimate) = (0, line.bounds.x - area.x as f32);
    let mut pieces = line.text.split(' ').peekable();
    while let Some(piece) = pieces.next() {
        estimate += scale * (piece.chars().map(usual_width).sum::<f32>() + usual_width(' '));
        let space = estimate - scale * usual_width(' ') / 2.0;
        let end = match pieces.peek() {
            _ if piece.is_empty() => continue,
            Some(_) => widest_gap(&is_inked, space, SPACE_REACH * line.bounds.height).max(start),
            None => is_inked.len(),
        };
        // Half of the error carries over to the next word.
        estimate += (end as f32 - space) / 2.0;
        let rect = sharp.extent(Rect::between(area.x + start as i32, area.y, area.x + end as i32, area.bottom()), 0);
        if rect.height > 1 {
            sharp.fill(rect, 0);
            words.push((rect, piece.to_lowercase().into()));
        }
        start = end;
    }
}

/// The middle of the widest run of empty columns within `reach` of `estimate`; of equals, the nearest.
fn widest_gap(is_inked: &[bool], estimate: f32, reach: f32) -> usize {
    let column = |at: f32| (at.max(0.0) as usize).min(is_inked.len());
    let (mut start, mut best) = (column(estimate - reach), (0.0, column(estimate)));
    for run in is_inked[start..column(estimate + reach + 1.0)].chunk_by(|a, b| a == b) {
        let middle = start + run.len() / 2;
        let merit = run.len() as f32 / (1.0 + (middle as f32 - estimate).abs() / reach);
        best = if !run[0] && merit > best.0 { (merit, middle) } else { best };
        start += run.len();
    }
    best.1
}
