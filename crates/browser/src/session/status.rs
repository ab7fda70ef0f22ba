//! What our scripts report about a settled page.

use fidelis_core::layout::Bounds;
use serde::Deserialize;

/// The state of a settled page; see `read` in `scripts/main.js`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageStatus {
    pub height: f64,
    /// How far the page reaches to the left of its viewport.
    pub overhang: f64,
    pub scroll_width: Option<u32>,
    /// Whether the page is longer than its viewport, and a person cannot scroll to the rest.
    pub is_scroll_locked: bool,
    /// The stage of the steps in which something came and went, and how many milliseconds into it that was best seen.
    pub hold: Option<(String, u32)>,
    /// Why a Storybook does not show its story.
    pub story_failure: Option<String>,
    /// Whether a phone lays the page out wider than its screen, because no viewport tag says otherwise.
    pub lacks_viewport_tag: bool,
    /// The matches of the selector for the element or the slides.
    pub subjects: Vec<Bounds>,
    /// What the elements that match an ignored selector draw.
    pub ignored: Vec<Bounds>,
    /// The ignored selectors that match nothing.
    pub unmatched_ignores: Vec<String>,
    /// The page's address now, which a client-side router may have changed without loading another document.
    pub url: String,
    /// The APIs whose work was still running when we stopped waiting for it.
    pub unfinished_work: Vec<String>,
    /// The frames that are not painted until they are scrolled to.
    pub far_frames: Vec<Bounds>,
    /// Whether the `--wait-for` selector matches, or there is none.
    pub is_awaited_there: bool,
    /// Whether timers with a period under a second are still running.
    pub has_quick_timers: bool,
    /// Whether the page grew each time that it was scrolled to its end.
    pub is_endless: bool,
    /// Whether the page has something that runs in real time, such as a video or a worker.
    pub may_move: bool,
    pub issues: PageIssues,
    /// The keys of the slow repeating timers that kept changing the page.
    pub cycles: Vec<String>,
    /// Whether a script read the layout while fonts and pictures may still have been loading.
    pub measured_early: bool,
    /// Whether the page has a `srcset`, whose choice depends on what is cached.
    pub has_sized_pictures: bool,
    /// Whether the page used storage that only a new tab is free of.
    pub has_stored: bool,
    /// Whether resizing the tab gives the same pixels as loading the page at the new size.
    pub is_resizable: bool,
}

impl PageStatus {
    /// Merges in the status of one of the page's frames.
    pub fn add_frame(&mut self, frame: Self) {
        self.issues.add(frame.issues);
        self.has_quick_timers |= frame.has_quick_timers;
        self.may_move |= frame.may_move;
        self.has_stored |= frame.has_stored;
        self.has_sized_pictures |= frame.has_sized_pictures;
        self.unfinished_work.extend(frame.unfinished_work);
        self.cycles.extend(frame.cycles);
    }
}

/// The fonts and pictures that the page failed to draw; see `scripts/issues.js`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageIssues {
    pub failed_fonts: Vec<FailedFont>,
    pub lacking_fonts: Vec<String>,
    /// The characters that no font has.
    pub missing_glyphs: Vec<char>,
    pub broken_pictures: Vec<String>,
    /// The URLs of the pictures that are whole.
    pub decodable_pictures: Vec<String>,
    /// Sheets that are not for the screen.
    pub unused_sheets: Vec<String>,
}

/// A family that visible text asks for, and one of whose faces did not load.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FailedFont {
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
        self.decodable_pictures.extend(other.decodable_pictures);
        self.unused_sheets.extend(other.unused_sheets);
        self.missing_glyphs.extend(other.missing_glyphs);
    }
}
