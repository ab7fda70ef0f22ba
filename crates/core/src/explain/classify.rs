//! Tells what kind of mistake a group of patches or a single move shows, and on which element.

use rayon::prelude::*;

use super::foreground::{self, MIN_CONTRAST, Surface};
use super::pending_finding::PendingFinding;
use super::scene::Scene;
use super::text_metrics::{self, Difference};
use super::{page, paint, shapes, wording};
use crate::css::hex;
use crate::layout::Element;
use crate::result::{FindingKind, Rect};
use crate::score::Patch;
use crate::score::color::distance;

/// How many patches are looked at. The rest still count in the score.
const MAX_PATCHES: usize = 200;

/// How many of the regions that they belong to are measured; smaller ones are only `changed`.
const MAX_MEASURED: usize = 32;

/// Once regions of this area have been measured, the pages have too little in common for the rest to matter yet.
const MAX_MEASURED_AREA: u64 = 3_000_000;

/// How many of the elements at a thing's edge are measured by their colour.
const MAX_BOXES: usize = 8;

/// How far a thing is followed past its differing pixels.
const REACH: (i32, i32) = (640, 160);

/// The likeness of edges from which two areas hold the same shapes.
const SAME_SHAPES: f64 = 0.9;

/// Patches that belong together.
struct Region<'a> {
    /// In the reference.
    area: Rect,
    element: Option<usize>,
    patches: Vec<&'a Patch>,
    cost: f64,
}

pub(super) fn find(scene: &Scene) -> Vec<PendingFinding> {
    let mut regions: Vec<Region> = Vec::new();
    let has_spot = scene.scored.patches.iter().any(|patch| patch.is_spot);
    let least = scene.scored.cost() / 50.0;
    for patch in
        scene.scored.patches.iter().filter(|patch| patch.is_spot || !has_spot || patch.cost > least).take(MAX_PATCHES)
    {
        let element = scene.page.as_ref().and_then(|page| page.behind(scene.in_candidate(patch.rect)));
        // Patches are not merged just because they share a background element.
        let is_own = |index: usize| {
            scene.page.as_ref().is_some_and(|page| {
                !page::text_bounds(&page.elements[index]).is_empty() || page.own[index].area() < 40 * patch.rect.area()
            })
        };
        let is_beside =
            |region: &Region| region.area.grown(2 * patch.rect.height.min(24) as i32, 0).overlaps(patch.rect);
        match regions
            .iter_mut()
            .find(|region| region.element == element && (element.is_some_and(is_own) || is_beside(region)))
        {
            Some(region) => {
                (region.area, region.cost) = (region.area.union(patch.rect), region.cost + patch.cost);
                region.patches.push(patch);
            }
            None => regions.push(Region { area: patch.rect, element, patches: vec![patch], cost: patch.cost }),
        }
    }
    regions.sort_by(|a, b| b.cost.total_cmp(&a.cost));
    let mut spent = 0;
    let is_affordable = |(rank, region): &(usize, &Region)| {
        let before = spent;
        spent += region.area.area();
        *rank < 3 || before < MAX_MEASURED_AREA
    };
    let measured = regions.iter().enumerate().take(MAX_MEASURED).take_while(is_affordable).count();
    let pending = |(rank, region): (usize, &Region)| {
        let rect = scene.in_candidate(region.area);
        let mut pending = PendingFinding {
            home: region.area,
            rect,
            cost: region.cost,
            element: region.element,
            ..PendingFinding::default()
        };
        if rank < measured {
            measure(scene, region, &mut pending);
        }
        pending
    };
    regions.par_iter().with_max_len(1).enumerate().map(pending).collect()
}

