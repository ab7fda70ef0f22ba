//! What `record` and `approve` share: who may run them, and their output.

use fidelis_core::error::{Error, Result};
use fidelis_core::result::{VERSION, Verdict};
use fidelis_core::text::{count, plain};
use serde::Serialize;

use crate::agent::served_check::Address;
use crate::cli::common::GlobalArgs;
use crate::suite::{Recorded, RecordingForm};

/// How many cases get a line, so that the output fits a screen.
const MAX_LINES: usize = 20;

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    /// An error if any case could not be recorded.
    verdict: Verdict,
    cases: &'a [Recorded],
}

/// A builder that could replace the references would pass any check.
pub(super) fn refuse_in_loop(global: &GlobalArgs) -> Result<()> {
    match Address::of_this_process(global.suite.as_deref()) {
        Some(_) => {
            Err(Error::Usage("only the suite's owner may replace a reference; make the candidate match it".into()))
        }
        None => Ok(()),
    }
}

/// `verb` says what was done, such as `Recorded`.
pub(super) fn deliver(cases: &[Recorded], verb: &str, global: &GlobalArgs) -> Result<Verdict> {
    let failed = cases.iter().filter(|case| case.form == RecordingForm::Failed).count();
    let verdict = if failed > 0 { Verdict::Error } else { Verdict::Pass };
    global.print(&Document { version: VERSION, verdict, cases }, || {
        let mut sorted: Vec<&Recorded> = cases.iter().collect();
        sorted.sort_by_key(|case| (case.form != RecordingForm::Failed, case.form == RecordingForm::Dom));
        let mut lines: Vec<String> = sorted.into_iter().take(MAX_LINES).map(line).collect();
        if cases.len() > MAX_LINES {
            lines.push(format!("... and {} (--json has all)", count(cases.len() - MAX_LINES, "more case")));
        }
        lines.push(match (cases.len(), failed) {
            (0, _) => "Nothing to approve: no check has seen a change since the cases were recorded.".into(),
            (all, 0) => format!("{verb} {}, and locked the suite.", count(all, "case")),
            (all, _) => format!("ERROR: {failed} of {} could not be recorded", count(all, "case")),
        });
        lines
    })?;
    Ok(verdict)
}

fn line(case: &Recorded) -> String {
    let (name, reason) = (plain(&case.name), plain(case.reason.as_deref().unwrap_or_default()));
    match case.form {
        RecordingForm::Dom => format!("{name}: recorded as DOM"),
        RecordingForm::Pixels => {
            format!("Warning: {name} is recorded as pixels, which hold only on this machine: {reason}")
        }
        RecordingForm::Removed => format!("{name}: removed"),
        RecordingForm::Failed => format!("Problem: {name} is not recorded: {reason}"),
    }
}
