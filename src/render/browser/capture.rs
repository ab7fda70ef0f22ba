//! Takes the picture of a page at rest, and makes sure that it is at rest.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::connection::{Answer, Fault, text};
use super::visit::Visit;
use crate::picture::{Picture, check_size};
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
pub(super) struct Capture {
    pub picture: Picture,
    /// The part of the page that it shows.
    pub area: Rect,
    /// What the options ignore, from the picture's corner.
    pub ignored: Vec<Rect>,
    /// What would not stay still, from the picture's corner. Empty for a page at rest.
    pub moving: Rect,
}

impl Visit {
    /// The whole page, or one match of the options' selector. There is no picture of one that has no box.
    pub(super) fn capture(&mut self, part: usize) -> Answer<Option<Capture>> {
        let Some(mut capture) = self.shoot(part)? else { return Ok(None) };
        let mut is_doubtful = self.reading.may_move;
        for _ in 1..MAX_ATTEMPTS {
            let has_left = self.tab.page.navigations != self.read_at;
            if !(is_doubtful || has_left || self.ask_all("hasStirred", json!([]))?) {
                break;
            }
            self.settle(if has_left { "whole" } else { "rest" })?;
            let Some(again) = self.shoot(part)? else { return Ok(None) };
            capture = Capture { moving: self.difference(&capture, &again), ..again };
            is_doubtful = !capture.moving.is_empty();
            if !is_doubtful {
                break;
            }
        }
        for changes in PROBES {
            if !self.reading.is_restless || !self.ask_all("probe", json!([changes]))? {
                break;
            }
            if let Some(later) = self.shoot(part)? {
                capture.moving = capture.moving.union(self.difference(&capture, &later));
            }
        }
        Ok(Some(capture))
    }

    /// Whether the page or any of its frames says yes. One that has gone has changed, too.
    fn ask_all(&mut self, name: &str, args: serde_json::Value) -> Answer<bool> {
        let in_frames = self.tab.ask_frames(name, args.clone())?.contains(&true);
        match self.tab.ask::<bool>(name, args) {
            Err(Fault::Refused(_)) => Ok(true),
            answer => Ok(answer? || in_frames),
        }
    }

    fn area(&self, part: usize) -> Option<Rect> {
        let height = if self.page.is_drawing { self.viewport.height } else { self.reading.height as u32 };
        match self.page.subject() {
            Some(_) if self.page.setting.options.slides.is_some() => {
                self.reading.subjects.get(part).map(|slide| slide.rect())
            }
            Some(_) => self.reading.subjects.iter().map(|element| element.rect()).find(|rect| !rect.is_empty()),
            None => Some(Rect { x: 0, y: 0, width: self.viewport.width, height }),
        }
        .filter(|area| !area.is_empty())
    }

    fn shoot(&mut self, part: usize) -> Answer<Option<Capture>> {
        let Some(area) = self.area(part) else { return Ok(None) };
        let scale = self.viewport.scale;
        let device = |length: u32| (length as f32 * scale).round() as u32;
        check_size(&self.page.name, device(area.width), device(area.height))?;
        // A multiple of 100 CSS pixels is a whole number of device pixels at any usual ratio.
        let rows = (((BAND_PIXELS / device(area.width).max(1)) as f32 / scale) as u32 / 100).max(1) * 100;
        let mut picture = self.screenshot(Rect { height: area.height.min(rows), ..area })?;
        if area.height > rows {
            let first = std::mem::replace(&mut picture, Picture::filled(1, 1, [255; 3]));
            picture = Picture::filled(first.width(), device(area.height), [255; 3]);
            picture.paste(&first, 0, 0);
            for top in (rows..area.height).step_by(rows as usize) {
                let band = Rect { height: rows.min(area.height - top), ..area.moved(0, top as i32) };
                picture.paste(&self.screenshot(band)?, 0, device(top) as i32);
            }
        }
        self.add_far_frames(&mut picture, area)?;
        let boxes = self.reading.ignored.iter().flatten().map(|bounds| bounds.rect().moved(-area.x, -area.y));
        Ok(Some(Capture {
            picture,
            area,
            ignored: boxes.filter(|rect| !rect.is_empty()).collect(),
            moving: Rect::default(),
        }))
    }

    /// Paints in the frames that the picture of `area` lacks. Each is scrolled only just into view, so that what is fixed
    /// to the viewport does not lie over it.
    fn add_far_frames(&mut self, picture: &mut Picture, area: Rect) -> Answer<()> {
        let frames = self.reading.far_frames.iter().map(|frame| frame.rect());
        let frames: Vec<Rect> = frames.filter(|frame| frame.overlaps(area)).collect();
        for frame in &frames {
            self.tab.ask::<()>("peek", json!([frame.y + PEEK - self.viewport.height as i32]))?;
            let (shown, scale) = (frame.intersection(area), self.viewport.scale);
            let device = |length: i32| (length as f32 * scale).round() as i32;
            picture.paste(&self.screenshot(shown)?, device(shown.x - area.x), device(shown.y - area.y));
        }
        if frames.is_empty() { Ok(()) } else { self.tab.ask("peek", json!([0])) }
    }

    fn screenshot(&mut self, area: Rect) -> Answer<Picture> {
        let x = f64::from(area.x) + self.reading.overhang;
        let params = json!({
            "optimizeForSpeed": true,
            // Ours always paints beyond the viewport. Asking for that makes the page 1 by 1 for a moment.
            "captureBeyondViewport": !self.tab.browser().is_ours(),
            "clip": { "x": x, "y": area.y, "width": area.width, "height": area.height, "scale": 1 },
        });
        let reply = self.tab.call("Page.captureScreenshot", params)?;
        let png = BASE64_STANDARD.decode(text(&reply["data"])).map_err(|cause| Fault::Refused(cause.to_string()))?;
        drop(reply);
        Picture::decode(&png, "the capture").map_err(|cause| Fault::Refused(cause.to_string()))
    }

    /// The box around all that differs between two captures and is not ignored.
    fn difference(&self, one: &Capture, other: &Capture) -> Rect {
        let ignored = [&one.ignored[..], &other.ignored, &self.page.setting.options.ignore].concat();
        difference(&one.picture, &other.picture, self.viewport.scale, &ignored)
    }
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
