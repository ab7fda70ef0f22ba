//! What the user can say about a comparison.

use std::path::PathBuf;
use std::time::SystemTime;

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{Rule, View};
use fidelis_source::step::Step;
use fidelis_source::{RenderOptions, SCALES};
use schemars::JsonSchema;
use serde::Deserialize;
use smart_default::SmartDefault;

use super::forgive::Forgive;

/// The widest view, in CSS pixels: twice an 8K screen.
const MAX_WIDTH: u32 = 16_384;

/// The most widths in one comparison.
const MAX_WIDTHS: usize = 2_000;

/// The largest shift that can be forgiven, in CSS pixels. Past it, letters stand in for their neighbours.
const MAX_SHIFT: u32 = 8;

/// The budget of trials. It is enough to search the likeliest rules for one or two mistakes.
const DEFAULT_TRIALS: u32 = 800;

/// How two sources are compared. Start from the default and set fields.
#[derive(Clone, Debug, PartialEq, SmartDefault, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Options {
    /// How both sides are drawn.
    #[serde(skip)]
    pub render: RenderOptions,
    /// The highest score that passes: percent of visible content that differs.
    #[default(2.0)]
    #[schemars(extend("x-value" = "PERCENT"))]
    pub threshold: f64,
    /// The largest shift that is forgiven, in CSS pixels.
    #[default(1)]
    #[schemars(extend("x-value" = "PX"))]
    pub shift: u32,
    /// How a view's differences become its verdict.
    #[schemars(extend("x-value" = "RULE"))]
    pub rule: Rule,
    /// What cannot be had: `fonts`, `pictures` or both. Text is then judged by its words, place, size, weight and colour, and
    /// a picture or icon by its box and its presence.
    #[schemars(with = "serde_json::Value", extend("x-value" = "LIST", "type" = ["string", "array"]))]
    pub forgive: Forgive,
    /// Compare only as much as a screenshot shows, or between two pages only the viewport.
    pub first_screen: bool,
    /// Go on even though a font, picture or stylesheet of the reference is missing.
    #[schemars(extend("x-scope" = "draw"))]
    pub accept_problems: bool,
    /// The ids of problems to go on in spite of, such as `image:/logo.png`. Any other still spoils its view.
    #[schemars(extend("x-flag" = "accept-problem", "x-value" = "ID", "x-scope" = "draw"))]
    pub accepted_problems: Vec<String>,
    /// The folder for diff pictures. The command uses `fidelis-out`; otherwise nothing is written without one.
    #[schemars(extend("x-value" = "DIR", "x-scope" = "run"))]
    pub out: Option<PathBuf>,
    /// Stop at the first view that fails.
    #[schemars(extend("x-scope" = "run"))]
    pub fail_fast: bool,
    /// How many CSS edits may be tried in a candidate page, to find those that help. With 0, none are.
    #[default(DEFAULT_TRIALS)]
    #[schemars(extend("x-value" = "N", "x-scope" = "run"))]
    pub trials: u32,
    /// Give only the verdict, the score and the diff picture: no distance, findings or reading.
    #[schemars(extend("x-scope" = "run"))]
    pub verdict_only: bool,
    /// Say what differs. Without findings, the score and the distance come sooner.
    #[doc(hidden)]
    #[default(true)]
    #[serde(rename = "findings")]
    #[schemars(extend("x-flag" = false, "x-scope" = "run"))]
    pub explain: bool,
    /// Write the pictures of both sides to `out` too.
    #[doc(hidden)]
    #[schemars(extend("x-flag" = false, "x-scope" = "run"))]
    pub keep_pictures: bool,

    /// Widths to try before the others.
    #[doc(hidden)]
    #[serde(skip)]
    pub first: Vec<u32>,
    /// Whether a sweep of many widths ends after its first, middle and last, if one of those fails.
    #[doc(hidden)]
    #[serde(skip)]
    pub stops_after_sample: bool,
    /// Widths that were added for this candidate alone. The sample leaves them out, so that it is the same in every check.
    #[doc(hidden)]
    #[serde(skip)]
    pub probes: Vec<u32>,
    /// Views that passed before, and would be the same now. Outside the sample they are not drawn again.
    #[doc(hidden)]
    #[serde(skip)]
    pub known: Vec<View>,
    /// A folder in which the reference's renders are kept, by content and settings.
    #[doc(hidden)]
    #[serde(skip)]
    pub cache: Option<PathBuf>,
    /// Pictures in `out` from before this time are stale. By default, from before the run.
    #[doc(hidden)]
    #[serde(skip)]
    pub since: Option<SystemTime>,
    /// Whether views get a fingerprint.
    #[doc(hidden)]
    #[serde(skip)]
    pub fingerprint: bool,
    /// Set in one of several modes of a page. Only rules whose selector or media query has one of these are edited, since
    /// any other would change the other modes too.
    #[doc(hidden)]
    #[serde(skip)]
    pub mode_marks: Option<Vec<String>>,
    /// Whether the candidate is examined for shortcuts.
    #[doc(hidden)]
    #[default(true)]
    #[serde(skip)]
    pub finds_shortcuts: bool,
}

