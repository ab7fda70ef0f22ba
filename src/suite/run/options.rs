//! What is asked of a run, and of one measurement within it.

use std::path::PathBuf;

use fidelis_core::result::View;
use serde::{Deserialize, Serialize};

use crate::result::run::Shard;

/// The environment variable that makes every check draw all its views.
const DRAW_ALL: &str = "FIDELIS_DRAW_ALL";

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
    pub coverage: Coverage,
}

/// How much a check draws. The verdict is the same for all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Coverage {
    /// A case that fails at one of a few widths leaves the rest waiting.
    ForAdvice,
    /// Every view gets its result.
    #[default]
    EveryView,
    /// The same, and a view is drawn even if its result is known.
    DrawAll,
}

impl CheckOptions {
    pub(super) fn may_skip_drawing(&self) -> bool {
        self.coverage != Coverage::DrawAll
            && !self.keep_pictures
            && std::env::var_os(DRAW_ALL).is_none_or(|value| value.is_empty())
    }

    pub(super) fn stops_after_sample(&self) -> bool {
        self.coverage == Coverage::ForAdvice
            && self.may_skip_drawing()
            && !self.baseline
            && !self.fail_fast
            && self.shard.is_none()
    }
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
    pub stops_after_sample: bool,
    /// Whether a page whose DOM is that of its recording passes without being drawn.
    pub trusts_dom: bool,
    /// Views that passed before, and would be the same now.
    pub known: Vec<View>,
    /// The folder for pictures. Without one, there are no findings either.
    pub out: Option<PathBuf>,
}
