//! Tells how a document's own shapes are drawn otherwise: the background, a picture, a shadow, an outline or corners.
//!
//! A source knows the box of each shape, so nothing has to be found or paired, and a chevron is as easy as a card.

use std::collections::BTreeSet;

use crate::css::hex;
use crate::explain::wording;
use crate::picture::{Picture, Rgb};
use crate::result::{Finding, FindingKind, Rect};
use crate::scene::{Graphic, foreground};
use crate::score::Scored;
use crate::score::color::{UNSEEN, commonest, distance, luma};

/// The shortest side of a shape that is looked at, in pixels, and the most shapes.
const MIN_SIDE: u32 = 16;
const MAX_SHAPES: usize = 200;

/// The part of a view from which a shape is its background.
const BACKGROUND: f32 = 0.9;

/// How far a shadow reaches, in pixels, and by how many levels it darkens what is just below its shape.
const SHADOW: (i32, i32) = (24, 8);

/// The fewest pixels by which two outlines differ: about those of four corners with a radius of 5px.
const MIN_OTHER_PIXELS: usize = 12;

/// The least part of a shape by which its outline differs away from its corners.
const MIN_OTHER_PART: f32 = 0.02;

struct Diagnosis {
    kind: FindingKind,
    group: String,
    /// What follows the shape's name.
    predicate: String,
    /// The area that it explains.
    area: Rect,
    weight: f64,
}

/// The findings about the reference's shapes, whose shares add up to 1. `pictures` have no text. The candidate's is
/// mended wherever a finding explains it.
pub fn compare(
    reference: &Picture,
    candidate: &mut Picture,
    graphics: [&[Graphic]; 2],
    scored: &Scored,
) -> Vec<Finding> {
    let whole = reference.rect();
    if whole != candidate.rect() {
        return Vec::new();
    }
    let is_large =
        |shape: &&Graphic| shape.rect.width.min(shape.rect.height) >= MIN_SIDE && !is_background(shape.rect, whole);
    let mut shapes = Vec::from_iter(graphics[0].iter().rev().filter(is_large));
    // An export draws a shadow as a picture around its shape, so the shape itself must come first.
    shapes.sort_by_key(|shape| (shape.name.is_empty(), shape.rect.area()));
    shapes.retain(|shape| scored.mask.sum(shape.rect.grown(SHADOW.0 / 3, SHADOW.0 / 3)) > 0);
    shapes.truncate(MAX_SHAPES);
    if let Some(finding) = background([reference, candidate], graphics[0]) {
        // Shadows and edges blend with a background, so nothing else is judged until that is right.
        candidate.clone_from(reference);
        return vec![finding];
    }
    let mut found: Vec<(Finding, usize)> = Vec::new();
    for shape in shapes {
        let (rect, pictures) = (shape.rect.intersection(whole), [reference, &*candidate]);
        let Some(Diagnosis { kind, group, predicate, area, weight }) = lost_picture(shape, pictures, graphics[1])
            .or_else(|| outline(rect, pictures, graphics[0]))
            .or_else(|| shadow(rect, pictures))
        else {
            continue;
        };
        let area = area.intersection(whole);
        candidate.paste(&reference.crop(area.x, area.y, area.width, area.height), area.x, area.y);
        if let Some((known, count)) = found.iter_mut().find(|(known, _)| known.group.as_ref() == Some(&group)) {
            (known.share, *count) = (known.share + weight, *count + 1);
            continue;
        }
        let noun = if shape.is_picture { "the picture" } else { "the shape" };
        let name = if shape.name.is_empty() { noun } else { &shape.name };
        let message = format!("{name} of {}x{} at {},{} {predicate}", rect.width, rect.height, rect.x, rect.y);
        let group = Some(group);
        found.push((
            Finding { kind, rect, home: rect, group, recurring: true, share: weight, message, ..Finding::default() },
            1,
        ));
    }
    let total: f64 = found.iter().map(|(finding, _)| finding.share).sum();
    let finish = |(finding, count): (Finding, usize)| Finding {
        share: finding.share / total,
        message: finding.message + &wording::and_others(count),
        ..finding
    };
    found.into_iter().map(finish).collect()
}

fn is_background(rect: Rect, whole: Rect) -> bool {
    rect.intersection(whole).area() as f32 >= BACKGROUND * whole.area() as f32
}

/// The places of a grid over an area.
fn grid(area: Rect) -> impl Iterator<Item = (i32, i32)> + Clone {
    const STEPS: i32 = 24;
    let along = |length: u32, step: i32| (2 * step + 1) * length as i32 / (2 * STEPS);
    (0..STEPS * STEPS).map(move |at| (area.x + along(area.width, at % STEPS), area.y + along(area.height, at / STEPS)))
}

