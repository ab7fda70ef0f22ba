//! A problem on a page, before it is tied to a side and a file name.

use fidelis_core::result::{ProblemKind, Severity};

/// Something on a page that is not drawn as its author saw it.
#[derive(Clone, PartialEq)]
pub(super) struct Flaw {
    pub kind: ProblemKind,
    pub severity: Severity,
    pub what: String,
}

impl Flaw {
    pub(super) fn spoiling(kind: ProblemKind, what: impl Into<String>) -> Self {
        Self { kind, severity: Severity::Spoils, what: what.into() }
    }

    pub(super) fn warning(kind: ProblemKind, what: impl Into<String>) -> Self {
        Self { kind, severity: Severity::Warning, what: what.into() }
    }
}
