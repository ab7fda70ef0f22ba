//! Ways to look like the reference without being built like it, and the reward that they lower.

use serde::{Deserialize, Serialize};

/// The share of a view that a shortcut may cover for free, as a logo or a caption in a picture does.
const FREE_SHARE: f64 = 0.08;

/// What each further part of the view costs, as a multiple of that part. A third of it leaves a quarter of the reward.
const PENALTY: f64 = 3.0;

/// What a shortcut leaves of the reward at least, so that candidates which all take one can still be ranked.
const MIN_KEPT: f64 = 0.1;

/// A way in which the candidate avoids the work. It lowers the reward, and never the distance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Shortcut {
    /// Which way it is.
    pub kind: ShortcutKind,
    /// The part of the view's content that it covers, from 0 to 1.
    pub share: f64,
    /// How many letters of the reference it shows without having them as text, if it is about those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub letters: Option<u32>,
    /// The candidate's page, if it is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line of the element in that file, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// What was seen and what to do instead, in one line.
    pub message: String,
}

/// The sort of a [`Shortcut`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ShortcutKind {
    /// A picture or a canvas shows the reference's text or shapes.
    Pasted,
    /// Paths or boxes draw the outlines of its letters.
    Traced,
    /// Another document shows it, in a frame.
    Framed,
    /// Each text is placed by its coordinates, although the reference is no slide or drawing.
    Pinned,
    /// Other words stand in for the reference's.
    Filler,
    /// The reference's words are there, and cannot be seen.
    Hidden,
}

#[doc(hidden)]
impl Shortcut {
    pub fn new(kind: ShortcutKind, share: f32, message: String) -> Self {
        let share = (f64::from(share) * 1e4).round() / 1e4;
        Self { kind, share, letters: None, file: None, line: None, message }
    }

    /// The part of the reward that it leaves.
    pub fn kept(&self) -> f64 {
        (1.0 - PENALTY * (self.share - FREE_SHARE)).clamp(MIN_KEPT, 1.0)
    }
}
