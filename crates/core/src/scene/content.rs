//! What a source says of a view, or what was read in it: its words, and the names of its pictures and shapes.
//! Places are in CSS pixels of a view.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;
use unicode_bidi::{BidiClass, bidi_class};

use crate::picture::Rgb;
use crate::result::Rect;

/// Two glyphs are of one word if the second starts within this many em of the first one's end. No space is narrower.
const WORD_GAP: f32 = 0.18;

/// How far letters reach above and below the baseline, in em, where their outlines are not at hand.
pub(super) const ASCENT: f32 = 0.92;
pub(super) const DESCENT: f32 = 0.24;

/// The weights of regular and of bold text.
pub const REGULAR: u16 = 400;
pub const BOLD: u16 = 700;

/// The most words and graphics that are kept of a page. A map can have millions.
const MAX_ITEMS: usize = 50_000;

pub type Point = (f32, f32);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Content {
    /// In the order in which they are drawn, which is nearly always that of reading.
    pub words: Vec<Word>,
    pub graphics: Vec<Graphic>,
    /// The boxes in which texts are laid out, whether or not they are painted.
    #[serde(skip)]
    pub frames: Vec<Rect>,
    /// Readings that may as well be of icons, each with its place.
    pub guesses: Vec<(Rect, String)>,
    /// Texts whose words have no places yet, as in Figma. [`super::place_words`] makes words of them.
    #[serde(skip)]
    pub text_boxes: Vec<TextBox>,
    /// Whether the last word may go on.
    is_in_word: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Word {
    pub text: String,
    /// Where its baseline starts and ends.
    pub start: Point,
    pub end: Point,
    /// Around all that it draws.
    pub rect: Rect,
    pub style: Arc<TextStyle>,
    /// Whether it may have been misread.
    pub is_doubtful: bool,
}

/// A text in its box, of whose lines only the distance is known.
#[derive(Clone, Debug)]
pub struct TextBox {
    pub words: Vec<(String, Arc<TextStyle>)>,
    pub rect: Rect,
    pub line_height: f32,
}

#[derive(Clone, Debug, SmartDefault, PartialEq, Serialize, Deserialize)]
pub struct TextStyle {
    /// The family that it is drawn in. Empty if that is not known.
    pub font: String,
    pub size: f32,
    #[default(REGULAR)]
    pub weight: u16,
    /// The lightest and the heaviest weight that give the same face, where the family's faces are known.
    pub weights: Option<[u16; 2]>,
    pub is_italic: bool,
    pub letter_spacing: f32,
    pub color: Option<Rgb>,
    #[default(1.0)]
    pub opacity: f32,
    pub origin: Origin,
    /// Its element or layer, such as `text#title`, if that has a name.
    pub owner: String,
    /// In a web page, the index of that element in the layout.
    pub element: Option<usize>,
}

/// How a text's style is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    /// The source says it.
    #[default]
    Exact,
    /// An installed face draws the same pixels in this style.
    Matched,
    /// It is the style of the nearest installed face, so its size may be off by a few percent.
    Estimated,
}

impl TextStyle {
    pub fn is_bold(&self) -> bool {
        self.weight > 500
    }

    pub fn is_in_web_page(&self) -> bool {
        self.element.is_some()
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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
        let stands_alone = text.starts_with(is_word_by_itself);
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
                let is_backwards = !style.is_in_web_page() && start.0 >= last.start.0 && is_right_to_left(text);
                last.text.insert_str(if is_backwards { 0 } else { last.text.len() }, text);
                (last.end, last.rect) = (end, last.rect.union(rect));
            }
            None => {
                self.words.push(Word { text: text.into(), start, end, rect, style: style.clone(), is_doubtful: false })
            }
        }
        self.is_in_word = !stands_alone;
    }

    pub fn add_graphic(&mut self, rect: Rect, is_picture: bool, name: impl Into<String>) {
        if self.graphics.len() < MAX_ITEMS {
            self.graphics.push(Graphic { rect, is_picture, name: name.into() });
        }
    }

    /// Makes the next glyph start a word.
    pub fn end_word(&mut self) {
        self.is_in_word = false;
    }

    /// Drops the words that lie in ignored areas, so that no finding quotes them.
    pub fn without_words_in(mut self, areas: &[Rect]) -> Self {
        self.words.retain(|word| !areas.iter().any(|area| area.grown(2, 2).contains(word.rect)));
        self
    }

    /// The same content in a picture that is `scale` times as large.
    pub fn scaled(mut self, scale: f32) -> Self {
        for Word { start, end, rect, style, .. } in &mut self.words {
            [*start, *end] = [*start, *end].map(|(x, y)| (x * scale, y * scale));
            *rect = covering([rect.x, rect.y, rect.right(), rect.bottom()].map(|edge| edge as f32 * scale));
            let style = Arc::make_mut(style);
            (style.size, style.letter_spacing) = (style.size * scale, style.letter_spacing * scale);
        }
        self.guesses.iter_mut().for_each(|(rect, _)| *rect = rect.scaled(scale));
        self
    }
}

fn is_word_by_itself(character: char) -> bool {
    ('\u{2e80}'..'\u{a000}').contains(&character)
}

/// Words with a space between each two, except in scripts that have none.
pub(crate) fn joined<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    words.into_iter().fold(String::new(), |text, word| {
        let has_no_space = text.is_empty() || text.ends_with(is_word_by_itself) && word.starts_with(is_word_by_itself);
        text + if has_no_space { "" } else { " " } + word
    })
}

fn is_right_to_left(text: &str) -> bool {
    text.chars().any(|character| matches!(bidi_class(character), BidiClass::R | BidiClass::AL))
}

/// Words as one text, in the order in which they are read.
pub fn text_of<'a>(words: impl IntoIterator<Item = &'a Word>) -> String {
    let mut words: Vec<&Word> = words.into_iter().collect();
    let is_backwards = |a: &&Word, b: &&Word| {
        let is_next_on_line = a.start.1 == b.start.1 && a.start.0 < b.start.0;
        !a.style.is_in_web_page() && is_next_on_line && is_right_to_left(&a.text) && is_right_to_left(&b.text)
    };
    words.chunk_by_mut(is_backwards).for_each(<[_]>::reverse);
    joined(words.iter().map(|word| word.text.as_str()))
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
