//! Works out from the pixels and the candidate's own layout which property is at fault, and what it should be.

use super::Scene;
use super::draft::{Draft, Fix};
use super::page::{self, Page, hex, pixels, px};
use super::wording;
use crate::picture::Rgb;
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

fn fix(page: &Page, element: usize, name: &'static str, expected: String) -> Fix {
    Fix {
        element,
        name,
        expected,
        actual: page::shown(page.elements[element].style(name)),
        rule: None,
        is_certain: false,
    }
}

fn length(page: &Page, element: usize, name: &str) -> Option<f32> {
    pixels(page.elements[element].style(name))
}

/// A fix that takes `change` off a length, unless that would leave it negative.
fn shortened(page: &Page, element: usize, name: &'static str, change: f32) -> Option<Fix> {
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
    let changes = [("width", draft.growth.0), ("height", draft.growth.1)];
    draft.fixes = changes
        .into_iter()
        .filter(|(_, change)| change.abs() > 1)
        .filter_map(|(name, change)| shortened(page, index, name, change as f32))
        .collect();
}

/// Finds what holds a single thing out of place.
pub(super) fn place(scene: &Scene, draft: &mut Draft) {
    let Some((page, index)) = scene.page.as_ref().zip(draft.element) else { return };
    // Wrappers with nothing else in them move with it.
    let movers: Vec<usize> = page.lineage(index).take_while(|&up| page.whole[up] == page.whole[index]).collect();
    let (dx, dy) = (draft.offset.0 as f32, draft.offset.1 as f32);
    for &mover in &movers {
        let style = |name| page.elements[mover].style(name);
        let mut shift = style("translate").split(' ').map(pixels);
        if let Some(x) = shift.next().flatten() {
            let y = shift.next().flatten().unwrap_or(0.0);
            return draft.fixes.push(fix(page, mover, "translate", format!("{} {}", px(x - dx), px(y - dy))));
        }
        let is_placed =
            ["left", "top"].iter().any(|name| length(page, mover, name).is_some_and(|length| length != 0.0));
        if style("position") != "static" && is_placed {
            let moved = |(name, change): (&'static str, f32)| {
                Some(fix(page, mover, name, px(length(page, mover, name)? - change))).filter(|_| change != 0.0)
            };
            return draft.fixes.extend([("left", dx), ("top", dy)].into_iter().filter_map(moved));
        }
    }
    for (change, names) in [(dx, ["margin-left", "padding-left"]), (dy, ["margin-top", "padding-top"])] {
        let spaces = movers.iter().flat_map(|&mover| names.map(|name| (mover, name)));
        let moves_it =
            |&(mover, name): &(usize, &str)| name.starts_with("margin") || !page::has_face(&page.elements[mover]);
        let fixes = spaces
            .filter(moves_it)
            .filter(|_| change.abs() > 1.0)
            .filter_map(|(mover, name)| shortened(page, mover, name, change));
        draft.fixes.extend(fixes.min_by_key(oddness));
    }
}

/// Finds the space in a draft's gap that is `change` too large.
pub(super) fn spacing(scene: &Scene, draft: &mut Draft, change: i32) {
    let Some((page, gap)) = scene.page.as_ref().zip(draft.gap.clone()) else { return };
    let is_in_gap = |from: f32, to: f32| {
        from >= gap.start as f32 - 8.0 && to <= gap.end as f32 + 8.0 && to >= gap.start as f32 && from <= gap.end as f32
    };
    let mut fixes = Vec::new();
    let mut widest_margin = 0.0f32;
    for index in page.indices() {
        let element = &page.elements[index];
        if element.style("display") == "inline" || matches!(element.style("position"), "absolute" | "fixed") {
            continue;
        }
        let (top, bottom) = (element.bounds.y, element.bounds.y + element.bounds.height);
        for (name, edge, way) in [
            ("margin-top", top, -1.0),
            ("margin-bottom", bottom, 1.0),
            ("padding-top", top, 1.0),
            ("padding-bottom", bottom, -1.0),
        ] {
            let size = length(page, index, name).unwrap_or(0.0);
            if is_in_gap(edge.min(edge + way * size), edge.max(edge + way * size)) {
                widest_margin = if name.starts_with("margin") { widest_margin.max(size) } else { widest_margin };
                fixes.extend(shortened(page, index, name, change as f32));
            }
        }
        let parent = element.parent.filter(|&parent| {
            length(page, parent, "row-gap")
                .is_some_and(|size| size > 0.0 && is_in_gap(top - size, top) && page.rect(parent).y < gap.start)
        });
        fixes.extend(parent.and_then(|parent| shortened(page, parent, "row-gap", change as f32)));
    }
    // Of margins that meet, only the widest has any effect.
    fixes.retain(|fix| !fix.name.starts_with("margin") || pixels(&fix.actual) >= Some(widest_margin));
    let own = draft.element.filter(|_| draft.growth.1 != 0).and_then(|index| {
        let text = page::lettering(&page.elements[index]);
        let is_between_lines = text.y < gap.start - 4 && text.bottom() > gap.end + 4;
        let is_bare = page.quote(index).is_empty();
        shortened(page, index, if is_between_lines { "line-height" } else { "height" }, change as f32)
            .filter(|_| is_between_lines || is_bare)
    });
    draft.fixes.extend(own.or(fixes.into_iter().min_by_key(oddness)));
}

/// How unlikely a fix is. People space things in multiples of 4 and 2, and a space that is there is likelier to be
/// wrong than one that is not.
fn oddness(fix: &Fix) -> (bool, i32) {
    let odd = |value: &str| {
        pixels(value)
            .map_or(3, |length| [4.0, 2.0, 1.0].iter().filter(|&&step| (length % step).abs() > 0.05).count() as i32)
    };
    (fix.actual == "0px", 2 * odd(&fix.expected) - odd(&fix.actual) + i32::from(fix.expected == "0px"))
}
