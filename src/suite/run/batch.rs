//! Measures all the cases of a session.

use std::cmp::Reverse;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use fidelis_core::error::Result;
use fidelis_core::result::Verdict;
use fidelis_engine::compare::Progress;
use fidelis_system::parallel;

use super::cache::{self, CachedCase};
use super::journal::Journal;
use super::session::Session;
use crate::result::run::Case;

/// Measures the session's cases in parallel. `adjust` may change each case's verdict before `--fail-fast` looks at it.
pub(crate) fn measure_all(
    session: &Session,
    progress: Progress,
    adjust: impl Fn(&mut Case) + Sync,
) -> Result<Vec<Case>> {
    let Session { state, options, .. } = session;
    let journal = Journal::begin(state, options)?;
    let mut specs = session.cases.clone();
    if options.fail_fast {
        specs.sort_by_cached_key(|spec| Reverse(CachedCase::load(state, &spec.name).map(|last| last.severity())));
    }
    let (done, total) = (AtomicUsize::new(0), specs.len());
    let should_stop = |case: &Case| options.fail_fast && case.verdict() != Verdict::Pass;
    let cases = parallel::map_until(&specs, options.jobs, should_stop, |spec| {
        // Progress counts the views of a single case, and otherwise the cases.
        let mut case = cache::load_or_measure(session, spec, &journal, if total == 1 { progress } else { &|_, _| () })?;
        adjust(&mut case);
        if total > 1 {
            progress(1 + done.fetch_add(1, Relaxed), total);
        }
        Ok(case)
    })?;
    journal.finish()?;
    Ok(cases)
}
