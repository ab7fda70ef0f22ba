//! Reads blocks, gaps, colours and text sizes from a picture alone.

use super::foreground::spread;
use crate::css::hex;
use crate::distance::{self, Item, Shape};
use crate::picture::{Picture, Rgb};
use crate::result::measurements::{Block, BlockKind, Measurements};
use crate::result::{Rect, Size, VERSION};
use crate::score::color::{commonest, distance};

/// The height of ascenders above the baseline, in em, in common fonts.
const ASCENDER: f32 = 0.74;

/// The greatest line height of one text, in em. Lines that are farther apart are separate texts.
const LOOSEST_LINES: f32 = 2.1;

/// The widest border, and the largest corner radius, that a box is read with, in pixels.
const WIDEST_BORDER: i32 = 6;
const LARGEST_RADIUS: i32 = 48;

/// The least side of a shape that is listed, in pixels. Smaller ones are bullets, corners and noise.
const MIN_SHAPE: u32 = 10;

/// Colours this near, in levels, are one.
const SAME_COLOR: u8 = 3;

/// The most blocks that are listed. Finding their gaps takes quadratic time.
const MAX_BLOCKS: usize = 2000;

/// One line of text.
struct Line {
    rect: Rect,
    baseline: i32,
    size: f32,
    color: Rgb,
}

/// The blocks that reach into `region`.
pub fn measure(picture: &Picture, region: Rect) -> Measurements {
    let items = distance::items(picture, None);
    let (lines, shapes) = lines(picture, &items);
    let mut blocks = [boxes(picture, &items), texts(lines), shapes].concat();
    blocks.sort_by_key(|block| (block.rect.y, block.rect.x));
    let rects: Vec<Rect> = blocks.iter().map(|block| block.rect).collect();
    blocks.retain(|block| block.rect.overlaps(region));
    blocks.truncate(MAX_BLOCKS);
    for Block { rect, gap_above, gap_left, .. } in &mut blocks {
        let (above, left) =
            (Rect::between(rect.x, 0, rect.right(), rect.y), Rect::between(0, rect.y, rect.x, rect.bottom()));
        let side = |other: &Rect, near: i32, far: i32| if other.contains(*rect) { near } else { far };
        let top =
            rects.iter().filter(|other| other.overlaps(above)).map(|other| side(other, other.y, other.bottom())).max();
        let start =
            rects.iter().filter(|other| other.overlaps(left)).map(|other| side(other, other.x, other.right())).max();
        (*gap_above, *gap_left) =
            ((rect.y - top.unwrap_or(0)).max(0) as u32, (rect.x - start.unwrap_or(0)).max(0) as u32);
    }
    let size = Size { width: picture.width(), height: picture.height() };
    Measurements { version: VERSION, size, background: hex(fill(picture, region.intersection(size.into()))), blocks }
}

fn fill(picture: &Picture, area: Rect) -> Rgb {
    commonest(spread(area).map(|(x, y)| picture.pixel(x, y))).unwrap_or_default()
}

/// Joins words into lines. What is not shaped like text is a shape.
fn lines(picture: &Picture, items: &[Item]) -> (Vec<Line>, Vec<Block>) {
    let is_next = |left: &Item, right: &Item| {
        let (tall, short) = (left.rect.height.max(right.rect.height), left.rect.height.min(right.rect.height));
        right.rect.x - left.rect.right() <= tall as i32 && (tall <= 2 * short || short <= 6)
    };
    let (mut lines, mut shapes) = (Vec::new(), Vec::new());
    let starts = items
        .iter()
        .filter(|item| item.shape == Shape::Blob && item.neighbors[0].is_none_or(|left| !is_next(&items[left], item)));
    for first in starts {
        let words: Vec<&Item> = std::iter::successors(Some(first), |word| {
            Some(&items[word.neighbors[1]?]).filter(|next| is_next(word, next))
        })
        .collect();
        let (outer, background) =
            (words.iter().fold(Rect::default(), |rect, word| rect.union(word.rect)), first.colors[0]);
        // An item reaches one pixel past its right and bottom.
        let rect = Rect::between(outer.x, outer.y, outer.right() - 1, outer.bottom() - 1);
        let color = words
            .iter()
            .map(|word| word.colors[1])
            .max_by_key(|&color| distance(color, background))
            .unwrap_or_default();
        let in_row =
            |y: i32| (rect.x..rect.right()).map(|x| u32::from(distance(picture.pixel(x, y), background))).sum::<u32>();
        let rows: Vec<u32> = (rect.y..rect.bottom()).map(in_row).collect();
        let fullest = rows.iter().copied().max().unwrap_or(0);
        // Only descenders reach below the baseline, and they are few.
        let ascent = rows.iter().rposition(|&row| 3 * row >= fullest).map_or(0, |row| row as i32 + 1);
        if 2 * rect.width >= 3 * rect.height && ascent > 4 {
            lines.push(Line { rect, baseline: rect.y + ascent, size: ascent as f32 / ASCENDER, color });
        } else if rect.width.min(rect.height) >= MIN_SHAPE {
            shapes.push(Block { rect, color: hex(color), ..Block::default() });
        }
    }
    lines.sort_by_key(|line| line.baseline);
    (lines, shapes)
}

