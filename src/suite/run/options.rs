//! What is asked of a run, and of one measurement within it.

use std::path::PathBuf;

use crate::result::run::Shard;

/// How a suite is checked.
#[derive(Clone, Debug, Default)]
pub(crate) struct CheckOptions {
    /// Names, globs or tags of the cases to check. When empty, all.
    pub cases: Vec<String>,
    /// Whether cases are compared with their ceilings instead of the threshold.
    pub baseline: bool,
    /// Whether to stop at the first failure, trying first what was worst last time.
    pub fail_fast: bool,
    /// The part of the cases to check.
    pub shard: Option<Shard>,
    /// How many cases are measured at once. By default one a core.
    pub jobs: Option<usize>,
    /// Whether both sides' pictures are kept, for a report.
    pub keep_pictures: bool,
    /// Whether to keep what converters wrote in a run that was interrupted.
    pub resume: bool,
    /// Whether to ignore cached results.
    pub fresh: bool,
    /// The budget of trials for each case, unless it is the default.
    pub trials: Option<u32>,
    /// Whether the run goes into the history.
    pub record: bool,
    /// Whether the pages of recorded cases that fail are kept, so that `approve` can accept them.
    pub keep_drafts: bool,
}

/// How one case is measured.
#[derive(Default)]
pub(super) struct MeasureOptions {
    /// Whether to add widths to the fixed ones.
    pub probes: bool,
    /// Whether to measure the held-back widths in place of the fixed ones, and leave no trace in any cache.
    pub holdout: bool,
    pub fail_fast: bool,
    /// The widths to try first.
    pub first: Vec<u32>,
    /// The folder for pictures. Without one, there are no findings either.
    pub out: Option<PathBuf>,
}