/// The part of some places at which the two pictures differ.
fn differing(places: &[(i32, i32)], [reference, candidate]: [&Picture; 2]) -> f32 {
    let differs = |&&(x, y): &&(i32, i32)| distance(reference.pixel(x, y), candidate.pixel(x, y)) > UNSEEN;
    places.iter().filter(differs).count() as f32 / places.len().max(1) as f32
}

/// The colour that nearly all of some places have.
fn plain_color(places: &[(i32, i32)], picture: &Picture) -> Option<Rgb> {
    let colors = places.iter().map(|&(x, y)| picture.pixel(x, y));
    let usual = commonest(colors.clone())?;
    (10 * colors.filter(|color| distance(*color, usual) <= UNSEEN).count() >= 9 * places.len()).then_some(usual)
}

/// The whole background, if most of what no shape covers differs.
fn background(pictures: [&Picture; 2], graphics: &[Graphic]) -> Option<Finding> {
    let whole = pictures[0].rect();
    let is_bare = |place: &(i32, i32)| !graphics.iter().any(|it| it.rect.has(*place) && !is_background(it.rect, whole));
    let bare = Vec::from_iter(grid(whole).filter(is_bare));
    if 10 * bare.len() < grid(whole).count() || differing(&bare, pictures) < 0.6 {
        return None;
    }
    let [expected, actual] = pictures.map(|picture| plain_color(&bare, picture));
    let has_picture = graphics.iter().any(|it| it.is_picture && is_background(it.rect, whole));
    let wanted = expected.map_or(if has_picture { "a picture" } else { "a gradient" }.into(), hex);
    let (group, message) = match actual {
        Some([255, 255, 255]) => ("backgrounds are lost", format!("the background is missing; it is {wanted}")),
        Some(color) => ("backgrounds differ", format!("the background is {}, expected {wanted}", hex(color))),
        None => ("backgrounds differ", format!("the background is drawn otherwise; it is {wanted}")),
    };
    let (expected, actual, group) = (expected.map(hex), actual.map(hex), Some(group.into()));
    let (kind, rect, home) = (FindingKind::Color, whole, whole);
    Some(Finding {
        kind,
        rect,
        home,
        expected,
        actual,
        group,
        recurring: true,
        share: 1.0,
        message,
        ..Finding::default()
    })
}

fn lost_picture(shape: &Graphic, pictures: [&Picture; 2], others: &[Graphic]) -> Option<Diagnosis> {
    let (rect, places) = (shape.rect, Vec::from_iter(grid(shape.rect)));
    let is_elsewhere = |other: &Graphic| other.is_picture && other.rect.overlap(rect) > 0.2;
    let is_lost = shape.is_picture
        && !others.iter().any(is_elsewhere)
        && plain_color(&places, pictures[1]).is_some()
        && plain_color(&places, pictures[0]).is_none()
        && differing(&places, pictures) > 0.1;
    is_lost.then(|| Diagnosis {
        kind: FindingKind::Missing,
        group: "pictures are missing".into(),
        predicate: "is missing".into(),
        area: rect.grown(SHADOW.0, SHADOW.0),
        weight: 2.0 * (rect.area() as f64).sqrt(),
    })
}

