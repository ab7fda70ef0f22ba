//! All that one view shows, whatever it was read from.

use super::page_words::text_style;
use std::sync::Arc;

use rayon::prelude::*;

use super::content::{Content, TextStyle, Word};
use super::item::{Item, ItemKind, Lettering};
use super::paint::Fill;
use super::shapes::{self, Shapes};
use super::{blobs, foreground};
use crate::layout::Layout;
use crate::picture::Picture;
use crate::result::Rect;

/// The most items in a scene, the heaviest: the words of about 100 printed pages.
const MAX_ITEMS: usize = 40_000;

/// The widest gap between neighbours on a line, in heights of the taller one.
const NEIGHBOR_REACH: i32 = 3;

/// How far the edge of a shape may lie from that of the element which draws it, in pixels.
const OWNER_SLACK: i32 = 2;

/// Items always come from the pixels, so what cannot be seen is not among them. A source's own words, or those that
/// were read, say which of them are words.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub rect: Rect,
    pub ground: Fill,
    /// From the top.
    pub items: Vec<Item>,
    /// The indices of the words, in the order of reading.
    pub words: Vec<usize>,
}

impl Scene {
    /// A `layout` tells which element draws each item.
    pub fn new(picture: &Picture, content: Option<&Content>, layout: Option<&Layout>) -> Self {
        let known = content.map_or(&[][..], |content| &content.words);
        let words: Vec<Item> = known.par_iter().with_min_len(128).filter_map(|word| word_item(picture, word)).collect();
        let word_rects: Vec<Rect> = words.iter().map(Item::with_underline).collect();
        let Shapes { ground, boxes, mut lines, pictures, mut sharp } = shapes::find(picture, &word_rects);
        let mut items: Vec<(Item, Option<usize>)> = Vec::new();
        for (order, (word, rect)) in words.into_iter().zip(&word_rects).enumerate() {
            // A word that lies under another has no pixels of its own.
            if sharp.sum(rect.grown(1, 1)) > 0 || crate::score::color::distance(word.color, word.background) < 48 {
                sharp.fill(rect.grown(1, 1), 0);
                items.push((word, Some(order)));
            }
        }
        let underlined: Vec<Rect> = items
            .iter()
            .filter(|(word, _)| word.lettering().is_some_and(|own| own.foreground.is_underlined))
            .map(|(word, _)| word.with_underline())
            .collect();
        lines.retain(|(line, _)| !underlined.iter().any(|word| word.overlaps(*line)));
        pictures.iter().for_each(|picture| sharp.fill(picture.grown(1, 1), 0));
        let mut icons: Vec<Item> =
            blobs::find(&sharp).into_par_iter().with_min_len(256).map(|rect| Item::icon(picture, rect)).collect();
        let guesses = content.iter().flat_map(|content| &content.guesses);
        for (rect, text) in guesses {
            icons
                .iter_mut()
                .filter(|icon| icon.rect.overlap(*rect) > 0.5)
                .for_each(|icon| icon.guess = Some(text.as_str().into()));
        }
        let boxes = boxes.into_iter().map(|(rect, paint)| (rect, paint.fill.color(), ItemKind::Box(paint)));
        let shapes = boxes.chain(lines.into_iter().map(|(rect, color)| (rect, color, ItemKind::Line)));
        let shapes = shapes.map(|(rect, color, kind)| Item::shape(picture, kind, rect, color));
        let others =
            icons.into_iter().chain(shapes).chain(pictures.into_iter().map(|rect| Item::picture(picture, rect)));
        items.extend(others.map(|item| (item, None)));
        if items.len() > MAX_ITEMS {
            items.sort_by(|a, b| b.0.weight.total_cmp(&a.0.weight));
            items.truncate(MAX_ITEMS);
        }
        items.sort_by_cached_key(|(item, _)| (item.rect.y, item.rect.x, std::cmp::Reverse(item.rect.area())));
        let mut words: Vec<usize> = (0..items.len()).filter(|&index| items[index].1.is_some()).collect();
        words.sort_by_key(|&index| items[index].1);
        let mut scene =
            Self { rect: picture.rect(), ground, items: items.into_iter().map(|(item, _)| item).collect(), words };
        scene.link_neighbors();
        if let Some(layout) = layout {
            scene.find_elements(picture, layout, known.is_empty());
        }
        scene
    }

    /// The items that start within some rows.
    pub fn in_rows(&self, top: i32, bottom: i32) -> std::ops::Range<usize> {
        let start = self.items.partition_point(|item| item.rect.y < top);
        start..start + self.items[start..].partition_point(|item| item.rect.y < bottom)
    }

    /// The items that lie inside a rectangle.
    pub fn within(&self, rect: Rect) -> impl Iterator<Item = usize> {
        self.in_rows(rect.y, rect.bottom()).filter(move |&index| rect.contains(self.items[index].rect))
    }

    /// Whether an item is only the stem of a letter, which reaches out of its word's box.
    pub fn is_stem(&self, item: &Item) -> bool {
        const MAX_WIDTH: u32 = 3;
        let touches = |word: usize| self.items[word].lettering().is_some() && self.items[word].rect.gap(item.rect) <= 1;
        matches!(item.kind, ItemKind::Icon)
            && item.rect.width <= MAX_WIDTH
            && self.within(item.rect.grown(20 * item.rect.height as i32, item.rect.height as i32)).any(touches)
    }

