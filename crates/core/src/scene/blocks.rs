//! Lists a scene for a reader: its texts, boxes, lines and pictures, with the gaps between them.

use super::content::{Origin, TextStyle};
use super::item::{Item, ItemKind};
use super::paint::Fill;
use super::view::Scene;
use crate::css::hex;
use crate::layout::Tree;
use crate::result::measurements::{Block, BlockKind, Measurements};
use crate::result::{Rect, Size, VERSION};

/// The distances between the lines of one text, in em.
const LINE_HEIGHTS: std::ops::RangeInclusive<f32> = 0.8..=1.85;

/// The least side of an icon that is listed, in pixels. Smaller ones are bullets, corners and noise.
const MIN_ICON: u32 = 8;

/// The most blocks that are listed. Finding their gaps takes quadratic time.
const MAX_BLOCKS: usize = 2000;

/// The blocks that reach into `region`. With a `tree` they have their elements' selectors.
pub fn measurements(scene: &Scene, tree: Option<&Tree>, region: Rect) -> Measurements {
    let texts = texts(scene).into_iter().map(|lines| text_block(scene, &lines));
    let mut blocks: Vec<Block> =
        texts.chain((0..scene.items.len()).filter_map(|index| shape_block(scene, index))).collect();
    for block in &mut blocks {
        block.selector =
            tree.zip(scene.items[block.items[0]].element).map(|(tree, index)| tree.element(index).selector.clone());
    }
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
    let (size, background) = (Size { width: scene.rect.width, height: scene.rect.height }, hex(scene.ground.color()));
    Measurements {
        version: VERSION,
        size,
        background,
        gradient: gradient(&scene.ground),
        reader: None,
        blocks,
        candidate: None,
    }
}

fn gradient(fill: &Fill) -> Option<String> {
    matches!(fill, Fill::Gradient { .. }).then(|| fill.to_string())
}

fn style(word: &Item) -> Option<&TextStyle> {
    word.lettering().map(|lettering| &*lettering.style)
}

/// Each text as its lines of words. It has one style, and its lines follow each other evenly.
fn texts(scene: &Scene) -> Vec<Vec<&[usize]>> {
    let word = |index: usize| &scene.items[index];
    let mut texts: Vec<Vec<&[usize]>> = Vec::new();
    for line in scene.words.chunk_by(|&a, &b| style(word(a)) == style(word(b)) && word(a).is_on_line_with(word(b))) {
        let goes_on = |text: &&mut Vec<&[usize]>| {
            let (last, pitch_of) =
                (text[text.len() - 1], |a: &[usize], b: &[usize]| word(b[0]).baseline() - word(a[0]).baseline());
            let pitch = pitch_of(last, line);
            let is_even = text.get(1).is_none_or(|second| (pitch_of(text[0], second) - pitch).abs() <= 1);
            let is_below = span(scene, last).moved(0, pitch).overlaps(span(scene, line));
            is_below
                && is_even
                && LINE_HEIGHTS.contains(&(pitch as f32 / word(line[0]).em()))
                && style(word(last[0])) == style(word(line[0]))
        };
        match texts.last_mut().filter(goes_on) {
            Some(text) => text.push(line),
            None => texts.push(vec![line]),
        }
    }
    texts
}

fn span(scene: &Scene, words: &[usize]) -> Rect {
    words.iter().map(|&word| scene.items[word].rect).collect()
}

fn text_block(scene: &Scene, lines: &[&[usize]]) -> Block {
    let ([first, last], items) = ([lines[0], lines[lines.len() - 1]].map(|line| &scene.items[line[0]]), lines.concat());
    let style = style(first).cloned().unwrap_or_default();
    let tenths = |length: f32| (10.0 * length).round() / 10.0 + 0.0;
    Block {
        kind: BlockKind::Text,
        rect: span(scene, &items),
        color: hex(first.color),
        text: Some(super::content::joined(items.iter().filter_map(|&word| scene.items[word].text()))),
        font_size: Some(tenths(style.size)),
        font_weight: Some(style.weight),
        italic: style.is_italic,
        letter_spacing: Some(tenths(style.letter_spacing)),
        estimated: style.origin == Origin::Estimated,
        font_family: Some(style.font).filter(|family| !family.is_empty()),
        line_height: (lines.len() > 1)
            .then(|| tenths((last.baseline() - first.baseline()) as f32 / (lines.len() - 1) as f32)),
        lines: Some(lines.len()),
        items,
        ..Block::default()
    }
}

fn shape_block(scene: &Scene, index: usize) -> Option<Block> {
    let item = &scene.items[index];
    let block = |kind| Block { kind, rect: item.rect, color: hex(item.color), items: vec![index], ..Block::default() };
    match &item.kind {
        ItemKind::Word(_) => None,
        ItemKind::Icon => (item.rect.width.min(item.rect.height) >= MIN_ICON).then(|| block(BlockKind::Shape)),
        ItemKind::Line => Some(block(BlockKind::Line)),
        ItemKind::Picture => Some(block(BlockKind::Picture)),
        ItemKind::Box(paint) => Some(Block {
            gradient: gradient(&paint.fill),
            border: paint.border.map(|border| format!("{}px {}", border.width, hex(border.color))),
            radius: Some(paint.radius).filter(|radius| *radius > 0.0),
            shadow: paint.shadow.map(|shadow| shadow.to_string()),
            ..block(BlockKind::Box)
        }),
    }
}
