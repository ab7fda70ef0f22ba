//! `fidelis selftest`.

use fidelis_core::error::Result;
use fidelis_engine::RenderContext;
use fidelis_engine::compare::Progress;

use crate::result::run::{Run, RunKind};
use crate::suite::model::Suite;
use crate::suite::run::{CheckOptions, Servers, Session};
use crate::suite::selftest::{run_fixtures, sample_cases};

/// Which references the self-test uses.
#[derive(Clone, Debug, Default)]
pub(crate) struct SelftestOptions {
    /// Names, globs or tags of cases. When empty, every listed case and a few of each glob.
    pub cases: Vec<String>,
    /// How many cases are measured at once.
    pub jobs: Option<usize>,
}

/// Runs the self-test, ignoring cached results. It needs no lock, so that an owner can try settings before locking them.
pub(crate) fn selftest(
    suite: &Suite,
    render_context: &RenderContext,
    options: &SelftestOptions,
    progress: Progress,
) -> Result<Run> {
    let selection = CheckOptions { cases: options.cases.clone(), jobs: options.jobs, ..CheckOptions::default() };
    let session = Session::new(suite, render_context, &selection)?;
    let specs = if options.cases.is_empty() { sample_cases(&session) } else { session.cases.clone() };
    let needs_servers =
        specs.iter().any(|spec| spec.reference.path().is_none() || suite.fixtures(spec).next().is_some());
    let _servers = needs_servers.then(|| Servers::of(suite, render_context)).transpose()?;
    Ok(Run::new(RunKind::Selftest, run_fixtures(&session, &specs, progress)?, Vec::new()))
}
