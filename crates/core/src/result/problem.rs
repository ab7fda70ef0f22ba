//! Reasons to doubt a measurement.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::secrets::{Secrets, redact};

/// A reason to doubt the measurement itself, such as a font that did not load.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Problem {
    /// Where it arose.
    pub side: Side,
    /// What went wrong.
    pub kind: ProblemKind,
    /// Whether something that would have been drawn is missing.
    pub severity: Severity,
    /// One line that names the thing and the cause.
    pub message: String,
    /// Names the problem in the same way in every run, such as `image:/img/logo.png`, so that it can be accepted.
    /// Only a problem that spoils a side has one, and keeps it when accepted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
}

/// One of the two sources, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Side {
    /// The right answer.
    Reference,
    /// The attempt.
    Candidate,
    /// Both alike.
    Both,
}

/// What a [`Problem`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ProblemKind {
    /// A font did not load, or another was drawn in its place.
    Font,
    /// No font has a glyph for some characters, so different texts would look the same.
    Glyph,
    /// A picture did not load or decode.
    Image,
    /// A stylesheet did not load.
    Stylesheet,
    /// A script did not load, or threw.
    Script,
    /// The document or another request got an HTTP error, or no answer.
    Http,
    /// Nothing was drawn.
    Blank,
    /// The page kept changing.
    Unsettled,
    /// The view ran out of time.
    Timeout,
    /// The renderer crashed.
    Crash,
    /// A selector that the options name matches nothing.
    Selector,
    /// The sizes suggest that the two sides are not meant to be compared as they are.
    Size,
    /// The renderer cannot draw some content, or is known to draw it differently from the original program.
    Renderer,
    /// A converter failed.
    Converter,
    /// The browser or the fonts are not those that were recorded.
    Environment,
    /// The page that was drawn is at another address than the one asked for.
    Redirect,
    /// A step could not be taken, such as a click on an element that is not there.
    Step,
    /// The text of a picture could not be read.
    Reading,
}

/// How much a [`Problem`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// Something that would have been drawn is missing. In the reference, nothing can be measured.
    Spoils,
    /// Worth knowing; the measurement stands.
    Warning,
}

/// What follows the names of the families in the warning that they are not installed.
const NOT_INSTALLED: &str = " not installed, so another font is drawn; install it or pass --fonts DIR";

#[doc(hidden)]
impl Problem {
    /// A problem whose id comes from its message, without the advice. Prefer to name its subject with [`Self::about`].
    pub fn spoiling(side: Side, kind: ProblemKind, message: impl Into<String>) -> Self {
        let message = message.into();
        let subject = message.split(';').next().unwrap_or_default().to_owned();
        Self { side, kind, severity: Severity::Spoils, message, id: None }.about(&subject)
    }

    pub fn warning(side: Side, kind: ProblemKind, message: impl Into<String>) -> Self {
        Self { side, kind, severity: Severity::Warning, message: message.into(), id: None }
    }

    /// Makes the id from a subject that does not depend on the cause, the working folder or the run.
    pub fn about(self, subject: &str) -> Self {
        Self { id: Some(format!("{}:{subject}", format!("{:?}", self.kind).to_lowercase())), ..self }
    }

    /// The warning for font families that the system lacks. Its words are the same on either side, so the two merge.
    pub fn fonts_not_installed(side: Side, families: &[&str]) -> Self {
        let verb = if families.len() == 1 { "is" } else { "are" };
        Self::warning(side, ProblemKind::Font, format!("{} {verb}{NOT_INSTALLED}", families.join(", ")))
    }

    /// The families that this warning is about, if [`Self::fonts_not_installed`] made it.
    pub fn families_not_installed(&self) -> Option<Vec<&str>> {
        let (families, _verb) = self.message.strip_suffix(NOT_INSTALLED)?.rsplit_once(' ')?;
        Some(families.split(", ").collect())
    }

    /// Whether a candidate that this spoils fails whatever its pixels show.
    pub fn is_disqualifying(&self) -> bool {
        matches!(self.kind, ProblemKind::Unsettled | ProblemKind::Selector | ProblemKind::Step)
    }

    /// Whether a candidate that this spoils cannot pass until it is accepted, since a part of it was not compared.
    pub fn hides_content(&self) -> bool {
        matches!(self.kind, ProblemKind::Glyph | ProblemKind::Size | ProblemKind::Renderer)
    }

    /// Whether a reference can be measured in spite of this. After the other kinds there is no right picture.
    pub fn is_acceptable(&self) -> bool {
        !matches!(self.kind, ProblemKind::Timeout | ProblemKind::Crash | ProblemKind::Selector | ProblemKind::Step)
    }

    pub fn redact(&mut self, secrets: &Secrets) {
        [&mut self.message].into_iter().chain(&mut self.id).for_each(|text| *text = secrets.redact(text));
    }

    /// Whether its id is among those that were accepted, which may have been written with a secret or without.
    pub fn is_among(&self, accepted: &[String]) -> bool {
        self.id.as_ref().is_some_and(|id| accepted.iter().any(|other| redact(other) == redact(id)))
    }

    pub fn spoils(&self) -> bool {
        self.severity == Severity::Spoils
    }
}

impl fmt::Display for Side {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Reference => "reference",
            Self::Candidate => "candidate",
            Self::Both => "both sides",
        })
    }
}
