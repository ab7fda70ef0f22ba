//! Finds the small changes that two exact sources tell of: another letter in a word, another radius, border or shadow.

use crate::scene::page_content;
use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::css::pixels;
use crate::layout::{Element, Layout};
use crate::result::Rect;
use crate::scene::{Content, Word};
use crate::score::{Change, Scored, Settings};

/// The most letters of a word that may differ. The pixels alone show more than that.
const MAX_LETTERS: usize = 2;

/// The least part of the words that must agree. A PDF may have wrong text behind right glyphs.
const MIN_AGREEMENT: f64 = 0.5;

/// The least change of a radius that counts, in pixels. One pixel moves the curve by less than half of one.
const MIN_RADIUS_CHANGE: f32 = 1.5;

/// The colour distances at which a glyph, a corner and a shadow show their change, each with the least number of pixels.
const GLYPH: (u8, usize) = (32, 1);
const CORNER: (u8, usize) = (4, 4);
const SHADOW: (u8, usize) = (5, 24);

/// The same for a border of another width, which the pixels alone may take for a shift.
const BORDER: (u8, usize) = (16, 24);

/// A box's borders, in the order of [`ring`], and how far into the box they are looked at, in pixels.
const BORDERS: [&str; 4] = ["border-top-width", "border-bottom-width", "border-left-width", "border-right-width"];
const BORDER_REACH: i32 = 3;

/// How far from a box its shadow is looked at, in pixels.
const SHADOW_REACH: i32 = 24;

/// The side of the cells by which near things are found, in pixels.
const CELL: i32 = 16;

/// Things by their place.
struct Grid<T>(HashMap<(i32, i32), Vec<(Rect, T)>>);

impl<T> Grid<T> {
    fn of(things: impl Iterator<Item = (Rect, T)>) -> Self {
        let mut cells: HashMap<_, Vec<_>> = HashMap::new();
        things.for_each(|(rect, thing)| {
            cells.entry((rect.x.div_euclid(CELL), rect.y.div_euclid(CELL))).or_default().push((rect, thing))
        });
        Self(cells)
    }

    /// Those whose four edges lie within `slack`, at most a cell, of a rectangle's.
    fn at(&self, rect: Rect, slack: i32) -> impl Iterator<Item = &T> {
        let (column, row) = (rect.x.div_euclid(CELL), rect.y.div_euclid(CELL));
        let cells = (row - 1..=row + 1).flat_map(move |y| (column - 1..=column + 1).map(move |x| (x, y)));
        let is_near = move |own: Rect| own.grown(slack, slack).contains(rect) && rect.grown(slack, slack).contains(own);
        cells
            .filter_map(|cell| self.0.get(&cell))
            .flatten()
            .filter(move |(own, _)| is_near(*own))
            .map(|(_, thing)| thing)
    }
}

fn change(areas: Vec<Rect>, (min_distance, min_pixels): (u8, usize)) -> Change {
    Change { areas, min_distance, min_pixels }
}

/// The changes between two web pages.
pub fn in_pages(layouts: [&Layout; 2], scored: &Scored, settings: Settings) -> Vec<Change> {
    let [reference, candidate] = layouts.map(page_content);
    let mut changes = in_words([&reference, &candidate], scored);
    let boxes = |side: usize| {
        let painted =
            layouts[side].elements.iter().filter(|element| element.is_shown() && !element.bounds.rect().is_empty());
        painted.map(move |element| {
            (if side == 0 { element.bounds.rect() } else { scored.in_reference(element.bounds.rect()) }, element)
        })
    };
    let grids = [0, 1].map(|side| Grid::of(boxes(side)));
    for (rect, _) in boxes(0) {
        // A wrapper of the same size may have the radius or the shadow on one side, and its child on the other.
        let stacks = grids.each_ref().map(|grid| grid.at(rect, settings.shift as i32).copied().collect::<Vec<_>>());
        if stacks[1].is_empty() || !stacks.iter().flatten().any(|element| element.paints_box()) {
            continue;
        }
        let radii = stacks.each_ref().map(|stack| {
            stack
                .iter()
                .map(|element| corner_radii(element))
                .fold([0.0_f32; 4], |most, own| std::array::from_fn(|at| most[at].max(own[at])))
        });
        let corners = (0..4).filter(|&at| (radii[0][at] - radii[1][at]).abs() >= MIN_RADIUS_CHANGE).map(|at| {
            let side = radii[0][at].max(radii[1][at]).ceil() as u32;
            let (x, y) = (
                if at == 0 || at == 3 { rect.x } else { rect.right() - side as i32 },
                if at < 2 { rect.y } else { rect.bottom() - side as i32 },
            );
            Rect { x, y, width: side, height: side }
        });
        let corners: Vec<Rect> = corners.collect();
        let shadows = stacks.each_ref().map(|stack| {
            Vec::from_iter(stack.iter().map(|element| element.style("box-shadow")).filter(|shadow| *shadow != "none"))
        });
        let borders = stacks.each_ref().map(|stack| {
            BORDERS.map(|name| stack.iter().filter_map(|element| pixels(element.style(name))).fold(0.0, f32::max))
        });
        let sides = ring(rect.grown(1, 1), rect.grown(-BORDER_REACH, -BORDER_REACH)).into_iter().enumerate();
        let sides: Vec<Rect> =
            sides.filter(|(at, _)| (borders[0][*at] - borders[1][*at]).abs() >= 1.0).map(|(_, side)| side).collect();
        if !sides.is_empty() {
            changes.push(change(sides, BORDER));
        } else if !corners.is_empty() {
            changes.push(change(corners, CORNER));
        } else if shadows[0] != shadows[1] {
            let inset = if shadows.iter().flatten().any(|shadow| shadow.contains("inset")) { BORDER_REACH } else { 0 };
            changes.push(change(ring(rect.grown(SHADOW_REACH, SHADOW_REACH), rect.grown(-inset, -inset)), SHADOW));
        }
    }
    changes.dedup_by(|a, b| a.areas == b.areas);
    changes
}

