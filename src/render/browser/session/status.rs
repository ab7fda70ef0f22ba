//! What our scripts report about a settled page.

use serde::Deserialize;

use crate::render::layout::Bounds;

/// What a page at rest says of itself; see `read` in `scripts/main.js`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PageStatus {
    pub height: f64,
    /// How far the page reaches to the left of its viewport.
    pub overhang: f64,
    pub scroll_width: Option<u32>,
    /// The matches of the selector for the element or the slides.
    pub subjects: Vec<Bounds>,
    /// The matches of each selector that is ignored.
    pub ignored: Vec<Vec<Bounds>>,
    /// The frames that are not painted until they are scrolled to.
    pub far_frames: Vec<Bounds>,
    pub is_awaited_there: bool,
    /// Whether quick timers still run.
    pub is_restless: bool,
    /// Whether it grew each time that it was scrolled to its end.
    pub is_endless: bool,
    /// Whether it holds something that our clock does not govern.
    pub may_move: bool,
    pub issues: PageIssues,
    pub cycles: Vec<String>,
    pub measured_early: bool,
    pub has_sized_pictures: bool,
    pub has_stored: bool,
    pub is_resizable: bool,
}

impl PageStatus {
    /// Merges in the status of one of the page's frames.
    pub(crate) fn add_frame(&mut self, frame: Self) {
        self.issues.add(frame.issues);
        self.is_restless |= frame.is_restless;
        self.may_move |= frame.may_move;
        self.has_stored |= frame.has_stored;
        self.has_sized_pictures |= frame.has_sized_pictures;
        self.cycles.extend(frame.cycles);
    }
}

/// What the page found wrong with itself; see `scripts/issues.js`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PageIssues {
    pub failed_fonts: Vec<FailedFont>,
    pub lacking_fonts: Vec<String>,
    pub lacks_characters: bool,
    pub broken_pictures: Vec<String>,
    /// Sheets that are not for the screen.
    pub unused_sheets: Vec<String>,
}

/// A family that visible text asks for, and one of whose faces did not load.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FailedFont {
    pub family: String,
    /// Its sources, as far as the page may read them.
    pub urls: Vec<String>,
    /// Whether its rules name only installed fonts, and so no file.
    pub is_local: bool,
}

impl PageIssues {
    /// Adds those of a frame.
    fn add(&mut self, other: Self) {
        self.failed_fonts.extend(other.failed_fonts);
        self.lacking_fonts.extend(other.lacking_fonts);
        self.broken_pictures.extend(other.broken_pictures);
        self.unused_sheets.extend(other.unused_sheets);
        self.lacks_characters |= other.lacks_characters;
    }
}
