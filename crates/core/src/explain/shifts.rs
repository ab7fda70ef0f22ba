//! Findings from rows that are out of place. A shift is told once, where it starts.

use std::ops::Range;

use super::classify;
use super::foreground::MIN_CONTRAST;
use super::page::{self, Page};
use super::pending_finding::PendingFinding;
use super::scene::Scene;
use crate::picture::Picture;
use crate::result::{FindingKind, Rect};
use crate::score::Seam;
use crate::score::color::distance;

/// How many rows of what a shift starts with are shown as its place.
const SHOWN_ROWS: u32 = 48;

/// A place where the rows' offset changes by more than is forgiven, or where content is lost or added.
pub(super) struct Step<'a> {
    /// The first reference row below it, and that row's offset.
    y: i32,
    offset: i32,
    change: i32,
    seam: Option<&'a Seam>,
    /// Whether the next step undoes it, so that only what lies between has moved.
    is_undone: bool,
}

pub(super) fn steps<'a>(scene: &Scene<'a>) -> Vec<Step<'a>> {
    let (scored, height) = (scene.scored, scene.reference.height() as i32);
    let starts = scored.stretches.iter().map(|stretch| (stretch.rows.start, stretch.offset));
    let mut seams = scored.seams.iter().filter(|seam| !seam.is_sideways).peekable();
    let (mut steps, mut told): (Vec<Step>, i32) = (Vec::new(), 0);
    for (y, offset) in starts.chain([(height, scene.candidate.height() as i32 - height)]) {
        let seam = seams.next_if(|seam| seam.inserted.bottom() <= y + offset);
        let change = offset - told;
        if seam.is_some() || !scene.settings.forgives(change) && y < height {
            let is_bare = |seam: Option<&Seam>| seam.is_none_or(|seam| seam.lost + seam.added == 0.0);
            let has_more = scored.content.sum(Rect::between(0, y, i32::MAX, height)) > 0;
            if let Some(last) = steps.last_mut().filter(|last| !last.is_undone && is_bare(last.seam) && is_bare(seam)) {
                last.is_undone = has_more && scene.settings.forgives(last.change + change) && last.change != 0;
            }
            steps.push(Step { y, offset, change, seam, is_undone: false });
            told = offset;
        }
    }
    // The step that undoes one is not undone in turn.
    for index in 1..steps.len() {
        steps[index].is_undone &= !steps[index - 1].is_undone;
    }
    steps
}

/// How far a reference row is pushed by shifts that go on down the page.
pub(super) fn pushed(steps: &[Step], y: i32) -> i32 {
    steps
        .iter()
        .rfind(|step| step.y <= y)
        .map_or(0, |step| if step.is_undone { step.offset - step.change } else { step.offset })
}

/// The findings of single things that moved, and those of the steps that they do not account for.
pub(super) fn find(scene: &Scene, steps: &[Step], mut all_pending: Vec<PendingFinding>) -> Vec<PendingFinding> {
    let (costs, moved) = (costs(scene, steps), all_pending.len());
    for (index, step) in steps.iter().enumerate().filter(|(index, _)| *index == 0 || !steps[index - 1].is_undone) {
        if let Some(next) = steps.get(index + 1).filter(|_| step.is_undone) {
            let rows = Rect::between(0, step.y, i32::MAX, next.y);
            let home = Some(scene.scored.content.extent(rows, MIN_CONTRAST))
                .filter(|home| !home.is_empty())
                .unwrap_or(rows.intersection(scene.scored.mask.rect()));
            let cost = costs[index] + costs[index + 1];
            match all_pending[..moved].iter_mut().find(|told| page::overlap(told.home, home) > 0.5) {
                Some(told) => told.cost += cost,
                None => all_pending.push(classify::moved_region(
                    scene,
                    home,
                    home.moved(0, step.offset),
                    (0, step.change),
                    cost,
                )),
            }
        } else {
            all_pending.extend(onward(scene, step, costs[index]));
        }
    }
    all_pending.extend(scene.scored.seams.iter().filter(|seam| seam.is_sideways).map(|seam| {
        let growth = (scene.candidate.width() as i32 - scene.reference.width() as i32, 0);
        page_size(scene, seam.rect.union(seam.inserted), growth, seam.cost())
    }));
    all_pending
}

