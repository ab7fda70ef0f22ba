//! Works out from the pixels and the candidate's own layout what an element's type, size or corners should be.

use super::Scene;
use super::draft::{Draft, Fix};
use super::page::{self, Page, pixels, px};
use super::wording;
use crate::picture::Picture;
use crate::result::{Declaration, Rect};
use crate::score::color::distance;

/// A candidate's measures of a line of text over the reference's.
pub(super) struct Ratios {
    pub width: f32,
    pub height: f32,
    /// Ink in a column.
    pub weight: f32,
    pub is_same_face: bool,
}

pub(super) fn fix(page: &Page, element: usize, name: &'static str, expected: String) -> Fix {
    Fix {
        element,
        name,
        expected,
        actual: page::shown(page.elements[element].style(name)),
        rule: None,
        is_certain: false,
    }
}

pub(super) fn length(page: &Page, element: usize, name: &str) -> Option<f32> {
    pixels(page.elements[element].style(name))
}

/// A fix that takes `change` off a length, unless that would leave it negative.
pub(super) fn shortened(page: &Page, element: usize, name: &'static str, change: f32) -> Option<Fix> {
    length(page, element, name)
        .map(|length| length - change)
        .filter(|&rest| rest > -0.6)
        .map(|rest| fix(page, element, name, px(rest.max(0.0))))
}

/// Whether a guess is worth telling now that its rule is known. A size that the browser works out is not, since a fixed one
/// would hold at one width alone. A new space is told without the reset that zeroes it for many elements.
pub(super) fn vet(page: &Page, fix: &mut Fix) -> bool {
    let is_reset = |rule: &mut Declaration| fix.actual == "0px" && rule.selector.contains([',', '*']);
    fix.rule.take_if(is_reset);
    let is_own_height = fix.name == "height" && fix.rule.is_none() && page.quote(fix.element).is_empty();
    !fix.is_outcome() || !fix.is_worked_out() || is_own_height
}

pub(super) fn font(scene: &Scene, draft: &mut Draft, ratios: Ratios) {
    let Ratios { width, height, weight, is_same_face } = ratios;
    let measure = wording::text_width(width);
    // Ink in a column grows with the size as well as with the weight.
    let is_scaled = is_same_face
        && (weight / width - 1.0).abs() < 0.12
        && (width - 1.0).abs() > 0.015
        && (height - 1.0) * (width - 1.0) >= 0.0;
    // Far from its size, a face is hinted into other shapes, but no other face is so much larger both ways.
    let is_scaled = is_scaled || width.ln().abs() > 0.2 && (height / width).ln().abs() < width.ln().abs() / 2.5;
    let is_weighted = !is_scaled
        && (weight / height).ln().abs() > 0.18
        && (weight - 1.0) * (width - 0.995) > 0.0
        && (height - 1.0).abs() < 0.1;
    // Spacing leaves the ink of the whole line as it was.
    let is_spaced = is_same_face && height == 1.0 && (weight * width - 1.0).abs() < (width - 1.0).abs().min(0.08) / 3.0;
    let element = scene.page.as_ref().zip(draft.element);
    let size = element.and_then(|(page, index)| length(page, index, "font-size"));
    // Large type is measured no more finely than small, so it may lie farther from the whole size that it has.
    let fitting = size.map(|size| size / width).map(|size| {
        px(if (size - size.round()).abs() < (size / 150.0).max(0.2) {
            size.round()
        } else {
            (size * 10.0).round() / 10.0
        })
    });
    let would_fit = fitting
        .as_ref()
        .filter(|_| measure.is_some())
        .map(|size| format!("; font-size {size} would fit"))
        .unwrap_or_default();
    let and_measure = measure.as_ref().map(|measure| format!(" and {measure}")).unwrap_or_default();
    let (remark, change) = if is_weighted {
        let (word, value) = if weight > 1.0 { ("bold", "400") } else { ("light", "700") };
        (format!("is too {word}{and_measure}"), Some(("font-weight", value.to_owned())))
    } else if let (true, Some(measure)) = (is_spaced, &measure) {
        let spacing = element.and_then(|(page, index)| {
            let line = page.elements[index].lines.first()?;
            let extra = line.bounds.width * (1.0 - 1.0 / width) / line.text.trim().chars().count().max(1) as f32;
            Some((
                "letter-spacing",
                px(((length(page, index, "letter-spacing").unwrap_or(0.0) - extra) * 20.0).round() / 20.0),
            ))
        });
        (format!("is {measure} for its height"), spacing)
    } else if let (true, Some(measure)) = (is_scaled, &measure) {
        draft.values = fitting.clone().zip(size.map(px));
        (format!("is {measure}{would_fit}"), fitting.map(|size| ("font-size", size)))
    } else {
        (format!("is in another typeface or style{and_measure}{would_fit}"), None)
    };
    draft.remark = Some(remark);
    draft.fixes.extend(element.zip(change).map(|((page, index), (name, expected))| fix(page, index, name, expected)));
}