/// The words that stand in the same place on both sides, and differ in a letter or two.
pub fn in_words([reference, candidate]: [&Content; 2], scored: &Scored) -> Vec<Change> {
    let line_box = |word: &Word| {
        let (size, start) = (word.style.size, word.start);
        Rect::between(start.0 as i32, (start.1 - size) as i32, word.end.0.ceil() as i32, start.1 as i32)
    };
    let grid = Grid::of(candidate.words.iter().map(|word| (scored.in_reference(line_box(word)), word)));
    let (mut changes, mut agreeing) = (Vec::new(), 0);
    for word in &reference.words {
        let slack = (word.style.size as i32).min(CELL) / 2;
        let partners: Vec<&&Word> = grid.at(line_box(word), slack).collect();
        let differing =
            |other: &&&Word| if other.text == word.text { Some(0) } else { differing_letters(&word.text, &other.text) };
        match partners.iter().filter_map(differing).min() {
            Some(0) => agreeing += 1,
            Some(1..=MAX_LETTERS) => changes.push(change(vec![word.rect.grown(1, 2)], GLYPH)),
            _ => {}
        }
    }
    let is_trusted = (agreeing + 1) as f64 >= MIN_AGREEMENT * (agreeing + changes.len()) as f64;
    if is_trusted { changes } else { Vec::new() }
}

/// How many letters differ, if both words have as many and all of those are known.
fn differing_letters(one: &str, other: &str) -> Option<usize> {
    let letters = |word: &str| -> Vec<char> {
        word.nfkc().map(|c| if matches!(c, '\u{ad}' | '\u{2010}') { '-' } else { c }).collect()
    };
    let (one, other) = (letters(one), letters(other));
    // Two icon fonts give one drawing different private characters.
    let is_unknown = |letter: &char| matches!(letter, '\u{e000}'..='\u{f8ff}' | '\u{fffd}' | '\u{f0000}'..);
    let is_comparable = one.len() == other.len() && !one.iter().chain(&other).any(is_unknown);
    is_comparable.then(|| one.iter().zip(&other).filter(|(a, b)| a != b).count())
}

/// The radius of each corner as it is drawn, clockwise from the top left.
fn corner_radii(element: &Element) -> [f32; 4] {
    let shorter_side = element.bounds.width.min(element.bounds.height);
    let length = |value: &str| {
        let percent = || Some(value.strip_suffix('%')?.parse::<f32>().ok()? * shorter_side / 100.0);
        pixels(value).or_else(percent).unwrap_or_default().min(shorter_side / 2.0)
    };
    let horizontal = element.style("border-radius").split('/').next().unwrap_or_default();
    match horizontal.split_whitespace().map(length).collect::<Vec<_>>()[..] {
        [all] => [all; 4],
        [first, second] => [first, second, first, second],
        [first, second, third] => [first, second, third, second],
        [first, second, third, fourth] => [first, second, third, fourth],
        _ => [0.0; 4],
    }
}

/// The four sides of the area between two rectangles.
fn ring(outer: Rect, inner: Rect) -> Vec<Rect> {
    vec![
        Rect::between(outer.x, outer.y, outer.right(), inner.y),
        Rect::between(outer.x, inner.bottom(), outer.right(), outer.bottom()),
        Rect::between(outer.x, inner.y, inner.x, inner.bottom()),
        Rect::between(inner.right(), inner.y, outer.right(), inner.bottom()),
    ]
}