/// What each step costs: its seam, and a part of each displaced stretch below it, by the size of its change.
fn costs(scene: &Scene, steps: &[Step]) -> Vec<f64> {
    let mut costs: Vec<f64> = steps.iter().map(|step| step.seam.map_or(0.0, Seam::cost)).collect();
    for moved in scene.scored.moves.iter().filter(|moved| moved.is_stretch) {
        let above = &steps[..steps.partition_point(|step| step.y <= moved.rect.y)];
        let is_over =
            |index: usize| above[index].is_undone && index + 1 < above.len() || index > 0 && above[index - 1].is_undone;
        let part = |index: usize| if is_over(index) { 0.0 } else { f64::from(above[index].change.abs()) };
        let all: f64 = (0..above.len()).map(part).sum();
        (0..above.len()).for_each(|index| costs[index] += moved.cost * part(index) / all.max(1.0));
    }
    costs
}

/// The finding for a step that pushes all below it. There is none for space that only fills up a short page.
fn onward(scene: &Scene, step: &Step, cost: f64) -> Option<PendingFinding> {
    let width = scene.scored.mask.width as i32;
    let below = scene.scored.content.extent(Rect::between(0, step.y, width, step.y + 1000), MIN_CONTRAST);
    let push = if below.is_empty() { 0 } else { step.change };
    let mut pending = PendingFinding { cost, push, ..PendingFinding::default() };
    if let Some(seam) = step.seam {
        let has_lost = seam.lost > 0.0 && !is_even(scene.reference, seam.rect.y..seam.rect.bottom());
        let has_added = seam.added > 0.0 && !is_even(scene.candidate, seam.inserted.y..seam.inserted.bottom());
        let page = scene.page.as_ref().filter(|_| has_added != has_lost);
        if let Some((page, index)) = page.and_then(|page| Some((page, stretched(page, seam)?))) {
            (pending.kind, pending.element, pending.growth) = (FindingKind::Resized, Some(index), (0, step.change));
            (pending.rect, pending.home) = (page.own[index], scene.scored.in_reference(page.own[index]));
            return Some(pending);
        } else if has_added {
            pending.kind = if has_lost { FindingKind::Changed } else { FindingKind::Extra };
            (pending.home, pending.rect) = (Rect { y: seam.rect.y, ..seam.added_content }, seam.added_content);
            pending.element = scene.page.as_ref().and_then(|page| page.filling(pending.rect));
            return Some(pending);
        } else if has_lost {
            pending.kind = FindingKind::Missing;
            (pending.home, pending.rect) =
                (seam.lost_content, seam.lost_content.moved(0, seam.inserted.y - seam.rect.y));
            return Some(pending);
        }
    }

    let gap = gap(scene.candidate, step.y + step.offset);
    let growth = scene.candidate.height() as i32 - scene.reference.height() as i32;
    if gap.end >= scene.candidate.height() as i32 {
        let foot = Rect::between(0, gap.start, width, gap.end.max(gap.start + 1));
        pending = PendingFinding { gap: Some(gap), ..page_size(scene, foot, (0, step.change), cost) };
        return (growth != 0).then_some(pending);
    }
    let first = Rect { height: below.height.min(SHOWN_ROWS), ..below };
    let home = scene.scored.content.extent(first, MIN_CONTRAST);
    pending.home =
        if home.is_empty() { Rect::between(0, gap.end - step.offset, width, gap.end - step.offset + 1) } else { home };
    (pending.kind, pending.rect, pending.offset, pending.push) =
        (FindingKind::Moved, pending.home.moved(0, step.offset), (0, step.change), step.change);
    if let Some(page) = &scene.page {
        let next = first_below(page, &gap);
        match holder(page, &gap).filter(|&holder| next.is_none_or(|next| next == holder || !page.holds(holder, next))) {
            Some(holder) => {
                (pending.kind, pending.element, pending.growth, pending.offset) =
                    (FindingKind::Resized, Some(holder), (0, step.change), (0, 0))
            }
            None => pending.element = next,
        }
        if let Some(element) = pending.element {
            pending.rect = page.own[element];
            pending.home = pending.rect.moved(0, pending.growth.1 - step.offset);
        }
    }
    pending.gap = Some(gap);
    Some(pending)
}

