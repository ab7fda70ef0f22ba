//! Finds the slides of a deck in one HTML file.

use std::sync::Arc;

use fidelis_core::error::Result;
use fidelis_core::result::{Rect, Size};
use fidelis_source::{Extent, Part};

use crate::chromium::BrowserResult;
use crate::session::{Page, Visit};

/// The viewport width, in CSS pixels, at which slides of a fixed size are drawn. Slides count as fixed if they have the
/// same width at [`OTHER_DECK_WIDTH`].
pub const DECK_WIDTH: u32 = 1920;
const OTHER_DECK_WIDTH: u32 = 1600;

/// The parts of a deck. Slides of a fixed size are like pictures, so that the other side is drawn at their width.
pub fn slides(page: &Arc<Page>) -> Result<Vec<Part>> {
    let measure = || {
        let mut last = None;
        [OTHER_DECK_WIDTH, DECK_WIDTH]
            .into_iter()
            .map(|width| {
                let visit = Visit::at(last.take(), page, page.viewport(width), false)?;
                Ok(last.insert(visit).status.subjects.iter().map(|slide| slide.rect()).collect())
            })
            .collect::<BrowserResult<Vec<Vec<Rect>>>>()
    };
    let measured = measure().map_err(|error| page.error(error))?;
    let first_shown = |slides: &Vec<Rect>| slides.iter().copied().find(|slide| !slide.is_empty());
    let scale = page.viewport(DECK_WIDTH).scale;
    let device = |length: u32| (length as f32 * scale).round() as u32;
    let extent = match (first_shown(&measured[0]), first_shown(&measured[1])) {
        (Some(narrow), Some(wide)) if narrow.width == wide.width => {
            Extent::Pixels { size: Size { width: device(wide.width), height: device(wide.height) }, scale: Some(scale) }
        }
        _ => Extent::Fluid,
    };
    // If the selector matches nothing, one part is still listed, so that drawing it reports the selector.
    Ok((1..=measured[1].len().max(1) as u32).map(|number| Part { page: Some(number), extent }).collect())
}
