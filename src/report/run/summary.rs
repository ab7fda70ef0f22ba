//! The terminal text of a run of any kind.

use fidelis_core::terminal;

use super::{check, holdout, selftest, versus};
use crate::result::run::{Run, RunKind};

/// What `check`, `selftest` and `holdout` print: about 30 lines, the verdict last.
pub(crate) fn brief(run: &Run) -> Vec<String> {
    lines(run, false)
}

/// [`brief`], or with `all` the same with nothing left out.
pub(crate) fn lines(run: &Run, all: bool) -> Vec<String> {
    let mut lines = terminal::problems(&run.problems, usize::MAX);
    match (run.kind, &run.holdout) {
        _ if let Some(both) = &run.versus => lines.extend(versus::lines(run, both, all)),
        (RunKind::Selftest, _) => lines.extend(selftest::lines(run, all)),
        (_, Some(counts)) => lines.extend(holdout::lines(run, counts, all)),
        _ => lines.extend(check::lines(run, all)),
    }
    lines
}