fn measure(scene: &Scene, region: &Region, pending: &mut PendingFinding) {
    if shapes::corners(scene, region.patches[0].rect, pending) {
        return;
    }
    let area = region.area;
    let drop = pending.rect.y - area.y;
    if let Some((was, is)) = filled_boxes(scene, pending.rect, drop) {
        return resized(scene, pending, was, is, drop);
    }
    let surfaces @ [reference, candidate] =
        [Surface::around(scene.reference, 0, area), Surface::around(scene.candidate, drop, area)];
    let places: Vec<(i32, i32)> = region
        .patches
        .iter()
        .take(8)
        .flat_map(|patch| patch.sample(&scene.scored.mask, 48))
        .map(|(x, y, _)| (x, y))
        .collect();
    let covered =
        surfaces.map(|surface| places.iter().filter(|&&(x, y)| surface.depth(x, y) >= MIN_CONTRAST / 3).count());
    let (likeness, edges) = foreground::likeness(surfaces, area.grown(-1, -1));
    let is_plain = |edges: f64| edges < 2.0 * foreground::spread(area).count() as f64;
    let colors = reference.color(&places).zip(candidate.color(&places));
    let is_surface =
        distance(reference.background, candidate.background) > 2 || area.width + 2 >= scene.scored.mask.width as u32;

    // Something is absent from a side that has no foreground there, or only what the other side's thing lies over.
    let deeper = |side: usize| {
        places
            .iter()
            .filter(|&&(x, y)| {
                surfaces[side].depth(x, y).saturating_sub(surfaces[1 - side].depth(x, y)) >= MIN_CONTRAST
            })
            .count()
    };
    let lies_over = |side: usize| {
        covered[side] * 2 <= covered[1 - side] && likeness < 0.75 && deeper(side) * 10 <= deeper(1 - side)
    };
    let is_absent =
        |side: usize| (covered[side] * 10 <= covered[1 - side] || lies_over(side)) && !(is_surface && likeness >= 0.6);
    let shape = |surface: Surface| surface.extent(whole(scene, surfaces, area, 0));
    if is_absent(0) || is_absent(1) {
        let [was, is] = surfaces.map(shape);
        let is_solid = is_plain(edges[0]) && is_plain(edges[1]) || area.width.min(area.height) <= 4;
        if !was.is_empty() && !is.is_empty() && was != is && is_solid {
            return resized(scene, pending, was, is, drop);
        }
        if !(likeness >= SAME_SHAPES || text(scene, surfaces, pending, true)) {
            pending.kind = if is_absent(1) { FindingKind::Missing } else { FindingKind::Extra };
            return;
        }
    }
    if pending.kind != FindingKind::Changed {
        return;
    }
    // A new fill changes the contrast of all that stands on it, and so the edges too.
    let is_refilled = colors.is_some_and(|fills| {
        let filled = places.iter().filter(|&&(x, y)| (reference.pixel(x, y), candidate.pixel(x, y)) == fills);
        filled.count() * 10 >= places.len() * 7 && likeness >= 0.4
    });
    let has_same_shapes = likeness >= SAME_SHAPES
        || is_refilled
        || is_surface && likeness >= 0.6
        || is_plain(edges[0]) && is_plain(edges[1]);
    match colors {
        Some((expected, actual))
            if has_same_shapes && distance(expected, actual) > 2 && is_recolored(surfaces, &places) =>
        {
            pending.kind = FindingKind::Color;
            pending.values = Some((hex(expected), hex(actual)));
            paint::color(scene, pending, expected, actual);
        }
        _ if paint::surface(scene, pending) || text(scene, surfaces, pending, false) => {}
        _ if is_plain(edges[1]) && edges[0] > 4.0 * edges[1] => pending.kind = FindingKind::Missing,
        _ if is_plain(edges[0]) && edges[1] > 4.0 * edges[0] => pending.kind = FindingKind::Extra,
        _ => {
            let [was, is] = surfaces.map(shape);
            if !was.is_empty() && !is.is_empty() && was.width.abs_diff(is.width).max(was.height.abs_diff(is.height)) > 1
            {
                resized(scene, pending, was, is, drop);
            }
        }
    }
}

