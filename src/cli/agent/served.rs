//! `fidelis check` inside a loop.

use fidelis_core::error::Result;
use fidelis_core::result::Verdict;

use crate::agent::served_check::Address;
use crate::cli::common::GlobalArgs;
use crate::report;
use crate::suite::Coverage;

/// Asks the loop to run the check, and prints its answer. Outside a loop this gives `None`.
pub(in crate::cli) fn served(
    cases: &[String],
    all: bool,
    coverage: Coverage,
    context: &GlobalArgs,
) -> Option<Result<Verdict>> {
    let answer = Address::of_this_process(context.suite.as_deref())?.ask(cases, coverage);
    Some(answer.and_then(|run| {
        context.print(&run, || report::run::lines(&run, all))?;
        Ok(run.verdict)
    }))
}
