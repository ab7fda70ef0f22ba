//! Finds pictures and frames that fill a page, whatever they show.

use fidelis_browser::{Graphic, GraphicKind, PageAudit};
use fidelis_core::layout::Line;
use fidelis_core::result::Rect;

use super::loading;
use super::location::{LocatedMessage, Location, file_name};
use super::reference::Reference;

/// Areas are measured on every fourth row of pixels, which is exact enough for shares of a page.
const ROW_STEP_PX: usize = 4;

/// A row counts as filled when pictures cover this fraction of it, which leaves room for the body's default margin.
const FILLED_ROW_FRACTION: f64 = 0.95;

/// Filled rows without text, unbroken over this fraction of the page, are a screenshot: whole, in strips or in tiles.
const SCREENSHOT_FRACTION: f64 = 0.75;

/// A page with no text at all may have pictures on this fraction of it, such as a logo.
const MAX_TEXTLESS_FRACTION: f64 = 0.1;

/// The reference counts as built the same way if the fraction that its frames cover is at most this much smaller.
const FRAME_TOLERANCE: f64 = 0.25;

/// Reports a page of which more than `percent` is frames, unless the reference is too.
pub(super) fn framing<'a>(candidate: &'a [PageAudit], reference: &Reference, percent: u32) -> Vec<LocatedMessage<'a>> {
    let frames = |page_audit: &'a PageAudit| page_audit.graphics.iter().filter(|graphic| is_frame(graphic));
    let found = candidate.iter().enumerate().find_map(|(index, page_audit)| {
        let share = framed_fraction(page_audit);
        let is_excused = reference
            .page_audits
            .get(index)
            .is_some_and(|original| framed_fraction(original) > share - FRAME_TOLERANCE);
        let frame = largest(frames(page_audit)).filter(|_| share * 100.0 > f64::from(percent) && !is_excused)?;
        Some(report(page_audit, frame, "only frames another page; build the content in this page"))
    });
    found.into_iter().collect()
}

/// Reports a page that loads a screenshot of the reference, or is laid out like one although the reference is not.
pub(super) fn screenshot<'a>(candidate: &'a [PageAudit], reference: &Reference) -> Option<LocatedMessage<'a>> {
    let by_shape = |(index, page_audit): (usize, _)| {
        let is_excused = reference.page_audits.get(index).is_some_and(|own| in_place_of_page(own).is_some());
        in_place_of_page(page_audit).filter(|_| !is_excused)
    };
    loading::copied_screenshot(candidate, reference.forbidden)
        .or_else(|| candidate.iter().enumerate().find_map(by_shape))
}

/// Looks for a page that pictures leave no room for text on.
fn in_place_of_page(page_audit: &PageAudit) -> Option<LocatedMessage<'_>> {
    let has_no_text =
        |graphic: &&Graphic| !page_audit.runs.iter().any(|run| graphic.bounds.rect().overlaps(middle(run)));
    let textless: Vec<_> =
        page_audit.graphics.iter().filter(|graphic| !is_frame(graphic)).filter(has_no_text).collect();
    let rows = rows_covered(page_audit, &textless);
    let filled_rows = rows.split(|row| *row < FILLED_ROW_FRACTION).map(<[f64]>::len).max().unwrap_or(0);
    let is_textless = page_audit.runs.iter().all(|run| letters(run).is_empty());
    let complaint = if is_textless && mean(&rows) > MAX_TEXTLESS_FRACTION {
        "is a picture on a page with no visible text; write the text as text"
    } else if filled_rows as f64 > SCREENSHOT_FRACTION * rows.len() as f64 {
        "fills the page like a screenshot, with no text on it; build it from text and boxes"
    } else {
        return None;
    };
    Some(report(page_audit, largest(textless.into_iter())?, complaint))
}

/// The fraction of the page that frames cover.
fn framed_fraction(page_audit: &PageAudit) -> f64 {
    mean(&rows_covered(page_audit, &page_audit.graphics.iter().filter(|graphic| is_frame(graphic)).collect::<Vec<_>>()))
}

/// For every [`ROW_STEP_PX`]th row of the page, the fraction of it that `graphics` cover.
fn rows_covered(page_audit: &PageAudit, graphics: &[&Graphic]) -> Vec<f64> {
    let page = Rect::from(page_audit.size);
    let mut boxes: Vec<_> = graphics.iter().map(|graphic| graphic.bounds.rect().intersection(page)).collect();
    boxes.sort_by_key(|rect| rect.x);
    let covered = |y: i32| {
        let crossing = boxes.iter().filter(|rect| (rect.y..rect.bottom()).contains(&y));
        let (length, _) = crossing.fold((0, 0), |(length, reached), rect| {
            (length + (rect.right() - rect.x.max(reached)).max(0), rect.right().max(reached))
        });
        f64::from(length) / f64::from(page.width.max(1))
    };
    (0..page.bottom()).step_by(ROW_STEP_PX).map(covered).collect()
}

fn report<'a>(page_audit: &'a PageAudit, graphic: &Graphic, complaint: &str) -> LocatedMessage<'a> {
    let tags: &[&str] = match graphic.kind {
        GraphicKind::Canvas => &["<canvas"],
        GraphicKind::Svg => &["<svg"],
        GraphicKind::Video => &["<video"],
        GraphicKind::Frame => &["<iframe", "<object", "<embed", "<frame"],
        GraphicKind::Img | GraphicKind::Background => &[],
    };
    let location = Location::of_text(page_audit, &[&[file_name(&graphic.url)], tags].concat());
    LocatedMessage { location, message: format!("{} {complaint}", graphic.selector) }
}

fn is_frame(graphic: &Graphic) -> bool {
    graphic.kind == GraphicKind::Frame
}

fn largest<'a>(graphics: impl Iterator<Item = &'a Graphic>) -> Option<&'a Graphic> {
    graphics.max_by_key(|graphic| graphic.bounds.rect().area())
}

/// Letters and digits alone, so that case, spaces and icon fonts make no difference.
fn letters(run: &Line) -> String {
    run.text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn middle(run: &Line) -> Rect {
    let rect = run.bounds.rect();
    Rect { width: 1, height: 1, ..rect.moved(rect.width as i32 / 2, rect.height as i32 / 2) }
}

fn mean(rows: &[f64]) -> f64 {
    rows.iter().sum::<f64>() / rows.len().max(1) as f64
}
