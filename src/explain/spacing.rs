//! Works out from the candidate's own layout which margin, padding or gap holds something out of place.

use super::Scene;
use super::draft::{Draft, Fix};
use super::guess::{fix, length, shortened};
use super::page::{self, Page, pixels, px};
use crate::result::Rect;

/// A thing that lacks more room than this has more likely lost a neighbour than a margin.
const LARGEST_NEW_SPACE: f32 = 100.0;

/// Finds what holds a single thing out of place.
pub(super) fn place(scene: &Scene, draft: &mut Draft) {
    let Some((page, index)) = scene.page.as_ref().zip(draft.element) else { return };
    // What a box holds may all be out of place in the same way, as the items of a list are.
    let is_first_text =
        |&inner: &usize| page.holds(index, inner) && page::lettering(&page.elements[inner]).overlaps(draft.rect);
    let inner = page.indices().find(is_first_text).filter(|&inner| inner != index);
    let guesses = [index].into_iter().chain(inner).map(|index| hold(scene, page, index, draft));
    draft.fixes =
        guesses.filter(|fixes| !fixes.is_empty()).min_by_key(|fixes| fixes[0].actual == "0px").unwrap_or_default();
}

/// The fixes that would put an element back by the draft's offset.
fn hold(scene: &Scene, page: &Page, index: usize, draft: &Draft) -> Vec<Fix> {
    // Wrappers with nothing else in them move with it.
    let movers: Vec<usize> = page.lineage(index).take_while(|&up| page.whole[up] == page.whole[index]).collect();
    let (dx, dy) = (draft.offset.0 as f32, draft.offset.1 as f32);
    let is_inside =
        page.rect(index).grown(-1, -1).contains(draft.rect) || draft.rect.height + 8 < page.rect(index).height;
    if page::is_field(&page.elements[index]) && is_inside {
        let moved = [("padding-left", dx), ("padding-top", dy)].into_iter().filter(|(_, change)| change.abs() > 1.0);
        return moved.filter_map(|(name, change)| shortened(page, index, name, change)).collect();
    }
    for &mover in &movers {
        let style = |name| page.elements[mover].style(name);
        let mut shift = style("translate").split(' ').map(pixels);
        if let Some(x) = shift.next().flatten() {
            let y = shift.next().flatten().unwrap_or(0.0);
            return vec![fix(page, mover, "translate", format!("{} {}", px(x - dx), px(y - dy)))];
        }
        let is_placed =
            ["left", "top"].iter().any(|name| length(page, mover, name).is_some_and(|length| length != 0.0));
        if style("position") != "static" && is_placed {
            let moved = |(name, change): (&'static str, f32)| {
                Some(fix(page, mover, name, px(length(page, mover, name)? - change))).filter(|_| change != 0.0)
            };
            return [("left", dx), ("top", dy)].into_iter().filter_map(moved).collect();
        }
    }
    let own = |names: [&'static str; 2], change: f32| -> Vec<Fix> {
        let spaces = movers.iter().flat_map(|&mover| names.map(|name| (mover, name)));
        let moves_it = |&(mover, name): &(usize, &str)| match name.starts_with("margin") {
            true => !page.elements[mover].style("display").starts_with("table-") && !is_centred(page, mover),
            false => {
                !page::has_face(&page.elements[mover])
                    || !page::lettering(&page.elements[mover]).is_empty() && page.rect(mover) != draft.rect
            }
        };
        spaces
            .filter(moves_it)
            .filter(|_| change > -LARGEST_NEW_SPACE)
            .filter_map(|(mover, name)| shortened(page, mover, name, change))
            .collect()
    };
    let across = || {
        let holders = [insets(scene, page, index, dx), gaps(scene, page, index, dx)].concat();
        let mut fixes = own(["margin-left", "padding-left"], dx);
        fixes.extend(holders.into_iter().filter(|fix| fix.actual != "0px"));
        // Past the first, a table's columns lie wherever the widths of all the others put them.
        if let Some(cell) = page.lineage(index).find(|&up| is_later_cell(page, up)) {
            fixes.retain(|fix| fix.element != cell && page.holds(cell, fix.element) && fix.actual != "0px");
        }
        fixes
    };
    let down = || own(["margin-top", "padding-top"], dy);
    let ways = [(dx.abs() > 1.0).then(across), (dy.abs() > 1.0).then(down)];
    let chosen = ways.into_iter().flatten().filter_map(|fixes| fixes.into_iter().min_by_key(oddness));
    chosen.flat_map(|chosen| [mirrored(page, &chosen), Some(chosen)].into_iter().rev().flatten()).collect()
}

