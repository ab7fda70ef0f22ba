//! What the user can say about a comparison.

use std::path::PathBuf;
use std::time::SystemTime;

use crate::error::{Error, Result};
use crate::render::{RenderOptions, SCALES};
use crate::result::Rule;

/// The widest view, in CSS pixels: twice an 8K screen.
const MAX_WIDTH: u32 = 16_384;

/// The most widths in one comparison.
const MAX_WIDTHS: usize = 2_000;

/// The largest shift that can be forgiven, in CSS pixels. Past it, letters stand in for their neighbours.
const MAX_SHIFT: u32 = 8;

/// The budget of trials. It is enough to search the likeliest rules for one or two mistakes.
const DEFAULT_TRIALS: u32 = 400;

/// How two sources are compared. Start from [`Options::default`] and set fields.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// How both sides are drawn.
    pub render: RenderOptions,
    /// The highest score that passes, in percent.
    pub threshold: f64,
    /// The largest shift that is forgiven, in CSS pixels.
    pub shift: u32,
    /// How a view's differences become its verdict.
    pub rule: Rule,
    /// Whether to compare only as much as a screenshot shows, or between two pages only the viewport.
    pub first_screen: bool,
    /// Whether to measure even against a reference that a problem spoils.
    pub accept_problems: bool,
    /// The [ids](crate::Problem::id) of problems to measure in spite of. Any other problem still spoils its view.
    pub accepted_problems: Vec<String>,
    /// The folder for diff pictures. Without one, nothing is written.
    pub out: Option<PathBuf>,
    /// Whether to stop at the first view that fails.
    pub fail_fast: bool,
    /// How many edits may be tried in the candidate, if it is a web page, to find those that help. With 0, none are.
    pub trials: u32,
    /// Set when the edits are for writing: the folder whose files may be edited.
    pub(crate) fix_within: Option<PathBuf>,
    /// Whether both sides' pictures go to `out` too, for a report.
    pub(crate) keep_pictures: bool,
    /// Widths to try before the others.
    pub(crate) first: Vec<u32>,
    /// A folder in which the reference's renders are kept, by content and settings.
    pub(crate) cache: Option<PathBuf>,
    /// Whether views get findings. Without them a verdict comes sooner.
    pub(crate) explain: bool,
    /// Pictures in `out` from before this time are stale. By default, from before the run.
    pub(crate) since: Option<SystemTime>,
    /// Whether views get a fingerprint.
    pub(crate) fingerprint: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            render: RenderOptions::default(),
            threshold: 2.0,
            shift: 1,
            rule: Rule::default(),
            first_screen: false,
            accept_problems: false,
            accepted_problems: Vec::new(),
            out: None,
            fail_fast: false,
            trials: DEFAULT_TRIALS,
            fix_within: None,
            keep_pictures: false,
            first: Vec::new(),
            cache: None,
            explain: true,
            since: None,
            fingerprint: false,
        }
    }
}

impl Options {
    /// Refuses values that are out of range, naming the first.
    pub(crate) fn validate(&self) -> Result<()> {
        let render = &self.render;
        let is_size = |pixels: &u32| (1..=MAX_WIDTH).contains(pixels);
        let fault = if !(0.0..=100.0).contains(&self.threshold) {
            format!("threshold {} is no percentage; give 0 to 100", self.threshold)
        } else if self.shift > MAX_SHIFT {
            format!("shift {} is too large; give 0 to {MAX_SHIFT} pixels", self.shift)
        } else if let Some(width) = render.widths.iter().find(|width| !is_size(width)) {
            format!("width {width} is out of range; give 1 to {MAX_WIDTH} pixels")
        } else if render.widths.len() > MAX_WIDTHS {
            format!("{} widths are too many; give at most {MAX_WIDTHS}", render.widths.len())
        } else if !is_size(&render.height) {
            format!("height {} is out of range; give 1 to {MAX_WIDTH} pixels", render.height)
        } else if let Some(scale) = render.scale.filter(|scale| !SCALES.contains(scale)) {
            format!("scale {scale} is out of range; give {} to {}", SCALES.start(), SCALES.end())
        } else if render.timeout.is_zero() {
            "a timeout of 0 leaves no time to draw; give some seconds".to_owned()
        } else if let Some(folder) = render.fonts.iter().chain(&render.root).find(|folder| !folder.is_dir()) {
            format!("{} is not a folder; check the path", folder.display())
        } else if let Some(fault) = faulty_step(&render.steps) {
            fault
        } else {
            return Ok(());
        };
        Err(Error::Usage(fault))
    }
}

#[cfg(feature = "browser")]
fn faulty_step(steps: &[String]) -> Option<String> {
    steps.iter().find_map(|line| line.parse::<crate::render::step::Step>().err())
}

#[cfg(not(feature = "browser"))]
fn faulty_step(steps: &[String]) -> Option<String> {
    (!steps.is_empty()).then(|| "steps need a build of fidelis with the cargo feature `browser`".into())
}