/// Where an element of one colour is in the reference and in the candidate, if `area` of the candidate is what it gained
/// or lost in size. Both are in the reference's coordinates.
fn filled_boxes(scene: &Scene, area: Rect, drop: i32) -> Option<(Rect, Rect)> {
    let page = scene.page.as_ref()?;
    let is_at_edge =
        |&index: &usize| page.own[index].grown(2, 2).overlaps(area) && !page.own[index].grown(-2, -2).contains(area);
    let measured = |index: usize| {
        let (color, _) =
            crate::css::color(page.elements[index].style("background-color")).filter(|(_, alpha)| *alpha == 255)?;
        let (seed, area) = (page.rect(index).moved(0, -drop), area.moved(0, -drop));
        let limit = seed.union(area).grown(4, 4).intersection(scene.scored.mask.rect());
        let [was, is] = [(scene.reference, 0), (scene.candidate, drop)]
            .map(|(picture, drop)| foreground::extent_of_color(picture, drop, color, seed, limit));
        let is_resized = was.width.abs_diff(is.width).max(was.height.abs_diff(is.height)) > 1;
        let is_whole = |rect: Rect| !rect.is_empty() && rect.width < limit.width && rect.height < limit.height;
        let is_read = is_whole(was) && is_whole(is) && page::overlap(is, seed) > 0.85 && page::overlap(was, is) > 0.3;
        (is_resized && is_read && was.union(is).grown(4, 4).contains(area)).then_some((was, is))
    };
    page.indices().rev().filter(is_at_edge).take(MAX_BOXES).find_map(measured)
}

/// Whether the differing pixels all change in one direction, as under a new colour and not under new shapes.
fn is_recolored([reference, candidate]: [Surface; 2], places: &[(i32, i32)]) -> bool {
    let (mut net, mut all) = ([0i32; 3], 0);
    for &(x, y) in places {
        for (net, (a, b)) in net.iter_mut().zip(reference.pixel(x, y).into_iter().zip(candidate.pixel(x, y))) {
            (*net, all) = (*net + i32::from(a) - i32::from(b), all + i32::from(a.abs_diff(b)));
        }
    }
    net.iter().map(|net| net.abs()).sum::<i32>() * 4 >= all * 3
}

/// `area` grown over whatever it is a part of, on either side.
fn whole(scene: &Scene, surfaces: [Surface; 2], area: Rect, gap: i32) -> Rect {
    let limit = area.grown(REACH.0, REACH.1).intersection(scene.scored.mask.rect());
    surfaces.iter().fold(area, |area, surface| surface.whole(area, gap, limit))
}

fn resized(scene: &Scene, pending: &mut PendingFinding, was: Rect, is: Rect, drop: i32) {
    pending.kind = FindingKind::Resized;
    (pending.home, pending.rect) = (was, is.moved(0, drop));
    pending.growth = (is.width as i32 - was.width as i32, is.height as i32 - was.height as i32);
    pending.values = Some((format!("{}x{}", was.width, was.height), format!("{}x{}", is.width, is.height)));
    pending.element = scene.page.as_ref().and_then(|page| page.filling(pending.rect));
}