/// The paddings and widths of an element and its ancestors that would each take what it shows `dx` to the left.
fn insets(scene: &Scene, page: &Page, index: usize, dx: f32) -> Vec<Fix> {
    let (rect, mut fixes) = (page.rect(index), Vec::new());
    let edges = |rect: Rect| [rect.x, rect.right()];
    for up in page.lineage(index).skip(page::has_face(&page.elements[index]).into()) {
        let size = |name: &str| length(page, up, name).unwrap_or(0.0);
        let inset = |side: &str| (size(&format!("padding-{side}")) + size(&format!("border-{side}-width"))) as i32;
        let inside = [page.rect(up).x + inset("left"), page.rect(up).right() - inset("right")];
        let is_flush = |rect: Rect, side: usize| (edges(rect)[side] - inside[side]).abs() <= 1;
        let Some(side) = (0..2).find(|&side| is_flush(rect, side) || is_flush(page.whole[index], side)) else {
            continue;
        };
        // All that stands against that edge would have gone along.
        let mut along =
            page.indices().filter(|&other| other != up && page.holds(up, other) && is_flush(page.own[other], side));
        if along.any(|other| has_stayed(scene, page, other)) {
            break;
        }
        let (name, change) = [("padding-left", dx), ("padding-right", -dx)][side];
        fixes.extend(shortened(page, up, name, change));
        let is_capped = length(page, up, "max-width").is_some_and(|most| (most - size("width")).abs() < 0.5);
        fixes.extend(shortened(page, up, "max-width", -2.0 * change).filter(|_| is_capped && is_centred(page, up)));
    }
    fixes
}

/// The gaps between columns that would each take what an element shows `dx` to the left.
fn gaps(scene: &Scene, page: &Page, index: usize, dx: f32) -> Vec<Fix> {
    // An element's own text is an item of its row, after a marker or an icon.
    let indent = (page::lettering(&page.elements[index]).x - page.rect(index).x) as f32;
    let follows_gap = length(page, index, "column-gap").is_some_and(|gap| indent > gap);
    let mut fixes = Vec::from_iter(shortened(page, index, "column-gap", dx).filter(|_| follows_gap));
    for (child, up) in page.lineage(index).zip(page.lineage(index).skip(1)) {
        let (own, outer) = (page.rect(child), page.rect(up));
        // A gap moves the whole of a column.
        let is_as_far_left = |other: usize| !page.own[other].is_empty() && page.own[other].x <= page.whole[index].x + 1;
        if page
            .indices()
            .any(|other| page.holds(child, other) && is_as_far_left(other) && has_stayed(scene, page, other))
        {
            break;
        }
        let beside = |from: i32, to: i32| {
            let row = Rect::between(from, own.y, to, own.bottom());
            page.indices()
                .filter(|&other| page.elements[other].parent == Some(up) && page.rect(other).overlaps(row))
                .count() as f32
        };
        // A row that stands at the right of its parent grows to the left.
        let grows_left = page.elements[up]
            .parent
            .is_some_and(|top| outer.x - page.rect(top).x > page.rect(top).right() - outer.right() + 2)
            || matches!(page.elements[up].style("justify-content"), "end" | "flex-end" | "right");
        let gaps = if grows_left { -beside(own.right(), outer.right()) } else { beside(outer.x, own.x) };
        // Columns that share out the width give up most of what the gaps between them gain.
        let (columns, gap) = (beside(outer.x, outer.right()), length(page, up, "column-gap").unwrap_or(0.0));
        let is_shared = (columns * (own.width as f32 + gap) - gap - outer.width as f32).abs() <= columns
            && page.elements[up].style("display") == "grid";
        let gaps = if is_shared { beside(outer.x, own.x) / columns.max(1.0) } else { gaps };
        fixes.extend((gaps != 0.0).then(|| shortened(page, up, "column-gap", dx / gaps)).flatten());
    }
    fixes
}

