//! The words of a web page, from its layout.

use std::sync::Arc;

use super::content::{ASCENT, Content, DESCENT, Glyph, REGULAR, TextStyle, covering};
use crate::css::{color, pixels};
use crate::layout::{Bounds, Layout, Line};
use crate::result::Rect;

/// Where the baseline lies in a browser's box of text, and that box's usual heights in em.
const BASELINE_IN_BOX: f32 = 0.8;
const BOX_HEIGHTS: std::ops::RangeInclusive<f32> = 0.95..=1.55;

/// Text that is fainter than this is not seen.
const MIN_OPACITY: f32 = 0.1;

/// Text that an opacity, a colour or a clip hides is left out.
pub fn page_content(layout: &Layout) -> Content {
    let (mut content, mut lines) = (Content::default(), Vec::new());
    for (index, (element, window)) in layout.elements.iter().zip(windows(layout)).enumerate() {
        if !element.is_shown() {
            continue;
        }
        if element.paints_box() {
            content.add_graphic(element.bounds.rect(), element.is_picture(), "");
        }
        if element.style("position") == "absolute" {
            content.frames.push(element.bounds.rect());
        }
        // A layout has no markers of lists.
        if element.style("display") == "list-item" && element.style("list-style-type") != "none" {
            let (Bounds { x, y, .. }, size) = (element.bounds, element.length("font-size"));
            content.add_graphic(covering([x - size, y, x, y + size]), false, "");
        }
        if !element.lines.is_empty() {
            let style = Arc::new(text_style(layout, index));
            lines.extend(element.lines.iter().map(|line| (line, style.clone(), window)));
        }
    }
    lines.retain(|(_, style, _)| style.opacity >= MIN_OPACITY);
    lines.sort_by_key(|(line, ..)| line.order);
    lines.into_iter().for_each(|(line, style, window)| add_line(&mut content, line, &style, window));
    content
}

fn add_line(content: &mut Content, line: &Line, style: &Arc<TextStyle>, window: Rect) {
    let Bounds { y, height, .. } = line.bounds;
    // Pieces of one word may have elements of their own, but a price and its smaller unit are two words.
    let is_other_type =
        content.words.last().is_some_and(|last| last.style.size != style.size || last.style.weight != style.weight);
    if line.text.starts_with(' ') || is_other_type && line.text.contains(char::is_alphanumeric) {
        content.end_word();
    }
    for (index, (word, [left, right])) in line.text.split_whitespace().zip(word_extents(line)).enumerate() {
        if index > 0 {
            content.end_word();
        }
        let rect = covering([left, y, right, y + height]);
        if 4 * rect.intersection(window).area() < 3 * rect.area() {
            continue;
        }
        let (scale, baseline, mut x) = ((right - left) / usual_width(word), y + BASELINE_IN_BOX * height, left);
        for text in word.split_inclusive(|_| true) {
            let start = (x, baseline);
            x += scale * usual_width(text);
            content.add_glyph(
                Glyph { text, start, end: (x, baseline), rect: Some(covering([start.0, y, x, y + height])) },
                style,
            );
        }
    }
    if line.text.ends_with(' ') {
        content.end_word();
    }
}

pub fn text_style(layout: &Layout, index: usize) -> TextStyle {
    let element = &layout.elements[index];
    let size = element.length("font-size");
    let height = element.lines.first().map_or(size, |line| line.bounds.height);
    let (color, alpha) = color(element.style("color")).unzip();
    let lineage = std::iter::successors(Some(element), |element| layout.elements.get(element.parent?));
    let opacity: f32 = lineage.map(|element| element.style("opacity").parse().unwrap_or(1.0)).product();
    let weight = element.style("font-weight").parse::<f32>().map_or(REGULAR, |weight| weight as u16);
    TextStyle {
        font: layout.drawn_fonts.get(element.style("font-family")).cloned().unwrap_or_default(),
        // A slide is often scaled by a transform, which the font size does not show.
        size: if BOX_HEIGHTS.contains(&(height / size)) { size } else { height / (ASCENT + DESCENT) },
        weight,
        is_italic: element.style("font-style") != "normal",
        letter_spacing: pixels(element.style("letter-spacing")).unwrap_or_default(),
        color,
        opacity: opacity * f32::from(alpha.unwrap_or(255)) / 255.0,
        owner: element.selector.clone(),
        element: Some(index),
        ..TextStyle::default()
    }
}

/// For each element, the area outside which its text is clipped.
fn windows(layout: &Layout) -> Vec<Rect> {
    let everywhere = Rect::between(i32::MIN / 2, i32::MIN / 2, i32::MAX / 2, i32::MAX / 2);
    let mut windows: Vec<Rect> = Vec::with_capacity(layout.elements.len());
    for element in &layout.elements {
        let inherited = element.parent.map_or(everywhere, |parent| windows[parent]);
        let around = if element.style("position") == "fixed" { everywhere } else { inherited };
        let clips = !matches!(element.style("overflow-x"), "visible" | "") && !element.is_root();
        windows.push(if clips { around.intersection(element.bounds.rect()) } else { around });
    }
    windows
}

/// The left and right of each word: the browser's, or else estimates, as in generated content.
fn word_extents(line: &Line) -> Vec<[f32; 2]> {
    if !line.words.is_empty() {
        return line.words.iter().map(|extent| extent.map(|edge| line.bounds.x + edge)).collect();
    }
    let (scale, mut x) = (line.bounds.width / usual_width(&line.text), line.bounds.x);
    let extent = |piece: &str| {
        let (left, width) = (x, scale * usual_width(piece.trim_end()));
        x += scale * usual_width(piece);
        (width > 0.0).then_some([left, left + width])
    };
    line.text.split_inclusive(char::is_whitespace).filter_map(extent).collect()
}

/// About how wide a text is in a proportional font, in em.
pub fn usual_width(text: &str) -> f32 {
    let width = |character| match character {
        ' ' | 'i' | 'l' | 'j' | 'I' | '.' | ',' | ':' | ';' | '\'' | '!' | '|' => 0.26,
        'f' | 't' | 'r' | '-' | '(' | ')' => 0.32,
        'm' | 'w' | 'M' | 'W' => 0.82,
        'A'..='Z' => 0.68,
        '\u{2e80}'.. => 1.0,
        _ => 0.53,
    };
    text.chars().map(width).sum()
}
