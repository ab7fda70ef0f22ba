//! Has the browser draw an area of the page.

use base64::prelude::{BASE64_STANDARD, Engine};
use fidelis_core::picture::Picture;
use fidelis_core::result::Rect;
use serde_json::json;

use crate::chromium::{BrowserError, BrowserResult, text};
use crate::session::Visit;

/// How many CSS pixels of a cross-origin frame are scrolled into view, which makes the browser paint all of it.
const PEEK: i32 = 2;

pub fn screenshot(visit: &mut Visit, area: Rect) -> BrowserResult<Picture> {
    let x = f64::from(area.x) + visit.status.overhang;
    let params = json!({
        "optimizeForSpeed": true,
        // Our flags make the browser paint beyond the viewport. This option would shrink the page to 1 by 1 for a moment.
        "captureBeyondViewport": !visit.tab.browser().is_launched(),
        "clip": { "x": x, "y": area.y, "width": area.width, "height": area.height, "scale": 1 },
    });
    let reply = visit.tab.call("Page.captureScreenshot", params)?;
    let png = BASE64_STANDARD.decode(text(&reply["data"])).map_err(|cause| BrowserError::Refused(cause.to_string()))?;
    drop(reply);
    Picture::decode(&png, "the capture").map_err(|cause| BrowserError::Refused(cause.to_string()))
}

/// A screenshot of an area in a frame, which the browser may paint only while it is in the viewport. It is scrolled
/// only just into view, so that what is fixed to the viewport does not lie over it.
pub(super) fn peek_at(visit: &mut Visit, area: Rect) -> BrowserResult<Picture> {
    if !visit.status.far_frames.iter().any(|frame| frame.rect().overlaps(area)) {
        return screenshot(visit, area);
    }
    visit.tab.call_script::<()>("peek", json!([area.y + PEEK - visit.viewport.height as i32]))?;
    let picture = screenshot(visit, area)?;
    visit.tab.call_script::<()>("peek", json!([]))?;
    Ok(picture)
}
