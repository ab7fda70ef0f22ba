//! Takes the picture of a page at rest, and makes sure that it is at rest.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::picture::{Picture, check_size};
use crate::render::browser::session::{Goal, Visit};
use crate::render::chromium::{BrowserError, BrowserResult, text};
use crate::result::Rect;

/// The most device pixels in one capture. Taller pictures are put together from bands, which bounds the browser's
/// memory, and the size of a message.
const BAND_PIXELS: u32 = 24_000_000;

/// How often a page that moves in real time is captured in the hope of two pictures that are the same.
const MAX_ATTEMPTS: usize = 4;

/// After how many further changes a page with running timers is looked at again. A blink shows after the first, and a
/// slow drift after the last.
const PROBES: [u32; 3] = [1, 6, 40];

/// How many rows of a frame's content are scrolled into view to have it painted.
const PEEK: i32 = 2;

/// A picture of a page.
pub(crate) struct Capture {
    pub picture: Picture,
    /// The part of the page that it shows.
    pub area: Rect,
    /// What the options ignore, from the picture's corner.
    pub ignored: Vec<Rect>,
    /// What would not stay still, from the picture's corner. Empty for a page at rest.
    pub moving: Rect,
}

/// The whole page, or one match of the options' selector. There is no picture of one that has no box.
pub(crate) fn capture(visit: &mut Visit, part: usize) -> BrowserResult<Option<Capture>> {
    let Some(mut capture) = capture_once(visit, part)? else { return Ok(None) };
    let mut is_doubtful = visit.status.may_move;
    for _ in 1..MAX_ATTEMPTS {
        let has_left = visit.tab.page.navigations != visit.read_at;
        if !(is_doubtful || has_left || any_frame_says(visit, "hasStirred", json!([]))?) {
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
        if !visit.status.is_restless || !any_frame_says(visit, "probe", json!([changes]))? {
            break;
        }
        if let Some(later) = capture_once(visit, part)? {
            capture.moving = capture.moving.union(moved_area(visit, &capture, &later));
        }
    }
    Ok(Some(capture))
}

/// Whether the page or any of its frames says yes. One that has gone has changed, too.
fn any_frame_says(visit: &mut Visit, name: &str, args: serde_json::Value) -> BrowserResult<bool> {
    let in_frames = visit.tab.call_in_frames(name, args.clone())?.contains(&true);
    match visit.tab.call_script::<bool>(name, args) {
        Err(BrowserError::Refused(_)) => Ok(true),
        answer => Ok(answer? || in_frames),
    }
}

fn capture_area(visit: &Visit, part: usize) -> Option<Rect> {
    let height = if visit.page.is_drawing { visit.viewport.height } else { visit.status.height as u32 };
    match visit.page.subject() {
        Some(_) if visit.page.setting.options.slides.is_some() => {
            visit.status.subjects.get(part).map(|slide| slide.rect())
        }
        Some(_) => visit.status.subjects.iter().map(|element| element.rect()).find(|rect| !rect.is_empty()),
        None => Some(Rect { x: 0, y: 0, width: visit.viewport.width, height }),
    }
    .filter(|area| !area.is_empty())
}

fn capture_once(visit: &mut Visit, part: usize) -> BrowserResult<Option<Capture>> {
    let Some(area) = capture_area(visit, part) else { return Ok(None) };
    let scale = visit.viewport.scale;
    let device = |length: u32| (length as f32 * scale).round() as u32;
    check_size(&visit.page.name, device(area.width), device(area.height))?;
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
    let boxes = visit.status.ignored.iter().flatten().map(|bounds| bounds.rect().moved(-area.x, -area.y));
    Ok(Some(Capture {
        picture,
        area,
        ignored: boxes.filter(|rect| !rect.is_empty()).collect(),
        moving: Rect::default(),
    }))
}

/// Paints in the frames that the picture of `area` lacks. Each is scrolled only just into view, so that what is fixed
/// to the viewport does not lie over it.
fn add_far_frames(visit: &mut Visit, picture: &mut Picture, area: Rect) -> BrowserResult<()> {
    let frames = visit.status.far_frames.iter().map(|frame| frame.rect());
    let frames: Vec<Rect> = frames.filter(|frame| frame.overlaps(area)).collect();
    for frame in &frames {
        visit.tab.call_script::<()>("peek", json!([frame.y + PEEK - visit.viewport.height as i32]))?;
        let (shown, scale) = (frame.intersection(area), visit.viewport.scale);
        let device = |length: i32| (length as f32 * scale).round() as i32;
        picture.paste(&screenshot(visit, shown)?, device(shown.x - area.x), device(shown.y - area.y));
    }
    if frames.is_empty() { Ok(()) } else { visit.tab.call_script("peek", json!([0])) }
}

fn screenshot(visit: &mut Visit, area: Rect) -> BrowserResult<Picture> {
    let x = f64::from(area.x) + visit.status.overhang;
    let params = json!({
        "optimizeForSpeed": true,
        // Ours always paints beyond the viewport. Asking for that makes the page 1 by 1 for a moment.
        "captureBeyondViewport": !visit.tab.browser().is_launched(),
        "clip": { "x": x, "y": area.y, "width": area.width, "height": area.height, "scale": 1 },
    });
    let reply = visit.tab.call("Page.captureScreenshot", params)?;
    let png = BASE64_STANDARD.decode(text(&reply["data"])).map_err(|cause| BrowserError::Refused(cause.to_string()))?;
    drop(reply);
    Picture::decode(&png, "the capture").map_err(|cause| BrowserError::Refused(cause.to_string()))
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
