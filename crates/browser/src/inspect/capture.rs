//! Captures a settled page, and checks that it no longer changes.

use fidelis_core::picture::{MAX_PIXELS, Picture, check_size};
use fidelis_core::result::{Problem, Rect};
use serde_json::json;

use super::screenshot::{peek_at, screenshot};
use super::scroll_boxes::{self, Allowance, Stitched};
use crate::chromium::{BrowserError, BrowserResult};
use crate::session::{Goal, PageStatus, Viewport, Visit};

/// The most device pixels in one capture. Taller pictures are put together from bands, which bounds the browser's
/// memory, and the size of a message.
const BAND_PIXELS: u32 = 24_000_000;

/// The most captures of a page that may change in real time. It counts as still once two in a row are equal.
const MAX_ATTEMPTS: usize = 4;

/// The numbers of further timer-driven changes after which a page is captured again. One change shows a blink, and
/// forty show a drift of a fraction of a pixel each.
const PROBES: [u32; 3] = [1, 6, 40];

/// How far a page is captured sideways, in CSS pixels. Real content ends well before this; what lies beyond is usually
/// something that was moved out of sight with a huge offset.
const MAX_SCROLL_WIDTH: u32 = 8192;

/// A picture of a page.
pub struct Capture {
    pub picture: Picture,
    /// The part of the page that it shows.
    pub area: Rect,
    /// What the options ignore, from the picture's corner.
    pub ignored: Vec<Rect>,
    /// What would not stay still, from the picture's corner. Empty for a page at rest.
    pub moving: Rect,
    /// Says what was left out of an element that had to be scrolled through.
    pub problem: Option<Problem>,
}

/// Captures the whole page, or the element or slide that the options select. Gives `None` if that has no box.
pub fn capture(visit: &mut Visit, part: usize) -> BrowserResult<Option<Capture>> {
    let Some(mut capture) = capture_once(visit, part)? else { return Ok(None) };
    let mut is_doubtful = visit.status.may_move;
    for _ in 1..MAX_ATTEMPTS {
        let has_left = visit.tab.page.navigations != visit.read_at;
        if !(is_doubtful || has_left || any_frame_says(visit, "hasChanged", json!([]))?) {
            break;
        }
        visit.settle(if has_left { Goal::Load } else { Goal::Rest })?;
        let Some(again) = capture_once(visit, part)? else { return Ok(None) };
        capture = Capture { moving: moved_area(visit, &capture, &again), ..again };
        is_doubtful = !capture.moving.is_empty();
        if !is_doubtful {
            break;
        }
    }
    for changes in PROBES {
        if !visit.status.has_quick_timers || !any_frame_says(visit, "probe", json!([changes]))? {
            break;
        }
        // An ignored element that blinks may have been hidden when the page was read.
        visit.status.ignored = visit.tab.call_script("ignoredAreas", json!([]))?;
        if let Some(later) = capture_once(visit, part)? {
            capture.moving = capture.moving.union(moved_area(visit, &capture, &later));
        }
    }
    Ok(Some(capture))
}

/// The same capture with the page's own text made transparent.
pub fn without_text(visit: &mut Visit, part: usize) -> BrowserResult<Option<Picture>> {
    visit.tab.call_script::<()>("hideText", json!([]))?;
    let capture = capture_once(visit, part)?;
    visit.tab.call_script::<()>("showText", json!([]))?;
    Ok(capture.map(|capture| capture.picture))
}

/// Whether a call of our script returns true in any frame. A page that has navigated away counts as true.
fn any_frame_says(visit: &mut Visit, name: &str, args: serde_json::Value) -> BrowserResult<bool> {
    let in_frames = visit.tab.call_in_frames(name, args.clone())?.contains(&true);
    match visit.tab.call_script::<bool>(name, args) {
        Err(BrowserError::Refused(_)) => Ok(true),
        answer => Ok(answer? || in_frames),
    }
}

pub fn capture_area(visit: &Visit, part: usize) -> Option<Rect> {
    match visit.page.subject() {
        Some(_) if visit.page.setting.options.slides.is_some() => {
            visit.status.subjects.get(part).map(|slide| slide.rect())
        }
        Some(_) => visit.status.subjects.iter().map(|element| element.rect()).find(|rect| !rect.is_empty()),
        None if visit.page.is_drawing => {
            Some(Rect { x: 0, y: 0, width: visit.viewport.width, height: visit.viewport.height })
        }
        None => Some(scrollable_area(visit.viewport, &visit.status)),
    }
    .filter(|area| !area.is_empty())
    // The element may be one that the step was to open.
    .or(visit.failed_step.as_ref().map(|_| scrollable_area(visit.viewport, &visit.status)))
}

/// All that a person can scroll to, measured from the viewport's corner. A page that is written from the right scrolls
/// to the left, so its area starts below zero.
fn scrollable_area(viewport: Viewport, status: &PageStatus) -> Rect {
    let height = status.height as u32;
    let affordable = (MAX_PIXELS as f64 / f64::from(height.max(1)) / f64::from(viewport.scale).powi(2)) as u32;
    // One pixel less, since each side is rounded to device pixels.
    let widest = MAX_SCROLL_WIDTH.min(affordable.saturating_sub(1));
    let width = status.scroll_width.unwrap_or(0).min(widest).max(viewport.width);
    Rect { x: -((width - viewport.width).min(status.overhang as u32) as i32), y: 0, width, height }
}

