//! The plain types that are reported and stored.

mod comparison;
mod finding;
#[cfg(feature = "cli")]
pub(crate) mod groups;
#[cfg(feature = "cli")]
pub(crate) mod measurements;
mod problem;
mod rect;
#[cfg(feature = "cli")]
pub(crate) mod round;
#[cfg(feature = "cli")]
pub(crate) mod run;
#[cfg(feature = "cli")]
pub(crate) mod scoreboard;

pub use comparison::{Comparison, Rule, Verdict, View};
pub(crate) use finding::CLASS;
pub use finding::{Cause, Declaration, Finding, FindingKind, Gain, Property};
pub use problem::{Problem, ProblemKind, Severity, Side};
pub use rect::{Rect, Size};

/// The `version` of every JSON result. Fields are added under the same version, and never changed or removed.
pub(crate) const VERSION: u32 = 1;