/// The picture or gradient that a seam runs through, and which has so only been drawn out or squeezed.
fn stretched(page: &Page, seam: &Seam) -> Option<usize> {
    let content = seam.lost_content.union(seam.added_content);
    let is_cut = |&index: &usize| {
        let (element, own) = (&page.elements[index], page.own[index]);
        let is_picture = element.tag == "img" || !matches!(element.style("background-image"), "" | "none");
        let is_across = own.x.abs_diff(content.x).max(own.right().abs_diff(content.right())) <= own.width / 4;
        is_picture
            && is_across
            && own.y < seam.inserted.y
            && own.bottom() > seam.inserted.bottom()
            && page.quote(index).is_empty()
    };
    page.indices().rfind(is_cut)
}

fn page_size(scene: &Scene, rect: Rect, growth: (i32, i32), cost: f64) -> PendingFinding {
    let [expected, actual] =
        [scene.reference, scene.candidate].map(|side| format!("{}x{}", side.width(), side.height()));
    let remark = Some(format!("the view is {actual}, expected {expected}"));
    PendingFinding {
        kind: FindingKind::Resized,
        home: rect,
        rect,
        cost,
        growth,
        values: Some((expected, actual)),
        remark,
        ..PendingFinding::default()
    }
}

/// Whether a row looks like the one above it.
fn repeats(picture: &Picture, y: i32) -> bool {
    let (row, above) = (picture.row(y as usize), picture.row(y as usize - 1));
    row == above || row.iter().zip(above).all(|(&a, &b)| distance(a, b) < MIN_CONTRAST / 2)
}

/// Whether rows only draw out what is above or below them.
fn is_even(picture: &Picture, rows: Range<i32>) -> bool {
    let goes_on = |y: i32| y > 0 && y < picture.height() as i32 && repeats(picture, y);
    (rows.start + 1..rows.end).all(goes_on) && (goes_on(rows.start) || goes_on(rows.end))
}

/// The rows around `y` in which nothing starts or ends.
fn gap(picture: &Picture, y: i32) -> Range<i32> {
    let height = picture.height() as i32;
    let start = (1..y.min(height)).rev().find(|&y| !repeats(picture, y)).unwrap_or(0);
    start..(y.max(1)..height).find(|&y| !repeats(picture, y)).unwrap_or(height)
}

/// The first thing that is painted below a gap; of several, the outermost and leftmost.
fn first_below(page: &Page, gap: &Range<i32>) -> Option<usize> {
    let top = |index: usize| {
        let element = &page.elements[index];
        let lines = element
            .lines
            .iter()
            .map(|line| line.bounds.rect())
            .filter(|line| line.y + line.height as i32 / 2 >= gap.end);
        let face = Some(page.own[index].y).filter(|&top| element.paints_box() && top >= gap.end - 1);
        face.or(lines.map(|line| line.y).min()).filter(|_| !page.own[index].is_empty())
    };
    page.indices().filter_map(|index| Some((top(index)?.max(gap.end), index))).min().map(|(_, index)| index)
}

/// The smallest element that paints both above and below a gap.
fn holder(page: &Page, gap: &Range<i32>) -> Option<usize> {
    let spans = |&index: &usize| {
        let own = page.own[index];
        !own.is_empty() && own.y <= gap.start && own.bottom() >= gap.end && !page.elements[index].is_root()
    };
    // One that ends with the gap is the one that grew, and not a side bar that runs past it.
    let is_closed = |index: usize| page.own[index].bottom() <= gap.end + 4 || page.own[index].y >= gap.start - 4;
    let has_text = |index: usize| !page::text_bounds(&page.elements[index]).is_empty();
    page.indices()
        .filter(spans)
        .filter(|&index| is_closed(index) || has_text(index))
        .min_by_key(|&index| page.own[index].area())
}
