//! Takes the words out of a picture.

use crate::content::{Content, Word};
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

/// Each word's box is filled from the rows above and below it, so gradients and upright lines go on through it.
/// `slack` widens the boxes, for words whose places are those of the other side.
pub fn without_text(picture: &Picture, content: &Content, slack: i32) -> Picture {
    let whole = Rect { x: 0, y: 0, width: picture.width(), height: picture.height() };
    let mut erased = picture.clone();
    let pixels = erased.pixels_mut();
    let at = |x: i32, y: i32| y.clamp(0, whole.bottom() - 1) as usize * whole.width as usize + x as usize;
    for (rect, word) in content.words.iter().map(|word| (word.rect, word)).chain(underlines(content)) {
        let rect = rect.grown(BLEED + slack, BLEED + slack).intersection(whole);
        if rect.is_empty() {
            continue;
        }
        let around = ground(rect, |x, y| picture.pixel(x, y));
        let is_text = |color: Rgb| word.style.color.is_some_and(|own| distance(own, color) < distance(own, around) / 2);
        for x in rect.x..rect.right() {
            let ends = [rect.y - 1, rect.bottom()].map(|y| pixels[at(x, y)]);
            // A line or another word that only touches the box does not run through it.
            let is_through = distance(ends[0], ends[1]) <= SAME_GROUND;
            let is_letter = || is_text(ends[0]) && (rect.y..rect.bottom()).any(|y| !is_text(picture.pixel(x, y)));
            let [top, bottom] = if is_through && !is_letter() { ends } else { [around; 2] };
            for (y, step) in (rect.y..rect.bottom()).zip(1..) {
                let mix = |channel: usize| {
                    let (top, bottom) = (i32::from(top[channel]), i32::from(bottom[channel]));
                    (top + (bottom - top) * step / (rect.height as i32 + 1)) as u8
                };
                pixels[at(x, y)] = if top == bottom { top } else { std::array::from_fn(mix) };
            }
        }
    }
    erased
}