#[doc(hidden)]
impl Options {
    pub fn wants_findings(&self) -> bool {
        self.explain && !self.verdict_only
    }

    /// Refuses values that are out of range, naming the first.
    pub fn validate(&self) -> Result<()> {
        self.fault().map_or(Ok(()), |(_, message)| Err(Error::Usage(message)))
    }

    /// The key of the first option that is out of range, and what to do about it.
    pub fn fault(&self) -> Option<(&'static str, String)> {
        let render = &self.render;
        let is_size = |pixels: &u32| (1..=MAX_WIDTH).contains(pixels);
        let no_folder = |folder: &PathBuf| format!("{} is not a folder; check the path", folder.display());
        Some(if !(0.0..=100.0).contains(&self.threshold) {
            ("threshold", format!("threshold {} is no percentage; give 0 to 100", self.threshold))
        } else if self.shift > MAX_SHIFT {
            ("shift", format!("shift {} is too large; give 0 to {MAX_SHIFT} pixels", self.shift))
        } else if let Some(width) = render.widths.iter().find(|width| !is_size(width)) {
            ("widths", format!("width {width} is out of range; give 1 to {MAX_WIDTH} pixels"))
        } else if render.widths.len() > MAX_WIDTHS {
            ("widths", format!("{} widths are too many; give at most {MAX_WIDTHS}", render.widths.len()))
        } else if !is_size(&render.height) {
            ("height", format!("height {} is out of range; give 1 to {MAX_WIDTH} pixels", render.height))
        } else if let Some(scale) = render.scale.filter(|scale| !SCALES.contains(scale)) {
            ("scale", format!("scale {scale} is out of range; give {} to {}", SCALES.start(), SCALES.end()))
        } else if render.timeout.is_zero() {
            ("timeout", "a timeout of 0 leaves no time to draw; give some seconds".into())
        } else if !is_language_tag(&render.locale) {
            ("locale", format!("{:?} is no locale; give a tag such as de or de-CH", render.locale))
        } else if render.element.is_some() && render.slides.is_some() {
            ("slides", "`element` and `slides` cannot be used together; give one of them".into())
        } else if let Some(folder) = render.fonts.iter().find(|folder| !folder.is_dir()) {
            ("fonts", no_folder(folder))
        } else if let Some(folder) = render.root.as_ref().filter(|folder| !folder.is_dir()) {
            ("root", no_folder(folder))
        } else {
            ("steps", render.steps.iter().find_map(|line| line.parse::<Step>().err())?)
        })
    }
}

fn is_language_tag(tag: &str) -> bool {
    let is_part = |part: &str| (1..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    tag.split('-').all(is_part) && tag.split('-').next().is_some_and(|language| (2..=3).contains(&language.len()))
}