fn capture_once(visit: &mut Visit, part: usize) -> BrowserResult<Option<Capture>> {
    let Some(area) = capture_area(visit, part) else { return Ok(None) };
    let scale = visit.viewport.scale;
    let device = |length: u32| (length as f32 * scale).round() as u32;
    check_size(&visit.page.name, device(area.width), device(area.height))?;
    if visit.page.subject().is_some()
        && visit.failed_step.is_none()
        && let Some(target) = scroll_boxes::clipped_subject(visit, part)?
    {
        let name = visit.page.subject().unwrap_or_default().to_owned();
        let Stitched { picture, ignored, problem } =
            scroll_boxes::stitch(visit, &target, &name, &mut Allowance::default())?;
        return Ok(Some(Capture { picture, area, ignored, moving: Rect::default(), problem }));
    }
    // A multiple of 100 CSS pixels is a whole number of device pixels at any usual ratio.
    let rows = (((BAND_PIXELS / device(area.width).max(1)) as f32 / scale) as u32 / 100).max(1) * 100;
    let mut picture = screenshot(visit, Rect { height: area.height.min(rows), ..area })?;
    if area.height > rows {
        let first = std::mem::replace(&mut picture, Picture::filled(1, 1, [255; 3]));
        picture = Picture::filled(first.width(), device(area.height), [255; 3]);
        picture.paste(&first, 0, 0);
        for top in (rows..area.height).step_by(rows as usize) {
            let band = Rect { height: rows.min(area.height - top), ..area.moved(0, top as i32) };
            picture.paste(&screenshot(visit, band)?, 0, device(top) as i32);
        }
    }
    add_far_frames(visit, &mut picture, area)?;
    let boxes = visit.status.ignored.iter().map(|bounds| bounds.rect().moved(-area.x, -area.y));
    Ok(Some(Capture {
        picture,
        area,
        ignored: boxes.filter(|rect| !rect.is_empty()).collect(),
        moving: Rect::default(),
        problem: None,
    }))
}

/// Paints in the frames that the picture of `area` lacks.
fn add_far_frames(visit: &mut Visit, picture: &mut Picture, area: Rect) -> BrowserResult<()> {
    let frames = visit.status.far_frames.iter().map(|frame| frame.rect().intersection(area));
    for frame in Vec::from_iter(frames.filter(|frame| !frame.is_empty())) {
        let Rect { x, y, .. } = frame.moved(-area.x, -area.y).scaled(visit.viewport.scale);
        picture.paste(&peek_at(visit, frame)?, x, y);
    }
    Ok(())
}

/// The box around all that differs between two captures and is not ignored.
fn moved_area(visit: &Visit, one: &Capture, other: &Capture) -> Rect {
    let ignored = [&one.ignored[..], &other.ignored, &visit.page.setting.options.ignore].concat();
    difference(&one.picture, &other.picture, visit.viewport.scale, &ignored)
}

fn difference(one: &Picture, other: &Picture, scale: f32, ignored: &[Rect]) -> Rect {
    let css = |device: usize| (device as f32 / scale) as i32;
    let (short, tall) = (one.height().min(other.height()) as usize, one.height().max(other.height()) as usize);
    let mut found = Rect::between(0, css(short), css(one.width() as usize), css(tall));
    for y in (0..short).filter(|&y| one.row(y) != other.row(y)) {
        let columns = one.row(y).iter().zip(other.row(y)).enumerate().filter(|(_, (one, other))| one != other);
        let spots = columns.map(|(x, _)| Rect { x: css(x), y: css(y), width: 1, height: 1 });
        found = spots.filter(|spot| !ignored.iter().any(|rect| rect.contains(*spot))).fold(found, Rect::union);
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_area_is_what_can_be_scrolled_to_within_the_limits() {
        for (scroll_width, overhang, height, wanted) in [
            (None, 0.0, 900.0, "0,0,400,900"),
            (Some(1500), 0.0, 900.0, "0,0,1500,900"),
            (Some(1500), 1100.0, 900.0, "-1100,0,1500,900"),
            (None, 1100.0, 900.0, "0,0,400,900"),
            (Some(99_999), 99_599.0, 900.0, "-7792,0,8192,900"),
            (Some(8000), 0.0, 199_000.0, &format!("0,0,{},199000", MAX_PIXELS / 199_000 - 1)),
        ] {
            let status = PageStatus { scroll_width, overhang, height, ..PageStatus::default() };
            assert_eq!(scrollable_area(Viewport { width: 400, height: 800, scale: 1.0 }, &status).to_string(), wanted);
        }
    }

    #[test]
    fn what_moved_is_the_box_around_the_changes_that_are_not_ignored() {
        let (one, mut other) = (Picture::filled(40, 40, [255; 3]), Picture::filled(40, 40, [255; 3]));
        other.fill(4, 6, 2, 2, [0; 3]);
        other.fill(30, 30, 4, 4, [0; 3]);
        assert_eq!(difference(&one, &other, 1.0, &[]).to_string(), "4,6,30,28");
        assert_eq!(difference(&one, &other, 2.0, &[Rect::between(10, 10, 20, 20)]).to_string(), "2,3,1,1");
    }
}
