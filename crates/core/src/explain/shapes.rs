//! Describes text that is set differently, and corners of another radius, from the pixels.

use super::page::Page;
use super::pending_finding::PendingFinding;
use super::scene::Scene;
use super::wording;
use crate::css::{pixels, px};
use crate::picture::Picture;
use crate::result::Rect;
use crate::score::color::distance;

/// A candidate's measures of a line of text over the reference's.
pub(super) struct Ratios {
    pub width: f32,
    pub height: f32,
    /// Foreground in a column.
    pub weight: f32,
    pub is_same_face: bool,
}

pub(super) fn length(page: &Page, element: usize, name: &str) -> Option<f32> {
    pixels(page.elements[element].style(name))
}

pub(super) fn font(scene: &Scene, pending: &mut PendingFinding, ratios: Ratios) {
    let Ratios { width, height, weight, is_same_face } = ratios;
    let measure = wording::text_width(width);
    // Foreground in a column grows with the size as well as with the weight.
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
    // Spacing leaves the foreground of the whole line as it was.
    let is_spaced = is_same_face && height == 1.0 && (weight * width - 1.0).abs() < (width - 1.0).abs().min(0.08) / 3.0;
    let element = scene.page.as_ref().zip(pending.element);
    let size = element.and_then(|(page, index)| length(page, index, "font-size"));
    // Large type is measured no more finely than small, so it may lie farther from the whole size that it has.
    let fitting = size.map(|size| size / width).map(|size| {
        px(if (size - size.round()).abs() < (size / 150.0).max(0.2) {
            size.round()
        } else {
            (size * 10.0).round() / 10.0
        })
    });
    let and_measure = measure.as_ref().map(|measure| format!(" and {measure}")).unwrap_or_default();
    pending.remark = Some(match &measure {
        _ if is_weighted => format!("is too {}{and_measure}", if weight > 1.0 { "bold" } else { "light" }),
        Some(measure) if is_spaced => format!("is {measure} for its height"),
        Some(measure) if is_scaled => {
            pending.values = fitting.zip(size.map(px));
            format!("is {measure}")
        }
        _ => format!("is in another typeface or style{and_measure}"),
    });
}

/// Describes the finding as corners of another radius, if `patch`, in the reference, is that.
pub(super) fn corners(scene: &Scene, patch: Rect, pending: &mut PendingFinding) -> bool {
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
    let mut faces = page.indices().rev().filter(|&index| page.elements[index].paints_box());
    let Some((index, expected)) = faces.find_map(measured) else { return false };
    let (expected, actual) = (px(expected), page.elements[index].style("border-radius").to_owned());
    pending.remark = Some(format!("has border-radius {actual}, expected {expected}"));
    (pending.element, pending.values) = (Some(index), Some((expected, actual)));
    true
}

/// The radius of a box's corner, from how much background it leaves bare in a square of `size`. There is none where the box
/// does not stand out.
fn radius(picture: &Picture, (x, y): (i32, i32), (dx, dy): (i32, i32), size: i32) -> Option<f32> {
    let background = picture.pixel(x - dx, y - dy);
    let depth = |across: i32, down: i32| f32::from(distance(picture.pixel(x + dx * across, y + dy * down), background));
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