/// Describes the finding as a difference in text, if that is what it lies on. With `is_one_sided`, only if both sides
/// have text there, so that a lost word is told from a lost line.
fn text(scene: &Scene, surfaces: [Surface; 2], pending: &mut PendingFinding, is_one_sided: bool) -> bool {
    let element = scene.page.as_ref().zip(pending.element).map(|(page, index)| &page.elements[index]);
    let written = element.map(page::text_bounds).map(|rect| rect.moved(0, -surfaces[1].drop));
    let near = written.filter(|rect| rect.grown(rect.height.min(48) as i32, 2).overlaps(pending.home));
    if element.is_some() && near.is_none() {
        return false;
    }
    if is_one_sided && near.is_some_and(|near| near.intersection(pending.home).width * 4 >= near.width * 3) {
        return false;
    }
    let area = near.unwrap_or_default().union(pending.home);
    let surfaces = surfaces.map(|surface| Surface::around(surface.picture, surface.drop, area.grown(-1, -1)));
    let area = match near {
        // The reference's letters may reach a little past the candidate's box.
        Some(_) => {
            let reach = |area: Rect, across: i32, down: i32| {
                let grown = surfaces[0].whole(area, across.min(4), area.grown(2 * across, 2 * down));
                if area.grown(across, down).contains(grown) { grown } else { area }
            };
            reach(reach(area, area.height.min(48) as i32 / 2, 0), 0, area.height.min(12) as i32 / 2)
        }
        None => whole(scene, surfaces, area, area.height.clamp(8, 16) as i32),
    };
    let [reference, candidate] = surfaces.map(|surface| text_metrics::rows(surface, area));
    let is_text = near.is_some()
        || [&reference, &candidate].iter().all(|rows| rows.first().is_some_and(text_metrics::Row::is_text));
    let Some(difference) = text_metrics::compare(&reference, &candidate).filter(|_| is_text) else { return false };
    let beside =
        element.filter(|_| difference == Difference::Words).and_then(|element| beside(scene, surfaces, element));
    let difference = beside.unwrap_or(difference);
    let height = |rows: &[text_metrics::Row]| rows.iter().fold(Rect::default(), |all, row| all.union(row.rect)).height;
    pending.slack = if reference.len() == candidate.len() && !matches!(difference, Difference::Break { .. }) {
        2 * height(&reference).abs_diff(height(&candidate)) + 3
    } else {
        area.height
    };
    match difference {
        Difference::Place(was, is) => {
            (pending.kind, pending.offset) = (FindingKind::Moved, (is.x - was.x, is.y - was.y));
            (pending.home, pending.rect) = (was, is.moved(0, surfaces[1].drop));
        }
        Difference::Words => {
            pending.kind = FindingKind::Text;
            pending.remark = Some(wording::other_words(element, pending.rect));
        }
        Difference::Break { line, words } => {
            pending.kind = FindingKind::Text;
            pending.remark = Some(wording::other_break(element, line, words));
        }
        Difference::Type { .. } if is_one_sided => return false,
        Difference::Type { width, height, weight, is_same_face } => {
            pending.kind = FindingKind::Font;
            shapes::font(scene, pending, shapes::Ratios { width, height, weight, is_same_face });
        }
    }
    true
}

/// How the first words of an element differ from the same words nearby in the reference.
fn beside(scene: &Scene, [reference, candidate]: [Surface; 2], element: &Element) -> Option<Difference> {
    let first = element.lines.first()?.bounds.rect().moved(0, -candidate.drop);
    let all = page::text_bounds(element).moved(0, -candidate.drop);
    let sought = text_metrics::rows(candidate, first).into_iter().max_by_key(|row| row.rect.height)?;
    // A longer text that only starts in another place may still say something else.
    let is_short = element.lines.len() == 1 && page::words(element).len() <= text_metrics::FEW_WORDS;
    let is_sure = |found: &Difference| is_short || matches!(found, Difference::Type { .. });
    let within = |reach: i32| {
        let area = all.grown(reach, first.height as i32 / 2).intersection(scene.scored.mask.rect());
        text_metrics::rows(reference, area)
            .iter()
            .take(3)
            .find_map(|line| text_metrics::find(line, &sought).filter(is_sure))
    };
    // A picture beside the text joins its lines into one, so the wide look is not enough.
    within(REACH.1).or_else(|| within(first.height as i32 / 4))
}

/// A finding for each single thing that moved. `pushed` says how far the rows at a height are pushed by what is above.
pub(super) fn moves(scene: &Scene, pushed: impl Fn(i32) -> i32) -> Vec<PendingFinding> {
    let pending = |moved: &crate::score::Move| {
        let extent = scene.scored.content.extent(moved.rect, MIN_CONTRAST);
        let home = if extent.area() * 4 < moved.rect.area() { moved.rect } else { extent };
        let (dx, dy) = moved.offset;
        moved_region(scene, home, home.moved(dx, dy), (dx, dy - pushed(home.y)), moved.cost)
    };
    scene.scored.moves.iter().filter(|moved| !moved.is_stretch).map(pending).collect()
}

pub(super) fn moved_region(scene: &Scene, home: Rect, rect: Rect, offset: (i32, i32), cost: f64) -> PendingFinding {
    let element = scene.page.as_ref().and_then(|page| page.filling(rect));
    PendingFinding { kind: FindingKind::Moved, home, rect, cost, element, offset, ..PendingFinding::default() }
}
