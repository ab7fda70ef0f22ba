//! The names of the files and folders in a suite.

/// The settings, which the owner writes.
pub(crate) const SETTINGS_FILE: &str = "fidelis.toml";
/// Checksums of the files that decide a verdict.
pub(crate) const LOCK_FILE: &str = "fidelis.lock";
/// The instructions for a builder.
pub(crate) const TASK_FILE: &str = "LOOP.md";
/// The file in which a builder says that the check is wrong. It lies in the builder's workspace.
pub(crate) const DISPUTE_FILE: &str = "DISPUTE.md";

/// The references.
pub(crate) const CORPUS: &str = "corpus";
/// The references that `record` and `approve` write.
pub(crate) const RECORDINGS: &str = "recordings";
/// The references and widths that the check does not show.
pub(crate) const HOLDOUT: &str = "holdout";
/// The recorded ceilings.
pub(crate) const BASELINES: &str = "baselines";
/// What a builder works from, a folder a case.
pub(crate) const MATERIALS: &str = "materials";
/// Screenshots of a reference, within a case's materials and within the holdout.
pub(crate) const SCREENSHOTS: &str = "screenshots";
/// Diff pictures, reports and the output of converters.
pub(crate) const OUT: &str = "fidelis-out";
/// The history and cached results.
pub(crate) const STATE: &str = ".fidelis";
