//! What a page of a document or a drawing holds: its words, pictures and shapes. Places are in CSS pixels of a view.

use std::sync::Arc;

use unicode_bidi::{BidiClass, bidi_class};

use crate::css::{color, pixels};
use crate::layout::{Bounds, Element, Layout, usual_width};
use crate::picture::Rgb;
use crate::result::Rect;

/// Two glyphs are of one word if the second starts within this many em of the first one's end. No space is narrower.
const WORD_GAP: f32 = 0.18;

/// How far letters reach above and below the baseline, in em, where their outlines are not at hand.
const ASCENT: f32 = 0.92;
const DESCENT: f32 = 0.24;

/// Where the baseline lies in a browser's box of text, and that box's usual heights in em.
const BASELINE_IN_BOX: f32 = 0.8;
const BOX_HEIGHTS: std::ops::RangeInclusive<f32> = 1.0..=1.5;

/// The weight from which text counts as bold.
pub const BOLD: f32 = 600.0;

/// The most words and graphics that are kept of a page. A map can have millions.
const MAX_ITEMS: usize = 50_000;

pub type Point = (f32, f32);

#[derive(Clone, Debug, Default)]
pub struct Content {
    /// In the order in which they are drawn, which is nearly always that of reading.
    pub words: Vec<Word>,
    pub graphics: Vec<Graphic>,
    /// Set if each "word" is a whole text in its box, as in Figma, so that nothing is known of its lines.
    pub has_only_text_boxes: bool,
    /// Whether the last word may go on.
    is_in_word: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Word {
    pub text: String,
    /// Where its baseline starts and ends.
    pub start: Point,
    pub end: Point,
    /// Around all that it draws.
    pub rect: Rect,
    pub style: Arc<TextStyle>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TextStyle {
    /// The family that it is drawn in. Empty if that is not known.
    pub font: String,
    pub size: f32,
    pub is_bold: bool,
    pub is_italic: bool,
    pub color: Option<Rgb>,
    /// Its element or layer, such as `text#title`, if that has a name.
    pub owner: String,
    /// Whether `owner` is a selector.
    pub is_in_web_page: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Graphic {
    pub rect: Rect,
    pub is_picture: bool,
    /// Its element or layer, if that has a name.
    pub name: String,
}

/// One glyph, or a run of them that has no space.
pub struct Glyph<'a> {
    pub text: &'a str,
    pub start: Point,
    pub end: Point,
    /// Around what it draws, if that is known.
    pub rect: Option<Rect>,
}

impl Content {
    /// Adds a glyph to the last word, or starts a word with it. In Chinese and Japanese each character is one.
    pub fn add_glyph(&mut self, Glyph { text, start, end, rect }: Glyph, style: &Arc<TextStyle>) {
        let was_in_word = std::mem::take(&mut self.is_in_word);
        if text.chars().all(|c| c.is_whitespace() || c.is_control()) || self.words.len() >= MAX_ITEMS {
            return;
        }
        let stands_alone = text.starts_with(|c| ('\u{2e80}'..'\u{a000}').contains(&c));
        let rect = rect.unwrap_or_else(|| {
            let (top, bottom) = (start.1.min(end.1) - ASCENT * style.size, start.1.max(end.1) + DESCENT * style.size);
            covering([start.0.min(end.0), top, start.0.max(end.0), bottom])
        });
        let goes_on = |last: &&mut Word| {
            let (along, across) = (start.0 - last.end.0, start.1 - last.end.1);
            // Kerning and accents overlap by more than any gap within a word.
            let along = if along < 0.0 && across == 0.0 { along / 4.0 } else { along };
            was_in_word && !stands_alone && along.hypot(across) < WORD_GAP * style.size
        };
        match self.words.last_mut().filter(goes_on) {
            Some(last) => {
                // A document draws its glyphs from the left, whichever way they are read.
                let is_backwards = !style.is_in_web_page && start.0 >= last.start.0 && is_right_to_left(text);
                last.text.insert_str(if is_backwards { 0 } else { last.text.len() }, text);
                (last.end, last.rect) = (end, last.rect.union(rect));
            }
            None => self.words.push(Word { text: text.into(), start, end, rect, style: style.clone() }),
        }
        self.is_in_word = !stands_alone;
    }

    pub fn add_graphic(&mut self, rect: Rect, is_picture: bool, name: impl Into<String>) {
        if self.graphics.len() < MAX_ITEMS {
            self.graphics.push(Graphic { rect, is_picture, name: name.into() });
        }
    }

    /// A web page's content. `font_of` gives the family in which an element's text is drawn.
    pub fn of_page(layout: &Layout, mut font_of: impl FnMut(&Element) -> String) -> Self {
        let mut content = Self::default();
        let shown = || layout.elements.iter().filter(|element| element.is_shown());
        for element in shown().filter(|element| element.paints_box()) {
            content.add_graphic(element.bounds.rect(), element.is_picture(), "");
        }
        // A layout has no markers of lists.
        for item in shown().filter(|it| it.style("display") == "list-item" && it.style("list-style-type") != "none") {
            let (Bounds { x, y, .. }, size) = (item.bounds, pixels(item.style("font-size")).unwrap_or_default());
            content.add_graphic(covering([x - size, y, x, y + size]), false, "");
        }
        let mut lines = Vec::new();
        for element in shown().filter(|element| element.lines.iter().any(|line| !line.text.trim().is_empty())) {
            let style = Arc::new(page_style(element, font_of(element)));
            lines.extend(element.lines.iter().map(|line| (line, style.clone())));
        }
        lines.sort_by_key(|(line, _)| line.order);
        for (line, style) in lines {
            let Bounds { mut x, y, width, height } = line.bounds;
            let (scale, baseline) =
                (width / line.text.chars().map(usual_width).sum::<f32>(), y + BASELINE_IN_BOX * height);
            for character in line.text.chars() {
                let start = (x, baseline);
                x += scale * usual_width(character);
                // Places within a line are estimates, so the box takes in the spaces on both sides.
                let margin = scale * usual_width(' ');
                let (left, right) = ((start.0 - margin).max(line.bounds.x), (x + margin).min(line.bounds.x + width));
                let rect = Some(covering([left, y, right, y + height]));
                content.add_glyph(
                    Glyph { text: character.encode_utf8(&mut [0; 4]), start, end: (x, baseline), rect },
                    &style,
                );
            }
        }
        content
    }
}

fn is_right_to_left(text: &str) -> bool {
    text.chars().any(|character| matches!(bidi_class(character), BidiClass::R | BidiClass::AL))
}

/// Words as one text, in the order in which they are read.
pub fn text_of<'a>(words: impl IntoIterator<Item = &'a Word>) -> String {
    let mut words: Vec<&Word> = words.into_iter().collect();
    let is_backwards = |a: &&Word, b: &&Word| {
        let is_next_on_line = a.start.1 == b.start.1 && a.start.0 < b.start.0;
        !a.style.is_in_web_page && is_next_on_line && is_right_to_left(&a.text) && is_right_to_left(&b.text)
    };
    words.chunk_by_mut(is_backwards).for_each(<[_]>::reverse);
    Vec::from_iter(words.iter().map(|word| word.text.as_str())).join(" ")
}

fn page_style(element: &Element, font: String) -> TextStyle {
    let (size, height) = (pixels(element.style("font-size")).unwrap_or_default(), element.lines[0].bounds.height);
    TextStyle {
        font,
        // A slide is often scaled by a transform, which the font size does not show.
        size: if BOX_HEIGHTS.contains(&(height / size)) { size } else { height / (ASCENT + DESCENT) },
        is_bold: element.style("font-weight").parse::<f32>().is_ok_and(|weight| weight >= BOLD),
        is_italic: element.style("font-style") != "normal",
        color: color(element.style("color")).map(|(color, _)| color),
        owner: element.selector.clone(),
        is_in_web_page: true,
    }
}

/// The whole pixels that a box touches, from its left, top, right and bottom.
pub fn covering(edges: [f32; 4]) -> Rect {
    // Far beyond any page, and far from overflowing.
    const FARTHEST: f32 = 1e6;
    let [left, top, right, bottom] = edges.map(|edge| edge.clamp(-FARTHEST, FARTHEST));
    Rect::between(left.floor() as i32, top.floor() as i32, right.ceil() as i32, bottom.ceil() as i32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glyphs_join_unless_a_space_a_gap_or_a_line_parts_them() {
        let (mut content, style) = (Content::default(), Arc::new(TextStyle { size: 10.0, ..TextStyle::default() }));
        let places =
            [(0.0, 9.0), (4.0, 9.0), (9.0, 9.0), (14.0, 9.0), (22.0, 9.0), (27.0, 20.0), (32.0, 20.0), (37.0, 20.0)];
        for (text, start) in ["f", "ig", " ", "a", "b", "c", "柿", "子"].into_iter().zip(places) {
            content.add_glyph(Glyph { text, start, end: (start.0 + 5.0, start.1), rect: None }, &style);
        }
        assert_eq!(Vec::from_iter(content.words.iter().map(|word| &*word.text)), ["fig", "a", "b", "c", "柿", "子"]);
    }
}