/// One fill in one box on both sides, which covers other parts of it.
fn outline(rect: Rect, pictures: [&Picture; 2], graphics: &[Graphic]) -> Option<Diagnosis> {
    let (x, y) = rect.center();
    let fill = pictures[0].pixel(x, y);
    let contrast = distance(fill, foreground::background(pictures[0], rect.grown(SHADOW.0, SHADOW.0)));
    let is_filled =
        |side: usize, (x, y): (i32, i32)| distance(pictures[side].pixel(x, y), fill) <= (contrast / 3).min(24);
    let has_same_box = (0..2).all(|side| {
        let filled = rect.grown(4, 4).pixels().filter(|&place| is_filled(side, place));
        let extent: Rect = filled.map(|(x, y)| Rect { x, y, width: 1, height: 1 }).collect();
        rect.grown(2, 2).contains(extent) && extent.grown(4, 4).contains(rect)
    });
    if contrast < 2 * UNSEEN || !is_filled(1, (x, y)) || !has_same_box {
        return None;
    }
    // An edge that lies between pixels is no other outline.
    let inner =
        graphics.iter().map(|other| other.rect).filter(|other| other.overlaps(rect) && 2 * other.area() < rect.area());
    let inner = Vec::from_iter(inner.take(MAX_SHAPES).map(|other| other.grown(2, 2)));
    let only = |side: usize| {
        let is_near =
            move |x: i32, y: i32| Rect::between(x - 1, y - 1, x + 2, y + 2).pixels().any(|it| is_filled(1 - side, it));
        let alone = rect.pixels().filter(|&(x, y)| is_filled(side, (x, y)) && !is_near(x, y));
        Vec::from_iter(alone.filter(|place| !inner.iter().any(|other| other.has(*place))))
    };
    let [lost, added] = [0, 1].map(only);
    let from_edge =
        |&(x, y): &(i32, i32)| ((x - rect.x).min(rect.right() - 1 - x), (y - rect.y).min(rect.bottom() - 1 - y));
    let depths = lost.iter().chain(&added).map(from_edge);
    if depths.clone().count() < MIN_OTHER_PIXELS || depths.clone().all(|(across, down)| across.min(down) > 3) {
        return None;
    }
    let is_at_corners =
        depths.clone().all(|(across, down)| 5 * (across + down) < 2 * rect.width.min(rect.height) as i32);
    if !is_at_corners && (depths.clone().count() as f32) < MIN_OTHER_PART * rect.area() as f32 {
        return None;
    }
    // A round corner leaves 1 - 1/√2 of its radius bare along the diagonal.
    let radius = |side: usize| {
        let bare = (0..rect.width.min(rect.height) as i32 / 2)
            .take_while(|step| !is_filled(side, (rect.x + step, rect.y + step)));
        (bare.count().saturating_sub(1) as f32 / (1.0 - 0.5f32.sqrt())).round()
    };
    let quarters = BTreeSet::from_iter(lost.iter().chain(&added).map(|place| (place.0 < x, place.1 < y)));
    if is_at_corners && (quarters.len() < 2 || radius(0) == radius(1)) {
        return None;
    }
    let is_rectangle = (0..4)
        .all(|at| is_filled(1, ([rect.x + 2, rect.right() - 3][at % 2], [rect.y + 2, rect.bottom() - 3][at / 2])));
    let (group, predicate) = match (is_at_corners, is_rectangle) {
        (true, true) => {
            ("round corners are square", format!("has square corners, expected a radius of about {}px", radius(0)))
        }
        (true, false) => {
            ("corners have another radius", format!("has a radius of about {}px, expected {}px", radius(1), radius(0)))
        }
        (false, true) => ("shapes have another outline", "is drawn as a rectangle, but has another outline".into()),
        (false, false) => ("shapes have another outline", "has another outline".into()),
    };
    let weight = 0.1 * f64::from(rect.width + rect.height) + 0.5 * (depths.count() as f64).sqrt();
    Some(Diagnosis {
        kind: FindingKind::Changed,
        group: group.into(),
        predicate,
        area: rect.grown(SHADOW.0, SHADOW.0),
        weight,
    })
}

/// A shape that is alike on both sides, and darkens what is below it on one side more than on the other.
fn shadow(rect: Rect, pictures: [&Picture; 2]) -> Option<Diagnosis> {
    let light = |side: usize, step: i32| {
        let columns = (1..8).map(|part| rect.x + part * rect.width as i32 / 8);
        columns.map(|x| i32::from(luma(pictures[side].pixel(x, rect.bottom() + step)))).sum::<i32>() / 7
    };
    let darkness = |side: usize| {
        let profile = Vec::from_iter((1..SHADOW.0).map(|step| light(side, step)));
        let fading = profile.windows(2).take_while(|two| (0..=32).contains(&(two[1] - two[0]))).count();
        let shades = profile[..=fading].chunk_by(|a, b| a == b).count();
        if shades >= 3 { profile[fading] - profile[0] } else { 0 }
    };
    let [expected, actual] = [0, 1].map(darkness);
    if (expected - actual).abs() < SHADOW.1.max(expected.max(actual) / 2)
        || differing(&Vec::from_iter(grid(rect.grown(-4, -4))), pictures) > 0.25
    {
        return None;
    }
    let (group, predicate) = match (expected, actual) {
        (_, 0) => ("shadows are lost", "has lost its shadow"),
        (0, _) => ("shadows are added", "has a shadow, which the reference lacks"),
        _ if actual < expected => ("shadows differ", "has too faint a shadow"),
        _ => ("shadows differ", "has too dark a shadow"),
    };
    let (area, weight) = (rect.grown(SHADOW.0, SHADOW.0), 0.1 * f64::from(rect.width + rect.height));
    Some(Diagnosis { kind: FindingKind::Changed, group: group.into(), predicate: predicate.into(), area, weight })
}
