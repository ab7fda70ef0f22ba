//! The plain types that are reported and stored.

mod comparison;
mod finding;
pub mod measurements;
mod problem;
mod rect;
mod shortcut;

pub use comparison::{Comparison, Forgiven, Rule, Verdict, View};
pub use finding::{CLASS, Cause, Declaration, Finding, FindingKind, Gain, Property, Stage};
pub use problem::{Problem, ProblemKind, Severity, Side};
pub use rect::{Rect, Size};
pub use shortcut::{Shortcut, ShortcutKind};

/// The `version` of every JSON result. Fields are added under the same version, and never changed or removed.
pub const VERSION: u32 = 1;
