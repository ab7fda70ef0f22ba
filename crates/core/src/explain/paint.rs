//! Works out from the pixels and the candidate's own layout which element has the wrong colour.

use super::foreground;
use super::page::{self, Page};
use super::pending_finding::PendingFinding;
use super::scene::Scene;
use super::shapes::length;
use crate::css::hex;
use crate::picture::Rgb;
use crate::result::{FindingKind, Rect};
use crate::score::color::{commonest, distance};

/// How far a property's colour may be from the one that was measured: thin letters never reach candidate.
const COLOR_TOLERANCE: u8 = 40;

/// Finds the element and property that paint `actual` in the finding's place.
pub(super) fn color(scene: &Scene, pending: &mut PendingFinding, expected: Rgb, actual: Rgb) {
    const NAMES: [&str; 6] =
        ["background-color", "color", "fill", "border-top-color", "border-bottom-color", "border-left-color"];
    let Some(page) = &scene.page else { return };
    let mut found = Vec::new();
    for index in page
        .indices()
        .filter(|&index| page.own[index].grown(2, 2).overlaps(pending.rect) || page.elements[index].is_root())
    {
        let element = &page.elements[index];
        for name in NAMES {
            let (area, tolerance) = match name.strip_suffix("-color").filter(|side| side.starts_with("border")) {
                Some(side) if length(page, index, &format!("{side}-width")) <= Some(0.0) => continue,
                None if name == "color" && element.is_field() => (page.rect(index), COLOR_TOLERANCE),
                None if name == "color" => (page::text_bounds(element), COLOR_TOLERANCE),
                None if name == "fill"
                    && element.tag != "svg"
                    && !page.lineage(index).any(|up| page.elements[up].tag == "svg") =>
                {
                    continue;
                }
                _ => (page.rect(index), 3),
            };
            let Some((value, 255)) = crate::css::color(element.style(name)) else { continue };
            if distance(value, actual) <= tolerance && area.grown(2, 2).overlaps(pending.rect) {
                found.push((
                    page::overlap(area, pending.rect) - f64::from(distance(value, actual)) / 200.0,
                    index,
                    name,
                    value,
                ));
            }
        }
    }
    // A background that is right elsewhere is not at fault: something is missing on top of it here.
    let is_at_fault = |&&(_, index, name, value): &&(f64, usize, &str, Rgb)| {
        name != "background-color" || share(&beneath(scene, face(scene, page, index), value), value) <= 0.7
    };
    let best = found.iter().rev().max_by(|a, b| a.0.total_cmp(&b.0));
    let Some(&(_, index, name, value)) = best.filter(is_at_fault) else {
        let is_bare = |index: usize| !page.elements[index].paints_box();
        let bare = page.indices().find(|&index| is_bare(index) && page::overlap(page.rect(index), pending.rect) > 0.8);
        let is_ground = |&index: &usize| {
            beneath(scene, page.rect(index), actual).len() * 2 > foreground::spread(page.rect(index)).count()
        };
        let bare = bare.filter(is_ground);
        pending.element = bare.or(pending.element.filter(|_| best.is_none()));
        return;
    };
    // Thin letters show only a part of their colour, the same part on both sides.
    let background = crate::score::color::ground(pending.rect, |x, y| scene.candidate.pixel(x, y));
    let deepen = f32::from(distance(value, background)) / f32::from(distance(actual, background).max(1));
    let full = |channel: usize| {
        (f32::from(background[channel]) + (f32::from(expected[channel]) - f32::from(background[channel])) * deepen)
            .round() as u8
    };
    let expected = if name == "color" && value != actual { std::array::from_fn(full) } else { expected };
    (pending.element, pending.values) = (Some(index), Some((hex(expected), hex(value))));
}

/// Describes the finding as a background of another colour, if it is one, whatever else is wrong on that background.
pub(super) fn surface(scene: &Scene, pending: &mut PendingFinding) -> bool {
    let Some((page, index)) = scene.page.as_ref().zip(pending.element) else { return false };
    let repainted = |index: usize| {
        let (actual, _) =
            crate::css::color(page.elements[index].style("background-color")).filter(|color| color.1 == 255)?;
        let area = Some(face(scene, page, index)).filter(|&area| page::overlap(area, pending.rect) > 0.5)?;
        let beneath = beneath(scene, area, actual);
        let expected = commonest(beneath.iter().copied()).filter(|&expected| distance(expected, actual) > 2)?;
        let is_all = share(&beneath, expected) > 0.7 && beneath.len() * 4 > foreground::spread(area).count();
        is_all.then_some((index, expected, actual))
    };
    let Some((index, expected, actual)) = page.lineage(index).find_map(repainted) else { return false };
    (pending.kind, pending.element, pending.values) =
        (FindingKind::Color, Some(index), Some((hex(expected), hex(actual))));
    true
}

/// Where an element's background is painted. The root's fills the page.
fn face(scene: &Scene, page: &Page, index: usize) -> Rect {
    let all = Rect::between(0, 0, scene.candidate.width() as i32, scene.candidate.height() as i32);
    if page.elements[index].is_root() { all } else { page.rect(index).intersection(all) }
}

/// What the reference shows at some of the places in `area` where the candidate shows `color`.
fn beneath(scene: &Scene, area: Rect, color: Rgb) -> Vec<Rgb> {
    let places = foreground::spread(area).filter(|&(x, y)| distance(scene.candidate.pixel(x, y), color) <= 2);
    places
        .map(|(x, y)| scene.reference.pixel(x, scene.scored.in_reference(Rect::between(x, y, x + 1, y + 1)).y))
        .collect()
}

fn share(colors: &[Rgb], color: Rgb) -> f64 {
    colors.iter().filter(|&&other| distance(other, color) <= 2).count() as f64 / colors.len().max(1) as f64
}