fn has_stayed(scene: &Scene, page: &Page, index: usize) -> bool {
    scene.scored.mask.sum(scene.in_reference(page.own[index]).grown(2, 0)) == 0
}

fn is_later_cell(page: &Page, index: usize) -> bool {
    let element = &page.elements[index];
    element.style("display") == "table-cell" && element.parent != index.checked_sub(1)
}

/// Whether an element stands in the middle by margins that only follow from its width.
fn is_centred(page: &Page, index: usize) -> bool {
    let [left, right] = ["margin-left", "margin-right"].map(|name| length(page, index, name).unwrap_or(0.0));
    left > 0.0 && (left - right).abs() < 1.0 && length(page, index, "max-width").is_some()
}

/// The same fix for the other side of a space that is the same on the left and the right.
fn mirrored(page: &Page, chosen: &Fix) -> Option<Fix> {
    let other = match chosen.name {
        "padding-left" => "padding-right",
        "padding-right" => "padding-left",
        "margin-left" => "margin-right",
        _ => return None,
    };
    Some(fix(page, chosen.element, other, chosen.expected.clone()))
        .filter(|other| other.actual == chosen.actual && chosen.actual != "0px")
}

/// Finds the space in a draft's gap that is `change` too large.
pub(super) fn gap(scene: &Scene, draft: &mut Draft, change: i32) {
    let Some((page, gap)) = scene.page.as_ref().zip(draft.gap.clone()) else { return };
    let (top, bottom) = (gap.start as f32, gap.end as f32);
    let touches = |from: f32, to: f32| to >= top && from <= bottom;
    let is_within = |from: f32, to: f32| touches(from, to) && from >= top - 8.0 && to <= bottom + 8.0;
    let own = draft.element.filter(|_| draft.growth.1 != 0).and_then(|index| {
        let text = page::lettering(&page.elements[index]);
        let is_between_lines = text.y < gap.start - 4 && text.bottom() > gap.end + 4;
        let is_bare = page.quote(index).is_empty();
        shortened(page, index, if is_between_lines { "line-height" } else { "height" }, change as f32)
            .filter(|_| is_between_lines || is_bare)
    });
    // Round corners and shadows leave only a part of a space bare, so one that only touches the gap comes last.
    let likeliest = own.or_else(|| space(page, change, top, is_within)).or_else(|| space(page, change, top, touches));
    draft.fixes.extend(likeliest);
}

/// The likeliest fix that takes `change` off a vertical space of a gap that starts at `start`.
fn space(page: &Page, change: i32, start: f32, is_in_gap: impl Fn(f32, f32) -> bool) -> Option<Fix> {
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
                // The room beneath a text area's text is rows to write in.
                let name = if element.tag == "textarea" && name == "padding-bottom" { "height" } else { name };
                fixes.extend(shortened(page, index, name, change as f32));
            }
        }
        let parent = element.parent.filter(|&parent| {
            length(page, parent, "row-gap")
                .is_some_and(|size| size > 0.0 && is_in_gap(top - size, top) && page.elements[parent].bounds.y < start)
        });
        fixes.extend(parent.and_then(|parent| shortened(page, parent, "row-gap", change as f32)));
    }
    // Of margins that meet, only the widest has any effect.
    fixes.retain(|fix| !fix.name.starts_with("margin") || pixels(&fix.actual) >= Some(widest_margin));
    fixes.into_iter().min_by_key(oddness)
}

/// Where guesses give one declaration several values, gives all of them the likeliest. Some come from things that it moves
/// twice over, or that something else moves too.
pub(super) fn agree(drafts: &mut [Draft]) {
    let guesses: Vec<Fix> =
        drafts.iter().flat_map(|draft| &draft.fixes).filter(|fix| !fix.is_certain).cloned().collect();
    for fix in drafts.iter_mut().flat_map(|draft| &mut draft.fixes).filter(|fix| !fix.is_certain) {
        let rivals = guesses.iter().filter(|other| other.name == fix.name && other.is_same_edit(fix));
        if let Some(likeliest) = rivals.min_by_key(|other| oddness(other)) {
            fix.expected.clone_from(&likeliest.expected);
        }
    }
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
