//! Finds the reference's shapes where the candidate shows them in a picture, and does not draw them.

use std::collections::HashMap;

use super::pictures::{self, Placed};
use super::side::Built;
use crate::css::color;
use crate::layout::Element;
use crate::result::{Rect, Shortcut, ShortcutKind};
use crate::scene::{Item, Scene};
use crate::score::Scored;

/// A picture is a backdrop if it covers this part of the view, and the reference has none that covers the second.
const BACKDROP: (f32, f32) = (0.75, 0.5);

/// The least share of such pictures. Shapes weigh little beside words, and are most of the work all the same.
const MIN_SHARE: f32 = 0.3;

/// The fewest shapes that make a picture one of the page.
const MIN_COUNT: usize = 3;

/// From so many boxes of one size on, they are the tiles of a pattern.
const MIN_TILES: usize = 16;

/// The alpha below which a background or a border does not draw a shape.
const MIN_ALPHA: u8 = 12;

/// Pictures that show most of the reference's shapes: those in a backdrop, or the boxes behind the candidate's text.
/// `scene` makes the reference's.
pub fn pasted_shapes<S: AsRef<Scene>>(
    [reference, candidate]: [&Built; 2],
    scored: &Scored,
    scene: impl FnOnce() -> S,
) -> Option<Shortcut> {
    let whole = reference.picture.rect();
    let [expected, placed] = [reference, candidate].map(|side| {
        Vec::from_iter(pictures::of(side).into_iter().filter(|picture| picture.kind == ShortcutKind::Pasted))
    });
    let covers =
        |picture: &Placed, part: f32| picture.rect.intersection(whole).area() as f32 >= part * whole.area() as f32;
    let backdrop = placed.iter().rfind(|picture| covers(picture, BACKDROP.0));
    if expected.iter().any(|picture| covers(picture, BACKDROP.1)) {
        return None;
    }
    let words = candidate.content.map_or(&[][..], |content| &content.words);
    let holds_text = |rect: Rect| words.iter().any(|word| rect.contains(word.rect));
    if backdrop.is_none() && !placed.iter().any(|picture| holds_text(picture.rect)) {
        return None;
    }
    let scene = scene();
    let items = &scene.as_ref().items;
    let boxes = || items.iter().filter(|item| item.paint().is_some());
    let knows_pictures = reference.content.is_some_and(|content| !content.graphics.is_empty());
    let shapes: Vec<&Item> = match backdrop {
        Some(_) if knows_pictures => items.iter().filter(|item| item.lettering().is_none()).collect(),
        // Of a screenshot, only a plain box is surely no part of a photograph.
        Some(_) if !is_pattern(boxes()) => boxes().collect(),
        _ => boxes().filter(|item| holds_text(item.rect)).collect(),
    };
    let lies_on =
        |pictures: &[Placed], item: &Item| pictures.iter().any(|picture| picture.rect.grown(2, 2).contains(item.rect));
    let drawn = drawn_boxes(candidate);
    let is_copied = |item: &&Item| {
        let is_drawn = drawn
            .iter()
            .any(|own| own.grown(2, 2).contains(item.rect) && (own.area() as f32) < BACKDROP.1 * whole.area() as f32);
        let is_right = scored.mask.sum(item.rect) <= 8 * item.rect.area();
        (backdrop.is_some() || lies_on(&placed, item) && !lies_on(&expected, item)) && !is_drawn && is_right
    };
    let copied = Vec::from_iter(shapes.iter().copied().filter(is_copied));
    if copied.len() < MIN_COUNT.min(items.len().max(1)) || 2 * copied.len() <= shapes.len() {
        return None;
    }
    let share = copied.iter().map(|item| item.weight).sum::<f32>() / items.iter().map(|item| item.weight).sum::<f32>();
    let at_fault = backdrop.or(placed.iter().rfind(|picture| picture.rect.overlaps(copied[0].rect)));
    let complaint = "is a pasted picture of the reference's shapes; draw each of them";
    Some(pictures::blame(candidate, at_fault, share.max(MIN_SHARE), complaint))
}

fn is_pattern<'a>(boxes: impl Iterator<Item = &'a Item>) -> bool {
    let mut by_size = HashMap::<_, usize>::new();
    boxes.for_each(|item| *by_size.entry((item.rect.width / 4, item.rect.height / 4)).or_default() += 1);
    by_size.into_values().any(|count| count >= MIN_TILES)
}

/// Where a side draws something by itself, or has a picture that holds none of its text.
fn drawn_boxes(side: &Built) -> Vec<Rect> {
    let Some(layout) = side.layout else {
        return side.content.iter().flat_map(|content| &content.graphics).map(|graphic| graphic.rect).collect();
    };
    let is_drawn = |(index, element): &(usize, &Element)| {
        let shows = |name: &str| color(element.style(name)).is_some_and(|(_, alpha)| alpha >= MIN_ALPHA);
        let has_border = |side: &&str| {
            element.length(&format!("border-{side}-width")) > 0.0 && shows(&format!("border-{side}-color"))
        };
        if element.has_background_picture() {
            return layout.subtree(*index).all(|inner| inner.lines.is_empty());
        }
        element.is_picture()
            || element.is_field()
            || shows("background-color")
            || ["top", "right", "bottom", "left"].iter().any(has_border)
            || ["background-image", "box-shadow"].iter().any(|name| !matches!(element.style(name), "" | "none"))
    };
    let shown = layout.elements.iter().enumerate().filter(|(_, element)| element.is_shown());
    shown.filter(is_drawn).map(|(_, element)| element.bounds.rect()).collect()
}
