//! Takes the words out of a picture.

use super::content::{Content, Word};
use crate::picture::{Picture, Rgb};
use crate::result::Rect;
use crate::score::color::{distance, ground};

/// Anti-aliasing reaches this far beyond a word's box, in pixels.
const BLEED: i32 = 1;

/// Colours up to this many levels apart are one background, or one gradient.
const SAME_GROUND: u8 = 24;

/// An underline starts within this many em of its first word's start, and is no thicker.
const UNDERLINE_REACH: f32 = 0.25;

/// Each underline, with its first word.
fn underlines(content: &Content) -> Vec<(Rect, &Word)> {
    let mut words: Vec<&Word> = content.words.iter().collect();
    words.sort_by_key(|word| word.start.0 as i32);
    let first_word = |rect: Rect| {
        let is_above = |word: &&&Word| {
            let reach = UNDERLINE_REACH * word.style.size;
            (-1.0..=reach).contains(&(rect.y as f32 - word.start.1)) && rect.height as f32 <= reach.max(3.0)
        };
        let from = words.partition_point(|word| (word.start.0 as i32) < rect.x - 1);
        words[from..].iter().take_while(|word| word.start.0 as i32 <= rect.x + 1).find(is_above).copied()
    };
    let lines = content.graphics.iter().map(|graphic| graphic.rect).filter(|rect| rect.width > rect.height);
    lines.filter_map(|rect| Some((rect, first_word(rect)?))).collect()
}

/// `slack` widens the boxes, for words whose places are those of the other side.
pub fn without_text(picture: &Picture, content: &Content, slack: i32) -> Picture {
    let mut erased = picture.clone();
    for (rect, word) in content.words.iter().map(|word| (word.rect, word)).chain(underlines(content)) {
        erase_word(picture, &mut erased, rect.grown(slack, slack), word.style.color);
    }
    erased
}

/// Fills a word's box in a copy of its picture from the rows above and below it, so that gradients and upright lines go on
/// through it.
pub fn erase_word(picture: &Picture, erased: &mut Picture, rect: Rect, color: Option<Rgb>) {
    let rect = rect.grown(BLEED, BLEED).intersection(picture.rect());
    if rect.is_empty() {
        return;
    }
    let around = ground(rect, |x, y| picture.pixel(x, y));
    let is_text = |pixel: Rgb| color.is_some_and(|own| distance(own, pixel) < distance(own, around) / 2);
    for x in rect.x..rect.right() {
        let ends = [rect.y - 1, rect.bottom()].map(|y| erased.pixel(x, y));
        // A line or another word that only touches the box does not run through it.
        let is_through = distance(ends[0], ends[1]) <= SAME_GROUND;
        let is_letter = || is_text(ends[0]) && (rect.y..rect.bottom()).any(|y| !is_text(picture.pixel(x, y)));
        let [top, bottom] = if is_through && !is_letter() { ends } else { [around; 2] };
        for (y, step) in (rect.y..rect.bottom()).zip(1..) {
            erased.row_mut(y as usize)[x as usize] =
                super::paint::mix(top, bottom, step as f32 / (rect.height + 1) as f32);
        }
    }
}
