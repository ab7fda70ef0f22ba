//! Works out from the pixels and the candidate's own layout what an element's colour, type, size or corners should be.

use super::Scene;
use super::draft::{Draft, Fix};
use super::page::{self, Page, hex, pixels, px};
use super::wording;
use crate::picture::{Picture, Rgb};
use crate::result::Rect;
use crate::score::color::distance;

/// How far a property's colour may be from the one that was measured: thin letters never reach theirs.
const COLOR_TOLERANCE: u8 = 40;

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

/// Finds the element and property that paint `actual` in the draft's place.
pub(super) fn color(scene: &Scene, draft: &mut Draft, expected: Rgb, actual: Rgb) {
    const NAMES: [&str; 6] =
        ["background-color", "color", "fill", "border-top-color", "border-bottom-color", "border-left-color"];
    let Some(page) = &scene.page else { return };
    let mut found = Vec::new();
    for index in page
        .indices()
        .filter(|&index| page.own[index].grown(2, 2).overlaps(draft.rect) || page::is_root(&page.elements[index]))
    {
        let element = &page.elements[index];
        for name in NAMES {
            let (area, tolerance) = match name.strip_suffix("-color").filter(|side| side.starts_with("border")) {
                Some(side) if length(page, index, &format!("{side}-width")) <= Some(0.0) => continue,
                None if name == "color" => (page::lettering(element), COLOR_TOLERANCE),
                None if name == "fill"
                    && element.tag != "svg"
                    && !page.lineage(index).any(|up| page.elements[up].tag == "svg") =>
                {
                    continue;
                }
                _ => (page.rect(index), 3),
            };
            let Some((value, 255)) = page::color(element.style(name)) else { continue };
            if distance(value, actual) <= tolerance && area.grown(2, 2).overlaps(draft.rect) {
                found.push((
                    page::overlap(area, draft.rect) - f64::from(distance(value, actual)) / 200.0,
                    index,
                    name,
                    value,
                ));
            }
        }
    }
    let Some(&(_, index, name, value)) = found.iter().rev().max_by(|a, b| a.0.total_cmp(&b.0)) else { return };
    // Thin letters show only a part of their colour, the same part on both sides.
    let ground = crate::score::color::ground(draft.rect, |x, y| scene.candidate.pixel(x, y));
    let deepen = f32::from(distance(value, ground)) / f32::from(distance(actual, ground).max(1));
    let full = |channel: usize| {
        (f32::from(ground[channel]) + (f32::from(expected[channel]) - f32::from(ground[channel])) * deepen).round()
            as u8
    };
    let expected = if name == "color" && value != actual { std::array::from_fn(full) } else { expected };
    let is_all_round = page::SIDES
        .iter()
        .all(|side| page.elements[index].style(&format!("border-{side}-color")) == page.elements[index].style(name));
    (draft.element, draft.values) = (Some(index), Some((hex(expected), hex(value))));
    draft.fixes = match name.starts_with("border") && is_all_round {
        true => ["border-top-color", "border-right-color", "border-bottom-color", "border-left-color"].to_vec(),
        false => vec![name],
    }
    .into_iter()
    .map(|name| fix(page, index, name, hex(expected)))
    .collect();
}

pub(super) fn font(scene: &Scene, draft: &mut Draft, ratios: Ratios) {
    let Ratios { width, height, weight, is_same_face } = ratios;
    let measure = wording::text_width(width);
    // Ink in a column grows with the size as well as with the weight.
    let is_scaled = is_same_face
        && (weight / width - 1.0).abs() < 0.12
        && (width - 1.0).abs() > 0.015
        && (height - 1.0) * (width - 1.0) >= 0.0;
    let is_weighted = !is_scaled
        && (weight / height).ln().abs() > 0.18
        && (weight - 1.0) * (width - 0.995) > 0.0
        && (height - 1.0).abs() < 0.1;
    // Spacing leaves the ink of the whole line as it was.
    let is_spaced = is_same_face && height == 1.0 && (weight * width - 1.0).abs() < (width - 1.0).abs().min(0.08) / 3.0;
    let element = scene.page.as_ref().zip(draft.element);
    let size = element.and_then(|(page, index)| length(page, index, "font-size"));
    let fitting = size.map(|size| {
        px(if (size / width - (size / width).round()).abs() < 0.2 {
            (size / width).round()
        } else {
            (size / width * 10.0).round() / 10.0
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
    let changes = match is_snug {
        true => vec![
            ("padding-left", dw / 2),
            ("padding-right", dw / 2),
            ("padding-top", dh / 2),
            ("padding-bottom", dh / 2),
        ],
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
        let size = (shown.width + 4).min(reach) as i32;
        let expected = radius(scene.reference, (corner.0, corner.1 + patch.y - shown.y), inward, size)?;
        // The candidate's own radius shows whether these pixels can be read in this way.
        let is_read = (radius(scene.candidate, corner, inward, size)? - actual).abs() <= 1.5;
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