/// Joins lines of one size that follow each other at an even distance.
fn texts(lines: Vec<Line>) -> Vec<Block> {
    let mut texts: Vec<Vec<Line>> = Vec::new();
    for line in lines {
        let goes_on = |text: &&mut Vec<Line>| {
            let [.., last] = &text[..] else { return false };
            let (pitch, size) = (line.baseline - last.baseline, text[0].size.max(line.size));
            let is_even = text.get(1).is_none_or(|second| (second.baseline - text[0].baseline - pitch).abs() <= 1);
            let is_below = last.rect.moved(0, pitch).overlaps(line.rect)
                && (0.8 * size..=LOOSEST_LINES * size).contains(&(pitch as f32));
            is_below && is_even && (text[0].size - line.size).abs() <= 0.13 * size
        };
        match texts.iter_mut().rev().take(32).find(goes_on) {
            Some(text) => text.push(line),
            None => texts.push(vec![line]),
        }
    }
    let block = |text: Vec<Line>| Block {
        kind: BlockKind::Text,
        rect: text.iter().fold(Rect::default(), |rect, line| rect.union(line.rect)),
        color: hex(commonest(text.iter().map(|line| line.color)).unwrap_or_default()),
        font_size: Some((text.iter().map(|line| line.size).sum::<f32>() / text.len() as f32).round() as u32),
        line_height: (text.len() > 1).then(|| {
            (10.0 * (text[text.len() - 1].baseline - text[0].baseline) as f32 / (text.len() - 1) as f32).round() / 10.0
        }),
        lines: Some(text.len()),
        ..Block::default()
    };
    texts.into_iter().map(block).collect()
}

/// Pairs each horizontal edge with the next one below it that is as wide.
fn boxes(picture: &Picture, items: &[Item]) -> Vec<Block> {
    let (width, height) = (picture.width() as i32, picture.height() as i32);
    let edges = items.iter().filter(|item| item.shape == Shape::HorizontalEdge).map(|item| item.rect);
    let mut edges: Vec<Rect> = edges.collect();
    // Bands as wide as the view may start at its top and end at its bottom.
    if edges.iter().any(|edge| edge.width as i32 >= width) {
        edges =
            [vec![Rect::between(0, 0, width, 1)], edges, vec![Rect::between(0, height, width, height + 1)]].concat();
    }
    let is_as_wide = |a: Rect, b: Rect, slack: i32| (a.x - b.x).abs().max((a.right() - b.right()).abs()) <= slack;
    let (mut blocks, mut is_used) = (Vec::new(), vec![false; edges.len()]);
    for (index, &top) in edges.iter().enumerate() {
        let below = || (index + 1..edges.len()).take(MAX_BLOCKS);
        let inner = below()
            .take_while(|&at| edges[at].y - top.y <= WIDEST_BORDER)
            .find(|&at| is_as_wide(top, edges[at], WIDEST_BORDER));
        let (middle, border) = (top.x + top.width as i32 / 2, inner.map_or(0, |at| edges[at].y - top.y));
        if is_used[index] {
            continue;
        }
        inner.iter().for_each(|&at| is_used[at] = true);
        let bottom = below().find(|&at| edges[at].y - top.y > 2 * WIDEST_BORDER && is_as_wide(top, edges[at], 2));
        let (outside, own) = (picture.pixel(middle, top.y - 1), picture.pixel(middle, top.y));
        // Round corners make the top shorter than the box is wide.
        let rect = bottom.map(|at| {
            let y = top.y.midpoint(edges[at].y);
            let is_own = |x: &i32| distance(picture.pixel(*x, y), if border > 0 { own } else { outside }) <= SAME_COLOR;
            let outwards = |from: i32, way: i32| (-2..=LARGEST_RADIUS).map(move |step| from + way * step).find(is_own);
            let sides = outwards(top.x, -1).zip(outwards(top.right() - 1, 1));
            let reach = if border > 0 { border - 1 } else { -1 };
            let sides = sides.map(|(left, right)| (left - reach, right + reach + 1));
            sides
                .or((border == 0).then_some((top.x, top.right())))
                .map(|(left, right)| Rect::between(left.max(0), top.y, right.min(width), edges[at].y))
        });
        match rect.flatten().zip(bottom) {
            Some((rect, bottom)) => {
                let closing = (index + 1..edges.len()).filter(|&at| {
                    (edges[at].y - edges[bottom].y).abs() <= border && is_as_wide(top, edges[at], WIDEST_BORDER)
                });
                let closing: Vec<usize> = closing.filter(|_| (top.width as i32) < width).collect();
                let end = closing.iter().map(|&at| edges[at].y).max().unwrap_or(rect.bottom());
                closing.into_iter().for_each(|at| is_used[at] = true);
                let (rect, border) = (
                    Rect::between(rect.x, rect.y, rect.right(), end),
                    (border > 0).then(|| format!("{border}px {}", hex(own))),
                );
                blocks.push(Block {
                    kind: BlockKind::Box,
                    rect,
                    color: hex(fill(picture, rect)),
                    border,
                    ..Block::default()
                });
            }
            None if border > 0 => blocks.push(Block {
                kind: BlockKind::Line,
                rect: Rect { height: border as u32, ..top },
                color: hex(own),
                ..Block::default()
            }),
            None => {}
        }
    }
    blocks
}