    /// For each item, the smallest box around it.
    pub fn containers(&self) -> Vec<Option<usize>> {
        let mut boxes: Vec<usize> =
            (0..self.items.len()).filter(|&index| self.items[index].paint().is_some()).collect();
        boxes.sort_by_key(|&index| std::cmp::Reverse(self.items[index].rect.area()));
        let mut containers = vec![None; self.items.len()];
        for outer in boxes {
            let rect = self.items[outer].rect;
            self.within(rect)
                .filter(|&inner| self.items[inner].rect != rect)
                .for_each(|inner| containers[inner] = Some(outer));
        }
        containers
    }

    fn link_neighbors(&mut self) {
        let items = &mut self.items;
        let mut order: Vec<usize> = (0..items.len()).filter(|&index| items[index].is_mark()).collect();
        order.sort_by_key(|&index| items[index].rect.x);
        let mut last_in_row: Vec<Option<usize>> = vec![None; self.rect.height as usize];
        for index in order {
            let rect = items[index].rect;
            let is_near = |&left: &usize| {
                let other = items[left].rect;
                items[left].neighbors[1].is_none()
                    && rect.x - other.right() <= NEIGHBOR_REACH * rect.height.max(other.height) as i32
            };
            if let Some(left) = last_in_row[rect.center().1 as usize].filter(is_near) {
                (items[left].neighbors[1], items[index].neighbors[0]) = (Some(index), Some(left));
            }
            last_in_row[rect.y as usize..rect.bottom() as usize].fill(Some(index));
        }
    }

    /// Gives each item that is no known word the element that fits it best. With `finds_text`, an icon that lies on an
    /// element's text is a word of that element.
    fn find_elements(&mut self, picture: &Picture, layout: &Layout, finds_text: bool) {
        let mut best: Vec<Option<(u64, usize, bool)>> = vec![None; self.items.len()];
        for (element, own) in layout.elements.iter().enumerate().filter(|(_, own)| own.is_shown()) {
            let bounds = own.bounds.rect();
            let lines = own.lines.iter().map(|line| (line.bounds.rect().grown(2, 1), true));
            for (area, is_text) in
                lines.chain(own.paints_box().then_some((bounds.grown(OWNER_SLACK, OWNER_SLACK), false)))
            {
                for index in self.in_rows(area.y - if is_text { area.height as i32 / 2 } else { 0 }, area.bottom()) {
                    let item = &self.items[index];
                    let (x, y) = item.rect.center();
                    let holds = if is_text {
                        item.is_mark()
                            && area.contains(Rect { x, y, width: 1, height: 1 })
                            && item.rect.height <= area.height + 2
                    } else {
                        area.contains(item.rect)
                    };
                    let is_on_rim = || {
                        !bounds
                            .grown(-(own.widest_border() + OWNER_SLACK), -(own.widest_border() + OWNER_SLACK))
                            .contains(item.rect)
                    };
                    // Text comes before any box, and of equal boxes the innermost.
                    let misfit = if is_text { 0 } else { area.area() };
                    if holds
                        && (is_text || own.is_picture() || item.is_mark() || is_on_rim())
                        && best[index].is_none_or(|(least, ..)| misfit <= least)
                    {
                        best[index] = Some((misfit, element, is_text));
                    }
                }
            }
        }
        let mut styles: Vec<Option<Arc<TextStyle>>> = vec![None; layout.elements.len()];
        for (item, best) in self.items.iter_mut().zip(best).filter(|(item, _)| item.element.is_none()) {
            let Some((_, element, is_text)) = best else { continue };
            item.element = Some(element);
            if is_text
                && finds_text
                && let Some(foreground) = foreground::measure(picture, item.rect.grown(1, 1))
            {
                let style = styles[element].get_or_insert_with(|| Arc::new(text_style(layout, element))).clone();
                let word = Item::word(picture, Lettering { text: "".into(), is_sure: false, style, foreground });
                (item.kind, item.color) = (word.kind, word.color);
            }
        }
        if finds_text {
            let is_word = |index: &usize| self.items[*index].lettering().is_some();
            let firsts = (0..self.items.len()).filter(|&index| self.items[index].neighbors[0].is_none());
            self.words = firsts
                .flat_map(|first| std::iter::successors(Some(first), |&word| self.items[word].neighbors[1]))
                .filter(is_word)
                .collect();
        }
    }
}

fn word_item(picture: &Picture, word: &Word) -> Option<Item> {
    // A symbol is an icon, whichever way the other side draws it.
    if !word.text.chars().any(|character| character.is_alphanumeric() || character.is_ascii_punctuation()) {
        return None;
    }
    let mut foreground = foreground::measure(picture, word.rect)?;
    // Pixels show the baseline more exactly than a source does, unless the word is all tails and commas.
    if word.start.1 == word.end.1 && (foreground.baseline as f32 - word.start.1).abs() > 1.0 + word.style.size / 12.0 {
        foreground.baseline = word.start.1.round() as i32;
    }
    let lettering = Lettering {
        text: word.text.as_str().into(),
        is_sure: !word.is_doubtful,
        style: word.style.clone(),
        foreground,
    };
    let mut item = Item::word(picture, lettering);
    item.element = word.style.element;
    Some(item)
}

/// The marks of a picture from which lines of text are made. Those on a picture are among them.
pub fn marks(picture: &Picture) -> Vec<Rect> {
    blobs::find(&shapes::find(picture, &[]).sharp)
}