pub(super) fn size(scene: &Scene, draft: &mut Draft) {
    let Some((page, index)) = scene.page.as_ref().zip(draft.element) else { return };
    // A box that is as wide as its text gets its size from its padding.
    let (element, (dw, dh)) = (&page.elements[index], draft.growth);
    let padding: f32 = ["padding-left", "padding-right"].iter().filter_map(|name| length(page, index, name)).sum();
    let is_snug =
        padding > 0.0 && (element.bounds.width - padding - page::lettering(element).width as f32).abs() <= 4.0;
    // So does one that ends where its children do.
    let inside = element.bounds.y + element.bounds.height - length(page, index, "padding-bottom").unwrap_or(0.0);
    let mut children = page.elements.iter().filter(|child| child.parent == Some(index));
    let is_filled = children.any(|child| (child.bounds.y + child.bounds.height - inside).abs() <= 2.0);
    let changes = match is_snug {
        true => vec![
            ("padding-left", dw / 2),
            ("padding-right", dw / 2),
            ("padding-top", dh / 2),
            ("padding-bottom", dh / 2),
        ],
        false if is_filled => vec![("width", dw), ("padding-bottom", dh)],
        false => vec![("width", dw), ("height", dh)],
    };
    draft.fixes = changes
        .into_iter()
        .filter(|(_, change)| change.abs() > 1)
        .filter_map(|(name, change)| shortened(page, index, name, change as f32))
        .collect();
}

/// Describes the draft as corners of another radius, if `patch`, in the reference, is that.
pub(super) fn corners(scene: &Scene, patch: Rect, draft: &mut Draft) -> bool {
    let (Some(page), shown) = (&scene.page, scene.in_candidate(patch)) else { return false };
    let measured = |index: usize| {
        let rect = page.rect(index);
        let reach = rect.width.min(rect.height) / 2;
        let side = |near: i32, far: i32| (near.abs() <= 3).then_some(1).or((far.abs() <= 3).then_some(-1));
        let inward = (
            side(shown.x - rect.x, shown.right() - rect.right())?,
            side(shown.y - rect.y, shown.bottom() - rect.bottom())?,
        );
        let actual = length(page, index, "border-radius").filter(|_| shown.width <= reach + 4)?.min(reach as f32);
        let corner = (
            if inward.0 > 0 { rect.x } else { rect.right() - 1 },
            if inward.1 > 0 { rect.y } else { rect.bottom() - 1 },
        );
        let size = (shown.width.max(actual as u32) + 4).min(reach) as i32;
        let expected = radius(scene.reference, (corner.0, corner.1 + patch.y - shown.y), inward, size)?;
        // The candidate's own radius shows whether these pixels can be read in this way.
        let is_read = (radius(scene.candidate, corner, inward, size)? - actual).abs() <= (actual / 12.0).max(1.5);
        (is_read && (expected - actual).abs() >= 3.0 && expected <= size as f32 + 1.0)
            .then_some((index, expected.round()))
    };
    let mut faces = page.indices().rev().filter(|&index| page::has_face(&page.elements[index]));
    let Some((index, expected)) = faces.find_map(measured) else { return false };
    let fix = fix(page, index, "border-radius", px(expected));
    draft.remark = Some(format!("has border-radius {}, expected {}", fix.actual, fix.expected));
    (draft.element, draft.values) = (Some(index), Some((fix.expected.clone(), fix.actual.clone())));
    draft.fixes = vec![fix];
    true
}

/// The radius of a box's corner, from how much ground it leaves bare in a square of `size`. There is none where the box
/// does not stand out.
fn radius(picture: &Picture, (x, y): (i32, i32), (dx, dy): (i32, i32), size: i32) -> Option<f32> {
    let ground = picture.pixel(x - dx, y - dy);
    let depth = |across: i32, down: i32| f32::from(distance(picture.pixel(x + dx * across, y + dy * down), ground));
    let full = Some(depth(size, 0).min(depth(0, size))).filter(|&full| full >= 6.0)?;
    // Each row is read up to the box's edge, so that what the box holds does not matter.
    let bare = |down| {
        let covered = (0..size).scan(0.0, |covered, across| {
            *covered += depth(across, down) / full;
            Some(*covered)
        });
        covered.take_while(|&covered| covered < 0.85).map(|covered| 1.0 - covered).sum::<f32>()
    };
    Some(((0..size).map(bare).sum::<f32>() / (1.0 - std::f32::consts::FRAC_PI_4)).sqrt())
}
