//! Causes of difference, located and described.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Rect;
use crate::secrets::Secrets;

/// One cause of difference in one view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Finding {
    /// What sort of mistake it is.
    pub kind: FindingKind,
    /// When to work on it. A document's findings have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage: Option<Stage>,
    /// Where it is in the candidate; for something missing, where it belongs.
    #[serde(rename = "box")]
    pub rect: Rect,
    /// The same place in the reference.
    #[serde(default, rename = "reference_box")]
    pub home: Rect,
    /// A selector that matches the candidate's element and no other, when the candidate is a page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
    /// The box that must be scrolled to see it. Its places are then those in the view's pictures, which show the
    /// whole content of that box below the page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// The start of that element's text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// How far too far right it is: candidate minus reference, in CSS pixels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dx: Option<i32>,
    /// How far too low it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dy: Option<i32>,
    /// How much too wide it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dw: Option<i32>,
    /// How much too tall it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dh: Option<i32>,
    /// Whether everything below is pushed along with it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub onward: bool,
    /// The reference's value, where known. Colours are `#rrggbb`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    /// The candidate's value, where known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
    /// The CSS properties to change, all together.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub properties: Vec<Property>,
    /// What changing them achieved in a trial.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gain: Option<Gain>,
    /// In a document, what an importer's author would fix once, such as `bullets are lost`. A corpus is summed up by these.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// Whether all findings of its group have one cause, on whichever page they are.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub recurring: bool,
    /// Whether it is about a font that is not installed, or has the metrics of the one drawn. No edit of the candidate
    /// removes it, so it comes last.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub forgivable: bool,
    /// Its part of the view's difference, from 0 to 1.
    pub share: f64,
    /// All of this in one line.
    pub message: String,
}

/// The sort of mistake that a [`Finding`] describes.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FindingKind {
    /// The same thing in another place.
    Moved,
    /// The same thing in another size.
    Resized,
    /// The same shape in another colour.
    Color,
    /// Other words, or other line breaks.
    Text,
    /// The same words in another face, weight or size.
    Font,
    /// In the reference only.
    Missing,
    /// In the candidate only.
    Extra,
    /// None of the others fits.
    #[default]
    Changed,
}

/// The steps in which a candidate is best mended, in their order. Each may remove findings of the later ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Stage {
    /// Words, icons and pictures that are missing, extra or other. No CSS mends these.
    Content,
    /// Type, colours, fills, borders, corners and shadows.
    Style,
    /// What stands in which row or column.
    Arrangement,
    /// Gaps, sizes and line breaks.
    Spacing,
    /// Pixels that differ for no reason that was found.
    Other,
}

/// The name of the [`Property`] that stands for an element's classes.
pub const CLASS: &str = "class";

/// A CSS property whose value is at fault.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Property {
    /// Its name, such as `margin-top`. With the name `class`, the element has the classes in `actual` in place of those
    /// in `expected`, and `rule` is the line of markup that gives them, if that was found.
    pub name: String,
    /// The candidate's element that has it: the finding's own, or a neighbour or parent that pushes it.
    pub selector: String,
    /// The value that it should have: the reference's, or one worked out from the pictures.
    pub expected: String,
    /// Its value in the candidate.
    pub actual: String,
    /// The rule to edit. There is none when a new rule for `selector` is needed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<Declaration>,
    /// The declaration to write in that rule, in place of its `text`, such as `margin: 12px 0`. It is empty if
    /// the declaration is to be removed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replacement: Option<String>,
    /// Whether a trial showed that this edit brings the page closer. One that was not tried is a guess.
    #[serde(default)]
    pub verified: bool,
}

/// What an edit did to the distance in a trial, after the edits of the causes before it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Gain {
    /// The mean distance without the edit.
    pub before: f64,
    /// The mean distance with it.
    pub after: f64,
    /// The widths at which it was tried.
    pub widths: Vec<u32>,
    /// The number of other causes whose edits were tried together with it. The distances are then those of all.
    #[serde(default)]
    pub together: u32,
}

/// The place in the candidate's CSS that sets a property.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Declaration {
    /// The rule's selector, or `style attribute`.
    pub selector: String,
    /// The declaration as written, such as `margin: 16px 0`. It is empty when the rule lacks the property.
    pub text: String,
    /// The stylesheet or page, or the source that its source map names: a path from the working folder, or a URL.
    pub file: String,
    /// The line in that file, from 1.
    pub line: u32,
    /// The media query around the rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub media: Option<String>,
}

/// One cause across all the views that show it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Cause {
    /// A key that stays the same from run to run for as long as the same thing is wrong.
    pub id: String,
    /// The finding in the view where it costs most.
    pub finding: Finding,
    /// The indices of the views that show it, that view first.
    pub views: Vec<usize>,
    /// Each finding that shows it, as the index of its view and its own index there. The costliest is first.
    #[serde(default)]
    pub findings: Vec<(usize, usize)>,
    /// Its part of the difference over all views, from 0 to 1.
    pub share: f64,
    /// One line, with the range of widths or pages and how its values change over it.
    pub message: String,
    /// A small picture of reference, candidate and diff side by side. The first few causes have one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub picture: Option<PathBuf>,
    /// The picture or icon that is missing or other, cut out of the reference, for those causes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cut_out: Option<PathBuf>,
}

#[doc(hidden)]
impl Finding {
    /// What findings are sorted by. Content comes first, and then the edits that were tried, in their order. The rest go by
    /// their stage, with gaps from the top and all else by its `share`. What is slight comes last.
    pub fn rank(&self, share: f64) -> (u8, i64, Option<Stage>, i64) {
        const SLIGHT: f64 = 0.015;
        let is_slight = share < SLIGHT && self.stage.is_some() && self.gain.is_none();
        let is_by_place = self.stage == Some(Stage::Spacing) && !is_slight;
        let class = match self.gain {
            Some(_) => 1,
            None if self.forgivable => 4,
            None if is_slight => 3,
            None => 2 * u8::from(self.stage != Some(Stage::Content)),
        };
        let before = self.gain.as_ref().map_or(0, |gain| (-1e4 * gain.before) as i64);
        (
            class,
            before,
            self.stage.filter(|_| !is_slight),
            if is_by_place { self.home.y.into() } else { (-1e6 * share) as i64 },
        )
    }

    /// Whether it is about a picture or an icon of the reference that the candidate does not show.
    pub fn lacks_picture(&self) -> bool {
        self.stage == Some(Stage::Content)
            && matches!(self.kind, FindingKind::Missing | FindingKind::Changed)
            && self.expected.is_none()
            && self.gain.is_none()
    }

    pub fn redact(&mut self, secrets: &Secrets) {
        let mut texts = vec![&mut self.message];
        texts.extend([&mut self.text, &mut self.expected, &mut self.actual].into_iter().flatten());
        for Property { expected, actual, rule, replacement, .. } in &mut self.properties {
            texts.extend([expected, actual].into_iter().chain(replacement));
            texts.extend(rule.iter_mut().flat_map(|rule| [&mut rule.text, &mut rule.file]));
        }
        texts.into_iter().for_each(|text| *text = secrets.redact(text));
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}
